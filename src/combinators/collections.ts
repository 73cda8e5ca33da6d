import { tagOf, wrongType } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'
import type { LengthOptions, ExtendedLengthOptions } from '../codecs/sizing.js'
import { string } from '../codecs/string.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { unchanged, type Conversion } from '../schema/conversions.js'
import type { ListNode, MapNode, Node, PlainField } from '../schema/node.js'
import { listNode } from './array.js'
import { mapOfEntries, setOfItems } from './colliding-keys.js'
import { checkDistinct } from './keyed.js'
import { structNode } from './shape.js'

/** Settings for {@link recordOf}. */
export interface RecordOptions extends LengthOptions {
  /** Default: `string()`. */
  readonly key?: Codec<string> | undefined
}

interface Entry {
  readonly key: unknown
  readonly value: unknown
}

/**
 * A `Map`: its size, then each key and value in order. A repeated key is `duplicate_key`; to keep one from
 * a file, read `array(tuple([key, value]))`.
 *
 * @example const scores = mapOf(u16, varuint)
 */
export function mapOf<K, V>(key: Codec<K>, value: Codec<V>, options?: LengthOptions): Codec<Map<K, V>>
/** The same for codecs whose types are unions or unknown, or a size that is stored as a bigint. */
export function mapOf<K extends AnyCodec, V extends AnyCodec>(
  key: K,
  value: V,
  options?: ExtendedLengthOptions,
): Codec<Map<Infer<K>, Infer<V>>>
export function mapOf(key: AnyCodec, value: AnyCodec, options: ExtendedLengthOptions = {}): AnyCodec {
  return makeCodec(
    entryCollection(entryList(key, value, options, 'mapOf'), {
      conversion: 'map',
      entriesOf: (map) => [...(checkClass(map, 'Map') as Map<unknown, unknown>)],
      build: mapOfEntries,
    }),
  )
}

/**
 * An object with any string keys: its size, then each key and value. Every key is plain data, `__proto__`
 * included. A repeated key is `duplicate_key`.
 *
 * @example const settings = recordOf(string())
 */
export function recordOf<V = never, C extends AnyCodec = never>(
  value: Codec<V> | C,
  options: Omit<RecordOptions, 'length'> & ExtendedLengthOptions = {},
): Codec<Record<string, V | Infer<C>>> {
  const { key = string(), ...lengths } = knownOptions(options, 'recordOf', ['key', 'length', 'maxLength'])
  return makeCodec(
    entryCollection(entryList(key, value, lengths, 'recordOf'), {
      conversion: 'record',
      entriesOf: (record) => Object.entries(checkClass(record, 'Object')),
      build: (entries) => Object.fromEntries(entries),
    }),
  )
}

/**
 * A `Set`: its size, then each item in order. Two items that would arrive as one are `duplicate_key`.
 *
 * @example const visited = setOf(u16)
 */
export function setOf<T = never, C extends AnyCodec = never>(
  item: Codec<T> | C,
  options: ExtendedLengthOptions = {},
): Codec<Set<T | Infer<C>>> {
  const node = withOneZero(nodeOf(item, 'setOf', 'the item'))
  const list: ListNode = { ...listNode(node, options, 'setOf'), key: { node, of: (value) => value } }
  return makeCodec(
    collection(list, 'set', (set) => [...(checkClass(set, 'Set') as Set<unknown>)], setOfItems),
  )
}

/** A `Map` or a `Set` turns −0 into 0, so a key that would round to −0 is written as the 0 that it becomes. */
function withOneZero(key: Node): Node {
  if ((key.kind !== 'float' && key.kind !== 'half') || key.bits === 64) return key
  const roundsToZero = key.bits === 16 ? 2 ** -25 : 2 ** -150
  const encode = (value: unknown): unknown =>
    typeof value === 'number' && Math.abs(value) <= roundsToZero ? 0 : value
  return mapNode('normalized', key, { encode, decode: unchanged })
}

function entryList(key: AnyCodec, value: AnyCodec, options: ExtendedLengthOptions, caller: string): ListNode {
  const keyNode = withOneZero(nodeOf(key, caller, 'the key'))
  const fields: PlainField[] = [
    { key: 'key', node: keyNode, presence: 'required' },
    { key: 'value', node: nodeOf(value, caller, 'the value'), presence: 'required' },
  ]
  const list = listNode(structNode(fields, caller), options, caller)
  return { ...list, key: { node: keyNode, of: (entry) => (entry as Entry).key } }
}

interface EntryConversion {
  readonly conversion: Conversion
  readonly entriesOf: (outer: unknown) => [unknown, unknown][]
  readonly build: (entries: [unknown, unknown][]) => unknown
}

function entryCollection(list: ListNode, { conversion, entriesOf, build }: EntryConversion): MapNode {
  const toItems = (outer: unknown): Entry[] => entriesOf(outer).map(([key, value]) => ({ key, value }))
  const fromItems = (items: unknown[]): unknown =>
    build((items as Entry[]).map(({ key, value }) => [key, value]))
  const outerPath = (path: Path, outer: unknown): Path => {
    const key = outer && path[1] === 'value' ? entriesOf(outer)[path[0] as number]![0] : undefined
    return typeof key === 'string' || typeof key === 'number' ? [key, ...path.slice(2)] : path
  }
  return { ...collection(list, conversion, toItems, fromItems), outerPath }
}

function collection(
  list: ListNode,
  conversion: Conversion,
  toItems: (outer: unknown) => unknown[],
  fromItems: (items: unknown[]) => unknown,
): MapNode {
  return mapNode(conversion, list, {
    encode(outer, cursor) {
      const items = toItems(outer)
      checkDistinct(list, items, cursor)
      return items
    },
    decode(items, cursor) {
      checkDistinct(list, items as unknown[], cursor)
      return fromItems(items as unknown[])
    },
  })
}

function checkClass(value: unknown, name: 'Map' | 'Set' | 'Object'): object {
  if (tagOf(value) === name) return value as object
  return wrongType(name === 'Object' ? 'a plain object' : `a ${name}`, value)
}
