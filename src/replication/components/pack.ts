import type { SnapshotCache } from './cache.js'
import { wordsFor } from './layout.js'
import { VARIABLE } from './snapshot.js'
import { MAX_STAGED_BYTES } from './unrolled.js'

// An update is a header, and then the bits of the snapshot's fields that `mask` has.

export function bitsOfUpdate({ words, format }: SnapshotCache, mask: Int32Array): number {
  const { unrolled, sizes, maskBits } = format
  if (unrolled) return unrolled.measure(words, mask)
  let total = format.layout.headerBits
  for (let index = 0, from = 0; index < sizes.length; index++) {
    const size = sizes[index] === VARIABLE ? words[from++]! >>> 0 : sizes[index]!
    if ((mask[maskBits[index]! >>> 5]! >>> maskBits[index]!) & 1) total += size
    from += wordsFor(size)
  }
  return total
}

/** `size` is `bitsOfUpdate` in whole bytes. */
export function bytesOfUpdate(
  snapshot: SnapshotCache,
  mask: Int32Array,
  size: number,
): Uint8Array<ArrayBuffer> {
  const { unrolled } = snapshot.format
  if (unrolled && size <= MAX_STAGED_BYTES) return unrolled.toBytes(snapshot.words, mask, size)
  const bytes = new Uint8Array(size)
  packUpdate(snapshot, mask, bytes, 0)
  return bytes
}

/** The room for `bitsOfUpdate` must be there. A writer's own methods take several times as long as this loop. */
export function packUpdate(
  { words, format }: SnapshotCache,
  mask: Int32Array,
  bytes: Uint8Array,
  position: number,
): void {
  const { unrolled, sizes, maskBits } = format
  if (unrolled) return unrolled.pack(words, mask, bytes, position)
  const { isCounted, headerBits, fields } = format.layout
  let at = (position / 8) >>> 0
  let held = position & 7
  let carry = held === 0 ? 0 : bytes[at]! & ((1 << held) - 1)
  // The header is the field at −1.
  for (let index = -1, next = 0; index < sizes.length; index++) {
    let left = headerBits
    let from = 0
    if (index >= 0) {
      left = sizes[index] === VARIABLE ? words[next++]! >>> 0 : sizes[index]!
      from = next
      next += wordsFor(left)
      if (((mask[maskBits[index]! >>> 5]! >>> maskBits[index]!) & 1) === 0) continue
    }
    for (; left > 0; left -= 32) {
      const code = index >= 0 ? words[from++]! : isCounted ? fields.length : mask[from++]!
      const bits = Math.min(left, 32)
      carry |= code << held
      held += bits
      if (held < 32) continue
      bytes[at] = carry
      bytes[at + 1] = carry >> 8
      bytes[at + 2] = carry >> 16
      bytes[at + 3] = carry >> 24
      at += 4
      held -= 32
      // Two shifts, because shifting by 32 would shift by nothing.
      carry = (code >>> 1) >>> (bits - 1 - held)
    }
  }
  for (; held > 0; held -= 8, carry >>= 8) bytes[at++] = carry
}
