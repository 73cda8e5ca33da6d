import { evaluate } from '../../../runtime/choice.js'
import { unlessRefused } from '../../../runtime/fallback.js'

/**
 * The text of one function for the world's deltas. Only numbers enter it; everything else is passed in as a
 * constant. The function says that it failed by throwing, and never says why.
 */
export class Source {
  private readonly lines: string[] = []
  private readonly constants: unknown[] = []

  add(line: string): void {
    this.lines.push(line)
  }

  failIf(condition: string): void {
    this.add(`if (${condition}) throw 0`)
  }

  /** A name for any value. */
  constant(value: unknown): string {
    return `constant${this.constants.push(value) - 1}`
  }

  /** Gives `undefined` if the host has begun to refuse code generation. */
  build<F>(parameters: string): F | undefined {
    return unlessRefused(() =>
      evaluate<F>((name, link) => {
        const body = this.lines
          .join(';\n')
          .replace(/\bconstant(\d+)/g, (_, index) => link(this.constants[index]))
        return `function ${name}(${parameters}) {\n${body}\n}`
      }),
    )
  }
}

/** The lowest `bits` bits set, as a signed word. */
export function maskOf(bits: number): number {
  return (2 ** bits - 1) | 0
}
