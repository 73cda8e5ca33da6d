import { setField } from '../../bits/fields.js'
import type { PlainField, StructNode } from '../../schema/node.js'
import type { Builder } from '../builder.js'
import type { LaneEmitters } from '../emitters.js'
import { call, cond, constant, eq, isNot, member, ne, not, type Expression } from '../form.js'

/** Each optional field doubles the object literals. Past this many, keys are added one by one. */
const MAX_LITERAL_OPTIONALS = 2

/** For a struct with no mask and no dependent field. */
export const structEmitters: LaneEmitters<StructNode> = {
  suitsLanes: true,
  write(sink, node, value) {
    checkShape(sink.code, node, value)
    for (const field of node.fields as readonly PlainField[])
      sink.emit(field.node, fieldValue(sink.code, value, field))
  },
  read(source, { fields, tuple }) {
    const entries = (fields as readonly PlainField[]).map((field) => ({
      ...field,
      value: source.emit(field.node),
    }))
    if (tuple) return source.code.define('tuple', ['array', ...entries.map(({ value }) => value)])
    return buildObject(source.code, entries)
  },
}

export function checkShape(code: Builder, { fields, tuple }: StructNode, value: Expression): void {
  if (tuple) code.failIf(not(call(Array.isArray, value)), ne(member(value, 'length'), fields.length))
  else code.failIf(isNot('object', value))
  // Reading a field of `null` fails by itself.
  if (fields.every((field) => (field as PlainField).presence === 'filler'))
    code.failIf(eq(value, constant(null)))
}

export function fieldValue(
  code: Builder,
  value: Expression,
  { key, presence }: Pick<PlainField, 'key' | 'presence'>,
): Expression {
  return presence === 'filler' ? constant(undefined) : code.define('field', member(value, key))
}

export interface ObjectEntry extends Pick<PlainField, 'key' | 'presence'> {
  readonly value: Expression
}

export function buildObject(code: Builder, fields: readonly ObjectEntry[]): Expression {
  const entries = fields.filter(({ presence }) => presence !== 'filler')
  const optionals = entries.filter(({ presence }) => presence === 'optional')
  const inLiteral = optionals.length > MAX_LITERAL_OPTIONALS ? entries.indexOf(optionals[0]!) : entries.length
  const object = code.define('object', literalOf(entries.slice(0, inLiteral)))
  for (const { key, presence, value } of entries.slice(inLiteral)) {
    const isThere = presence === 'optional' ? ne(value, constant(undefined)) : 1
    code.when(isThere, () => emitStore(code, object, key, value))
  }
  return object
}

/** Only a key that every object inherits needs more than an assignment. */
export function emitStore(
  code: Builder,
  object: Expression,
  key: string | number,
  value: Expression,
  store: (target: object, key: string, value: unknown) => void = setField,
): void {
  if (key in {}) code.run(call(store, object, constant(key), value))
  else code.assign(member(object, key), value)
}

/** An object literal for each combination of optional fields, so that every object is born whole. */
function literalOf(entries: readonly ObjectEntry[]): Expression {
  const optional = entries.find(({ presence }) => presence === 'optional')
  if (!optional) return ['object', entries.map(({ key, value }) => [key, value])]
  return cond(
    eq(optional.value, constant(undefined)),
    literalOf(entries.filter((entry) => entry !== optional)),
    literalOf(entries.map((entry) => (entry === optional ? { ...entry, presence: 'required' } : entry))),
  )
}
