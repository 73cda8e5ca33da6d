import { WRITING } from '../../bits/ambient.js'
import { borrowInPlaceWriter, returnInPlaceWriter } from '../../bits/pool.js'
import type { BitWriter } from '../../bits/writer.js'
import type { SnapshotCache } from './cache.js'
import { wordsFor } from './layout.js'
import { VARIABLE } from './snapshot.js'
import { staging } from './unrolled.js'

// An update is a header, and then the bits of the snapshot's fields that `mask` has.

export function bitsOfUpdate({ words, format }: SnapshotCache, mask: Int32Array): number {
  const { unrolled, sizes, maskBits } = format
  if (unrolled) return unrolled.measure(words, mask)
  let total = format.layout.headerBits
  for (let index = 0, from = 0; index < sizes.length; index++) {
    const size = sizes[index] === VARIABLE ? words[from++]! >>> 0 : sizes[index]!
    if (hasBit(mask, maskBits[index]!)) total += size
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
  if (unrolled && size <= staging.bytes.length) {
    unrolled.stage(snapshot.words, mask)
    return staging.copy(size)
  }
  const bytes = new Uint8Array(size)
  const writer = borrowInPlaceWriter()
  writer.bytes = bytes
  writer.open(0, WRITING)
  writer.end = size * 8
  packUpdate(snapshot, mask, writer, writer.end)
  returnInPlaceWriter(writer)
  return bytes
}

/** `bits` is `bitsOfUpdate`. An update that does not fit throws, with nothing written. */
export function packUpdate(
  { words, format }: SnapshotCache,
  mask: Int32Array,
  writer: BitWriter,
  bits: number,
): void {
  const { unrolled, sizes, maskBits, layout } = format
  writer.need(bits)
  if (unrolled) {
    unrolled.pack(words, mask, writer.bytes, writer.position)
    writer.position += bits
    return
  }
  if (layout.isCounted) writer.put(layout.fields.length, layout.headerBits)
  else putWords(writer, mask, 0, layout.headerBits)
  for (let index = 0, from = 0; index < sizes.length; index++) {
    const size = sizes[index] === VARIABLE ? words[from++]! >>> 0 : sizes[index]!
    if (hasBit(mask, maskBits[index]!)) putWords(writer, words, from, size)
    from += wordsFor(size)
  }
}

function putWords(writer: BitWriter, words: Int32Array, from: number, bits: number): void {
  for (let left = bits; left > 0; left -= 32) writer.put(words[from++]!, Math.min(left, 32))
}

function hasBit(mask: Int32Array, bit: number): boolean {
  return (mask[bit >>> 5]! & (1 << bit)) !== 0
}
