import { demand, fail, show } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'
import type { Codec } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { ListNode } from '../schema/node.js'

type Compare<K> = (a: K, b: K) => number

/**
 * A `mapOf` that is written in the order of its keys, as C++'s `std::map` is, so equal maps give equal bytes. It is
 * read in any order. By default numbers ascend, and text goes by code points, which is the order of its UTF-8.
 *
 * @example const scores = inKeyOrder(mapOf(string(), u32))
 */
export function inKeyOrder<K, V>(codec: Codec<Map<K, V>>, compare?: Compare<NoInfer<K>>): Codec<Map<K, V>>
/** The same for a `setOf`. */
export function inKeyOrder<T>(codec: Codec<Set<T>>, compare?: Compare<NoInfer<T>>): Codec<Set<T>>
/** The same for a `recordOf`. */
export function inKeyOrder<V>(
  codec: Codec<Record<string, V>>,
  compare?: Compare<string>,
): Codec<Record<string, V>>
export function inKeyOrder<T>(codec: Codec<T>, compare: Compare<never> = ascending): Codec<T> {
  noOptions('inKeyOrder', arguments[2])
  demand(typeof compare === 'function', 'inKeyOrder', 'give a function that compares two keys')
  const node = nodeOf(codec, 'inKeyOrder')
  const key = node.kind === 'map' && node.conversion !== 'keyed' && (node.child as ListNode).key
  demand(key, 'inKeyOrder', 'give a mapOf, a setOf or a recordOf')
  const byKey = (a: unknown, b: unknown): number => (compare as Compare<unknown>)(key.of(a), key.of(b))
  const outerPath = (path: Path, outer: unknown): Path => {
    if (outer === undefined || path[1] !== 'value' || node.conversion === 'set') return path
    const keys = node.conversion === 'map' ? (outer as Map<unknown, unknown>).keys() : Object.keys(outer!)
    const name = [...keys].sort(compare as Compare<unknown>)[path[0] as number]
    return typeof name === 'string' || typeof name === 'number' ? [name, ...path.slice(2)] : path
  }
  return makeCodec(
    mapNode(node.conversion, node.child, {
      encode: (outer, cursor) => (node.encode(outer, cursor) as unknown[]).sort(byKey),
      decode: node.decode,
      outerPath,
    }),
  )
}

function ascending(a: unknown, b: unknown): number {
  if (typeof a === 'string' && typeof b === 'string') return byCodePoints(a, b)
  const isNumeric = typeof a === 'number' || typeof a === 'bigint' || typeof a === 'boolean'
  if (!isNumeric || typeof a !== typeof b)
    fail('wrong_type', `the keys ${show(b)} and ${show(a)} have no order: give inKeyOrder a function`)
  if (a !== a || b !== b) return Number(a !== a) - Number(b !== b)
  return a < (b as typeof a) ? -1 : Number(a !== b)
}

/** `<` compares UTF-16 units, which puts an emoji before U+FFFD. */
function byCodePoints(a: string, b: string): number {
  let at = 0
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1)
}
