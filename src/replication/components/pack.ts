import { WRITING } from '../../bits/ambient.js'
import { CodecError } from '../../bits/issue.js'
import { borrowInPlaceWriter, returnInPlaceWriter } from '../../bits/pool.js'
import type { WriteCursor } from '../../bits/writer.js'
import { TOO_LARGE } from '../../compiler/routines.js'
import type { SnapshotCache } from './cache.js'
import { wordsFor } from './layout.js'
import { VARIABLE } from './snapshot.js'
import { staging } from './unrolled.js'

// An update is a header, and then the bits of the snapshot's fields that `mask` has.

function bitsOfUpdate({ words, format }: SnapshotCache, mask: Int32Array): number {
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

/** Throws `CodecError` if it takes more than `maxBytes`. */
export function bytesOfUpdate(
  snapshot: SnapshotCache,
  mask: Int32Array,
  maxBytes: number,
): Uint8Array<ArrayBuffer> {
  const { unrolled } = snapshot.format
  const staged = unrolled ? unrolled.stage(snapshot.words, mask) : TOO_LARGE
  return staged !== TOO_LARGE && staged <= maxBytes
    ? staging.copy(staged)
    : packAlone(snapshot, mask, maxBytes)
}

function packAlone(snapshot: SnapshotCache, mask: Int32Array, maxBytes: number): Uint8Array<ArrayBuffer> {
  const size = Math.ceil(bitsOfUpdate(snapshot, mask) / 8)
  if (!(size <= maxBytes)) {
    const message = `the message takes more than ${maxBytes} bytes (maxBytes)`
    throw new CodecError({ code: 'limit_exceeded', path: [], bitOffset: 0, message })
  }
  const bytes = new Uint8Array(size)
  const writer = borrowInPlaceWriter()
  writer.bytes = bytes
  writer.begin(0, WRITING)
  writer.end = size * 8
  packUpdate(snapshot, mask, writer)
  returnInPlaceWriter(writer)
  return bytes
}

/** An update that does not fit throws, with nothing written. */
export function packUpdate(snapshot: SnapshotCache, mask: Int32Array, writer: WriteCursor): void {
  const bits = bitsOfUpdate(snapshot, mask)
  writer.need(bits)
  const { unrolled } = snapshot.format
  if (!unrolled) return putUpdate(snapshot, mask, writer)
  if (writer.view) unrolled.packWithView(snapshot.words, mask, writer)
  else unrolled.pack(snapshot.words, mask, writer)
  writer.position += bits
}

function putUpdate({ words, format }: SnapshotCache, mask: Int32Array, writer: WriteCursor): void {
  const { sizes, maskBits, layout } = format
  if (layout.isCounted) writer.put(layout.fields.length, layout.headerBits)
  else putWords(writer, mask, 0, layout.headerBits)
  for (let index = 0, from = 0; index < sizes.length; index++) {
    const size = sizes[index] === VARIABLE ? words[from++]! >>> 0 : sizes[index]!
    if (hasBit(mask, maskBits[index]!)) putWords(writer, words, from, size)
    from += wordsFor(size)
  }
}

function putWords(writer: WriteCursor, words: Int32Array, from: number, bits: number): void {
  for (let left = bits; left > 0; left -= 32) writer.put(words[from++]!, Math.min(left, 32))
}

function hasBit(mask: Int32Array, bit: number): boolean {
  return (mask[bit >>> 5]! & (1 << bit)) !== 0
}
