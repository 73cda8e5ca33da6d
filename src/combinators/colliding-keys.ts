import { isWideBigint } from './keyed.js'

// V8's own `Map` and `Set` compare a bigint with every earlier one that has the same lowest 64 bits, so a small
// message could take minutes to decode. Where that would happen, subclasses that hash the whole key stand in.

/** Keys with one hash cost no more than decoding them does, up to about this many. */
const HARMLESS_COLLISIONS = 64
/** About a tenth of a second's worth, which takes some 4,000 keys with one hash. */
const MAX_COMPARISONS = 2 ** 23

/** @internal */
export function mapOfEntries(entries: readonly (readonly [unknown, unknown])[]): Map<unknown, unknown> {
  if (!collide(entries, ([key]) => key)) return new Map(entries)
  const table: Table = new Map(entries.map((entry) => [hashOf(entry[0]), entry]))
  return backedBy(new Map(), table, {
    get: (key: unknown) => table.get(hashOf(key))?.[1],
    set(key: unknown, value: unknown) {
      table.set(hashOf(key), [key, value])
      return this
    },
  })
}

/** @internal */
export function setOfItems(items: readonly unknown[]): Set<unknown> {
  if (!collide(items, (item) => item)) return new Set(items)
  const table: Table = new Map(items.map((item) => [hashOf(item), [item, item]]))
  return backedBy(new Set(), table, {
    add(item: unknown) {
      table.set(hashOf(item), [item, item])
      return this
    },
  })
}

function collide<T>(items: readonly T[], keyOf: (item: T) => unknown): boolean {
  if (items.length ** 2 / 2 <= MAX_COMPARISONS) return false
  const counts = new Map<bigint, number>()
  let comparisons = 0
  return items.some((item) => {
    const key = keyOf(item)
    if (!isWideBigint(key)) return false
    const low = BigInt.asUintN(64, key < 0 ? -key : key)
    const earlier = counts.get(low) ?? 0
    counts.set(low, earlier + 1)
    return (comparisons += Math.max(earlier - HARMLESS_COLLISIONS, 0)) > MAX_COMPARISONS
  })
}

/** Keys and values, by `hashOf` the key. */
type Table = Map<unknown, readonly [key: unknown, value: unknown]>

function hashOf(key: unknown): unknown {
  return isWideBigint(key) ? `i${key.toString(16)}` : typeof key === 'string' ? `t${key}` : key
}

/** Gives an empty collection a prototype whose methods work on `table`. */
function backedBy<C extends Map<unknown, unknown> | Set<unknown>>(empty: C, table: Table, own: object): C {
  function* walk(part?: 0 | 1): Generator<unknown> {
    for (const entry of table.values()) yield part === undefined ? [...entry] : entry[part]
  }
  const methods = {
    has: (key: unknown) => table.has(hashOf(key)),
    delete: (key: unknown) => table.delete(hashOf(key)),
    clear: () => table.clear(),
    keys: () => walk(0),
    values: () => walk(1),
    entries: () => walk(),
    [Symbol.iterator]: () => walk(empty instanceof Set ? 0 : undefined),
    forEach(visit: (value: unknown, key: unknown, all: C) => void, self?: unknown) {
      for (const [key, value] of table.values()) visit.call(self, value, key, empty)
    },
    get size() {
      return table.size
    },
  }
  const base = Object.getPrototypeOf(empty) as Record<string, (other: unknown) => unknown>
  const prototype = Object.create(base, Object.getOwnPropertyDescriptors(Object.assign(methods, own)))
  // Newer methods, such as `union`, would look into the empty collection itself.
  for (const name of Object.getOwnPropertyNames(base)) {
    if (name === 'constructor' || name in methods || !(empty instanceof Set)) continue
    const value = (other: unknown): unknown => base[name]!.call(new Set(walk(0)), other)
    Object.defineProperty(prototype, name, { value })
  }
  return Object.setPrototypeOf(empty, prototype)
}
