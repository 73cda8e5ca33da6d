import { runUnder } from '../bits/cursor.js'
import { setField } from '../bits/fields.js'
import type { WriteCursor } from '../bits/writer.js'
import { received } from '../runtime/aside.js'
import { casePicker, checkArray, checkObject } from '../schema/codes.js'
import { nodeIn } from '../schema/contexts.js'
import { isPassable } from '../schema/frames.js'
import { hasKey, isDependent, type Node, type PlainField, type StructNode } from '../schema/node.js'
import { nodeAt } from '../schema/versions.js'

// `bind` and the like choose a codec from earlier fields as a reader sees them, after rounding. Round-tripping a whole
// subtree for that would repeat the work at every level of a tree, so each field is computed only when it is read.

/** Adds a field to `previous`, the earlier fields from which a dependent field's codec is chosen. */
export function offer(previous: object, field: PlainField, item: unknown, cursor: WriteCursor): void {
  const { key, node } = field
  if (node.extent.exact || node.kind === 'float') {
    if (hasKey(field, item)) setField(previous, key, arrivalOf(node, item, cursor))
    return
  }
  const { ambient } = cursor
  let arrived: { readonly value: unknown } | undefined
  Object.defineProperty(previous, key, {
    enumerable: true,
    configurable: true,
    get: () => (arrived ??= { value: runUnder(cursor, ambient, () => arrivalOf(node, item, cursor)) }).value,
    set: (value) => (arrived = { value }),
  })
}

/** A value as its reader will see it. */
export function arrivalOf(node: Node, value: unknown, cursor: WriteCursor): unknown {
  if (node.extent.exact) return value
  if (node.kind === 'float') return Math.fround(value as number)
  if (node.extent.maxBits < Infinity) return received(node, value, cursor)
  switch (node.kind) {
    case 'struct':
      return fieldsArrival(node, checkObject(value), cursor)
    case 'list':
      return checkArray(value).map((item) => arrivalOf(node.item, item, cursor))
    case 'union':
      return arrivalOf(node.cases[casePicker(node)(value)]!.node, value, cursor)
    case 'map':
      return node.decode(arrivalOf(node.child, node.encode(value, cursor), cursor), cursor)
    case 'select':
      return arrivalOf(nodeAt(node, cursor.version), value, cursor)
    case 'lazy':
      return arrivalOf(node.target(), value, cursor)
    case 'contextual':
      return arrivalOf(nodeIn(node, cursor.ambient), value, cursor)
    case 'frame':
      return isPassable(node) ? arrivalOf(node.child, value, cursor) : received(node, value, cursor)
    default:
      return received(node, value, cursor)
  }
}

function fieldsArrival(
  node: StructNode,
  source: Readonly<Record<string, unknown>>,
  cursor: WriteCursor,
): object {
  const arrived = node.tuple ? [] : {}
  for (const each of node.fields) {
    const field = isDependent(each) ? each.choose(arrived) : each
    const item = source[field.key]
    // An optional field that is `undefined` may still arrive as something, such as the default of `until`.
    const isLeftOut =
      field.presence === 'optional' && item === undefined && arrivalOf(field.node, item, cursor) === undefined
    if (field.presence !== 'filler' && !isLeftOut) offer(arrived, field, item, cursor)
  }
  return arrived
}
