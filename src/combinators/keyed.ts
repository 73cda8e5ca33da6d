import type { BitCursor } from '../bits/cursor.js'
import { Fault, show } from '../bits/fault.js'
import { received } from '../runtime/aside.js'
import { signatureOf } from '../runtime/same.js'
import { extentOf } from '../schema/measure.js'
import type { ListNode } from '../schema/node.js'

let checking = false

/** Refuses items whose keys would arrive as one. The path is the index of the second. */
export function checkDistinct(list: ListNode, items: readonly unknown[], cursor: BitCursor): void {
  // Comparing a key encodes it. Checking the collections inside it then too would double the work at each level.
  if (checking || items.length < 2) return
  checking = true
  try {
    compareKeys(list, items, cursor)
  } finally {
    checking = false
  }
}

function compareKeys({ key }: ListNode, items: readonly unknown[], cursor: BitCursor): void {
  const { node, of } = key!
  const { exact } = extentOf(node)
  const seen = new Set<unknown>()
  for (let index = 0; index < items.length; index++) {
    let value: unknown
    let identity: unknown
    try {
      value = of(items[index])
      // A `Map` tells primitives apart by value, so to it 0 and −0 are one key.
      if (typeof value === 'object') identity = signatureOf(node, value, cursor)
      else identity = exact ? value : received(node, value, cursor)
    } catch {
      // An item that does not fit is reported when it is written. A resolved reference may have no way back to
      // its id, and is then known by the object itself.
      if (typeof value !== 'object' || value === null) continue
      identity = value
    }
    if (seen.has(identity))
      throw new Fault('duplicate_key', `the key is repeated (${show(value)})`, undefined, [index])
    seen.add(identity)
  }
}
