import type { BitCursor } from '../../bits/cursor.js'
import { demand, show } from '../../bits/fault.js'
import type { LengthOptions } from '../../codecs/sizing.js'
import { listNode } from '../../combinators/array.js'
import { checkDistinct } from '../../combinators/keyed.js'
import type { Codec } from '../../runtime/codec.js'
import { lazyNode, mapNode } from '../../runtime/kinds.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { checkArray, checkObject } from '../../schema/codes.js'
import { traitsOf } from '../../schema/conversions.js'
import { isDependent, type ListKey, type ListNode, type Node } from '../../schema/node.js'

/** A key that is not simply a field of the item. It is not sent: its codec says which keys count as the same. */
export interface ComputedKey<T, K> {
  /** The codec of a key. */
  readonly codec: Codec<K>
  /** Gives an item's key. It must be pure. */
  readonly of: (item: T) => NoInfer<K>
}

/**
 * An array whose items are told apart by a key, so that a delta sends only those added, removed, moved or changed.
 * Its own bytes are those of `array`. Two items whose keys would arrive as one are `duplicate_key`.
 *
 * @example const Inventory = keyedList(struct({ id: u16, count: u8 }), 'id')
 */
export function keyedList<T, K = never>(
  item: Codec<T>,
  key: NoInfer<keyof T & string> | ComputedKey<NoInfer<T>, K>,
  options: LengthOptions = {},
): Codec<T[]> {
  const node = nodeOf(item, 'keyedList', 'the item')
  const list: ListNode = {
    ...listNode(node, options, 'keyedList'),
    key: typeof key === 'string' ? fieldKey(node, key) : computedKey(key),
  }
  const check = (items: unknown, cursor: BitCursor): unknown => {
    checkDistinct(list, checkArray(items), cursor)
    return items
  }
  return makeCodec(mapNode('keyed', list, { encode: check, decode: check }))
}

function computedKey<T, K>(key: ComputedKey<T, K>): ListKey {
  demand(
    typeof key?.of === 'function',
    'keyedList',
    "the key must be a field's name, or a codec and a function",
  )
  return { node: nodeOf(key.codec, 'keyedList', "the key's codec"), of: (item) => key.of(item as T) }
}

function fieldKey(item: Node, name: string): ListKey {
  const find = (): Node => {
    const found = fieldNode(item, name)
    demand(
      found,
      'keyedList',
      `found no one codec for the field ${show(name)}: give the key as { codec, of }`,
    )
    return found
  }
  // A recursive item is not defined yet.
  const node: Node = item.kind === 'lazy' ? lazyNode(find) : find()
  return { node, of: (value) => checkObject(value)[name] }
}

function fieldNode(node: Node, name: string): Node | undefined {
  switch (node.kind) {
    case 'struct': {
      const field = node.fields.find(({ key }) => key === name)
      return !field || isDependent(field) || field.presence === 'filler' ? undefined : field.node
    }
    case 'union': {
      const [first, ...others] = node.cases.map((each) => fieldNode(each.node, name))
      return others.every((other) => other === first) ? first : undefined
    }
    case 'map':
      return traitsOf(node).keepsFields ? fieldNode(node.child, name) : undefined
    case 'frame':
      return fieldNode(node.child, name)
    case 'lazy':
      return fieldNode(node.target(), name)
    default:
      return undefined
  }
}
