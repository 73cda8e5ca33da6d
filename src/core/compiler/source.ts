let functionCount = 0

/**
 * The text of one generated function. Only numbers and JSON-quoted strings enter it; everything else is
 * passed in as a constant. The function says that it failed by throwing, and never says why.
 */
export class Source {
  readonly lines: string[] = []
  private readonly constants = new Map<unknown, string>()
  private nameCount = 0

  add(line: string): void {
    this.lines.push(line)
  }

  name(hint: string): string {
    return `${hint}${this.nameCount++}`
  }

  /** Evaluates an expression once, and gives the name that holds it. */
  define(hint: string, expression: string): string {
    const name = this.name(hint)
    this.add(`const ${name} = ${expression}`)
    return name
  }

  /** Declares a variable that branches assign. */
  variable(hint: string, initial = 'undefined'): string {
    const name = this.name(hint)
    this.add(`let ${name} = ${initial}`)
    return name
  }

  failIf(condition: string): void {
    this.add(`if (${condition}) throw 0`)
  }

  /** An expression for any value. */
  constant(value: unknown): string {
    if (typeof value === 'number') return Object.is(value, -0) ? '(-0)' : `(${value})`
    if (typeof value === 'string' || typeof value === 'boolean' || value === null)
      return JSON.stringify(value)
    if (value === undefined) return 'undefined'
    if (!this.constants.has(value)) this.constants.set(value, this.name('constant'))
    return this.constants.get(value)!
  }

  build<F>(parameters: string): F {
    // The number keeps engines from sharing type feedback between functions whose text is the same.
    const text = `'use strict'
      const [${[...this.constants.values()]}] = constants
      return function bitloom${functionCount++}(${parameters}) {\n${this.lines.join(';\n')}\n}`
    return new Function('constants', text)([...this.constants.keys()]) as F
  }
}

/** The lowest `bits` bits set, as a signed word. */
export function maskOf(bits: number): number {
  return (2 ** bits - 1) | 0
}
