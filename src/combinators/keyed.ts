import type { BitCursor } from '../bits/cursor.js'
import { Fault, show } from '../bits/fault.js'
import type { WriteCursor } from '../bits/writer.js'
import { received, writeAside } from '../runtime/aside.js'
import { extentOf } from '../schema/measure.js'
import type { ListKey, ListNode } from '../schema/node.js'

/** V8 hashes a longer string by its length alone. */
const MAX_HASHED_LENGTH = 16_383
/**
 * The prefix of an encoded identity, followed by a letter for the type of key. It keeps them apart from plain strings.
 */
const ESCAPE = '\0'

let isIdentifying = false

/** V8 hashes a bigint by its lowest 64 bits alone, whatever its sign. */
export function isWideBigint(value: unknown): value is bigint {
  return (
    typeof value === 'bigint' && (value >= 0x1_0000_0000_0000_0000n || value <= -0x1_0000_0000_0000_0000n)
  )
}

/**
 * Gives a function from an item to its identity: a value that a `Map` hashes well, and that is equal for two items
 * exactly when their keys decode as equal. Identities from different calls of `identifier` cannot be compared.
 * `whenUnfit` gives the identity of a primitive key that cannot be encoded. By default it matches nothing, and the
 * error comes when it is written.
 */
export function identifier(
  { node, of }: ListKey,
  cursor: BitCursor,
  whenUnfit: (key: unknown) => unknown = () => Symbol(),
): (item: unknown) => unknown {
  const { exact } = extentOf(node)
  let pieces: Map<string, string> | undefined

  /** A short name for a long text: each piece is numbered together with the name of all before it. */
  function shortened(text: string): string {
    if (text.length <= MAX_HASHED_LENGTH) return text
    pieces ??= new Map()
    let name = ''
    for (let at = 0; at < text.length; at += 8192) {
      const piece = name + text.slice(at, at + 8192)
      if (!pieces.has(piece)) pieces.set(piece, `${ESCAPE}n${pieces.size}:`)
      name = pieces.get(piece)!
    }
    return name
  }

  function hashable(value: unknown): unknown {
    if (typeof value !== 'string')
      return isWideBigint(value) ? shortened(`${ESCAPE}i${value.toString(16)}`) : value
    return value.length > MAX_HASHED_LENGTH || value[0] === ESCAPE ? shortened(`${ESCAPE}t${value}`) : value
  }

  function encoded(key: unknown): unknown {
    const outer = isIdentifying
    isIdentifying = true
    try {
      // A `Map` tells primitives apart by value, so to it 0 and −0 are one key.
      if (typeof key !== 'object') return hashable(received(node, key, cursor))
      return shortened(writeAside(node, key, cursor, signatureOf))
    } finally {
      isIdentifying = outer
    }
  }

  return (item) => {
    let key: unknown
    try {
      key = of(item)
      if (!exact || typeof key === 'object') return encoded(key)
      return typeof key === 'number' ? key : hashable(key)
    } catch {
      // A resolved reference may have no way back to its id, and is then known by the object itself.
      return typeof key === 'object' && key !== null ? key : whenUnfit(key)
    }
  }
}

/** A writer's bits as a string. */
function signatureOf({ bytes, byteLength, position }: WriteCursor): string {
  let signature = `${ESCAPE}b${position & 7}`
  for (let i = 0; i < byteLength; i++) signature += String.fromCharCode(bytes[i]!)
  return signature
}

/** Fails if two items' keys would decode as equal. The path is the index of the second. */
export function checkDistinct({ key }: ListNode, items: readonly unknown[], cursor: BitCursor): void {
  // Identifying a key encodes it. Checking the collections inside it then too would double the work at each level.
  if (isIdentifying || items.length < 2) return
  if (extentOf(key!.node).exact && ascend(key!, items)) return
  const identityOf = identifier(key!, cursor)
  const seen = new Set<unknown>()
  for (let index = 0; index < items.length; index++) {
    if (seen.add(identityOf(items[index])).size > index) continue
    throw new Fault('duplicate_key', `the key is repeated (${show(key!.of(items[index]))})`, undefined, [
      index,
    ])
  }
}

/** Ids are often in ascending order, which shows them distinct without a `Set`. */
function ascend({ of }: ListKey, items: readonly unknown[]): boolean {
  try {
    for (let index = 0, last = -Infinity; index < items.length; index++) {
      const key = of(items[index])
      if (typeof key !== 'number' || !(key > last)) return false
      last = key
    }
    return true
  } catch {
    return false
  }
}
