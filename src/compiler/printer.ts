import type { Block, Expression, Operator, Routine, Statement } from './form.js'

/** Gives the name under which the printed code finds an object or a function. */
export type Linker = (value: unknown) => string

/** A routine as a JavaScript function. Besides its own names, only numbers and JSON-quoted strings enter the text. */
export function printRoutine({ parameters, body }: Routine, name: string, link: Linker): string {
  function literal(value: unknown): string {
    if (typeof value === 'number') return Object.is(value, -0) ? '(-0)' : `(${value})`
    if (typeof value === 'string') return JSON.stringify(value)
    return typeof value === 'boolean' || value === undefined || value === null ? String(value) : link(value)
  }

  function expression(form: Expression): string {
    if (typeof form !== 'object') return typeof form === 'string' ? form : literal(form)
    if (form[0] === 'constant') return literal(form[1])
    if (form[0] === 'object')
      return `{${form[1].map(([key, value]) => `${JSON.stringify(key)}: ${expression(value)}`)}}`
    const [kind, ...operands] = form
    const parts = operands.map(expression)
    const [first, ...others] = parts
    switch (kind) {
      case 'array':
        return `[${parts}]`
      case '!':
      case 'typeof':
        return `(${kind} ${first})`
      case '?':
        return `(${first} ? ${others.join(' : ')})`
      case 'index':
        return `${first}[${others}]`
      case 'call':
        return `${first}(${others})`
      case 'new':
        return `new ${first}(${others})`
      default:
        return `(${parts.join(` ${kind satisfies Operator} `)})`
    }
  }

  function statement(form: Statement): string {
    if (form[0] === 'fail') return 'throw 0'
    const first = expression(form[1])
    switch (form[0]) {
      case 'const':
      case 'let':
        return `${form[0]} ${first} = ${expression(form[2])}`
      case 'assign':
        return `${first} = ${expression(form[2])}`
      case 'do':
        return first
      case 'return':
        return `return ${first}`
      case 'if':
        return `if (${first}) ${block(form[2])}${form[3]?.length ? ` else ${block(form[3])}` : ''}`
      case 'while':
        return `while (${first}) ${block(form[2])}`
      case 'switch': {
        const cases = form[2].map(([match, then]) => `case ${expression(match)}: ${block(then)} break;\n`)
        return `switch (${first}) {\n${cases.join('')}default: ${block(form[3])}}`
      }
    }
  }

  function block(statements: Block): string {
    return `{\n${statements.map(statement).join(';\n')}\n}`
  }

  return `function ${name}(${parameters}) ${block(body)}`
}

/** A routine as a function, and the names by which that refers to its constants, in the order of their first use. */
export function printClosure(
  routine: Routine,
  name: string,
): [text: string, constants: Map<unknown, string>] {
  const constants = new Map<unknown, string>()
  const text = printRoutine(routine, name, (value) => {
    if (!constants.has(value)) constants.set(value, `$${constants.size}`)
    return constants.get(value)!
  })
  return [text, constants]
}
