import type { PlainField, StructNode } from '../node.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import type { Source } from './source.js'

/** Each optional field doubles the object literals. Past this many, keys are added one by one. */
const MAX_LITERAL_OPTIONALS = 2

export function writeStruct(out: Output, node: StructNode, value: string): void {
  checkShape(out.source, node, value)
  for (const field of node.fields as readonly PlainField[]) {
    out.emit(field.node, out.source.define('field', fieldOf(value, field)))
  }
}

export function readStruct(input: Input, { fields, tuple }: StructNode): string {
  const entries = (fields as readonly PlainField[]).map((field) => ({
    ...field,
    value: input.emit(field.node),
  }))
  if (tuple) return input.source.define('tuple', `[${entries.map(({ value }) => value).join(', ')}]`)
  return buildObject(input.source, entries)
}

export function checkShape(source: Source, { fields, tuple }: StructNode, value: string): void {
  if (tuple) source.failIf(`!Array.isArray(${value}) || ${value}.length !== ${fields.length}`)
  else source.failIf(`typeof ${value} !== 'object' || ${value} === null`)
}

export function fieldOf(value: string, { key, presence }: PlainField): string {
  return presence === 'filler' ? 'undefined' : `${value}[${JSON.stringify(key)}]`
}

interface Entry extends Pick<PlainField, 'key' | 'presence'> {
  readonly value: string
}

export function buildObject(source: Source, fields: readonly Entry[]): string {
  const entries = fields.filter(({ presence }) => presence !== 'filler')
  const optionals = entries.filter(({ presence }) => presence === 'optional')
  const inLiteral = entries.slice(
    0,
    optionals.length > MAX_LITERAL_OPTIONALS ? entries.indexOf(optionals[0]!) : undefined,
  )
  const object = source.define('object', literalOf(inLiteral))
  for (const { key, presence, value } of entries.slice(inLiteral.length)) {
    const guard = presence === 'optional' ? `if (${value} !== undefined) ` : ''
    source.add(`${guard}${object}[${JSON.stringify(key)}] = ${value}`)
  }
  return object
}

/** An object literal for each combination of optional fields, so that every object is born whole. */
function literalOf(entries: readonly Entry[]): string {
  const optional = entries.find(({ presence }) => presence === 'optional')
  if (!optional)
    return `{ ${entries.map(({ key, value }) => `${JSON.stringify(key)}: ${value}`).join(', ')} }`
  const without = literalOf(entries.filter((entry) => entry !== optional))
  const whole = literalOf(
    entries.map((entry) => (entry === optional ? { ...entry, presence: 'required' } : entry)),
  )
  return `(${optional.value} === undefined ? ${without} : ${whole})`
}
