import { boundValue, withBinding } from '../../bits/ambient.js'
import { runUnder } from '../../bits/cursor.js'
import type { WriteCursor } from '../../bits/writer.js'
import { received } from '../../runtime/aside.js'
import { remember } from '../../runtime/interpreter/conditional.js'
import { sameBits, type SameBits } from '../../runtime/same.js'
import { childrenOf, hidesChildren } from '../../schema/children.js'
import { casePicker, checkArray, checkObject } from '../../schema/codes.js'
import { nodeIn } from '../../schema/contexts.js'
import { traitsOf } from '../../schema/conversions.js'
import { isPassable } from '../../schema/frames.js'
import { hasKey, isDependent, type Node, type PlainField, type StructNode } from '../../schema/node.js'
import { nodeAt } from '../../schema/versions.js'
import { isSentWhole } from './whole.js'

// A value's arrival is what a reader gets after it has been encoded and decoded. `bind` chooses its codec from the
// arrivals of earlier fields. Encoding and decoding those at each level of a tree would take cubic time, so each
// subtree's arrival is built once, from those of its children. This runs only inside a checked part (see `checked.ts`),
// whose value is already known to fit.

type Fields = Record<string | number, unknown>
type Arrivals = Map<unknown, { readonly node: Node; readonly version: unknown; readonly arrived: unknown }>

const ARRIVALS = {}

/** Whether a value may hold others of its own kind, to any depth. */
export function mayNest(node: Node): boolean {
  return hidesChildren(node) || childrenOf(node).some(mayNest)
}

/** Runs the writing of a checked part's change. */
export function withArrivals<R>(writer: WriteCursor, write: () => R): R {
  return runUnder(writer, withBinding(writer.ambient, ARRIVALS, new Map()), write)
}

/** Records a field's arrival for the dependent fields after it. */
export function offer(previous: Fields, field: PlainField, item: unknown, writer: WriteCursor): void {
  if (field.presence === 'filler' || !mayNest(field.node)) return remember(previous, field, item, writer)
  const arrived = arrivalOf(field.node, item, writer)
  if (hasKey(field, arrived)) previous[field.key] = arrived
}

/** Compares a struct with dependent fields one field at a time. As long as those agree, both values choose alike. */
export function sameChosenFields({ fields }: StructNode): SameBits {
  return (a, b, cursor) => {
    const [first, second] = [checkObject(a), checkObject(b)]
    const previous: Fields = {}
    return fields.every((declared) => {
      const field = isDependent(declared) ? declared.choose(previous) : declared
      if (field.presence === 'filler') return true
      if (!sameBits(field.node, sameChosenFields)(first[field.key], second[field.key], cursor)) return false
      offer(previous, field, first[field.key], cursor as WriteCursor)
      return true
    })
  }
}

/** What `received` gives. */
function arrivalOf(node: Node, value: unknown, writer: WriteCursor): unknown {
  if (!mayNest(node) || isSentWhole(node)) return received(node, value, writer)
  switch (node.kind) {
    case 'struct': {
      const source = checkObject(value)
      const result = (node.tuple ? [] : {}) as Fields
      for (const declared of node.fields) {
        const field = isDependent(declared) ? declared.choose(result) : declared
        if (field.presence === 'filler') continue
        const item = arrivalOf(field.node, source[field.key], writer)
        if (hasKey(field, item)) result[field.key] = item
      }
      return result
    }
    case 'list':
      return checkArray(value).map((item) => arrivalOf(node.item, item, writer))
    case 'union':
      return arrivalOf(node.cases[casePicker(node)(value)]!.node, value, writer)
    case 'map':
      // A user's function may change what it is given, so it must not get an arrival that is kept.
      if (traitsOf(node).isOpaque || node.conversion === 'migration') return received(node, value, writer)
      return node.decode(arrivalOf(node.child, node.encode(value, writer), writer), writer)
    case 'select':
      return arrivalOf(nodeAt(node, writer.version!), value, writer)
    case 'contextual':
      return arrivalOf(nodeIn(node, writer.ambient), value, writer)
    case 'frame':
      if (!isPassable(node)) return received(node, value, writer)
      return arrivalOf(node.child, value, writer)
    case 'lazy': {
      const arrivals = boundValue(writer.ambient, ARRIVALS) as Arrivals
      const known = arrivals.get(value)
      const { version } = writer
      if (known?.node === node && known.version === version) return known.arrived
      const arrived = arrivalOf(node.target(), value, writer)
      if (typeof value === 'object') arrivals.set(value, { node, version, arrived })
      return arrived
    }
  }
}
