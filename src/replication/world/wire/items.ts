import { readVarint } from '../../../bits/varint.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { MAX_PIECE_BYTES } from './limits.js'
import { takeFlag, takeGolomb, violation } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// Items close a packet. Each is an unreliable message, or a piece of the ordered stream, which carries reliable
// messages and whatever is too large for a packet.

export interface Piece {
  readonly index: number
  readonly bytes: Uint8Array
  /** It ends its message. */
  readonly isLast: boolean
}

export interface Items {
  readonly pieces: Piece[]
  readonly loose: Uint8Array[]
}

/** The most that an item takes besides its bytes, while an index fits in five. */
export const ITEM_OVERHEAD_BYTES = 8

const LENGTH_ORDER = 3

export function writeLoose(out: WordWriter, bytes: Uint8Array): void {
  out.put(0b01, 2)
  writeContent(out, bytes)
}

/** `previous` is the index of the piece before it in the packet, or −1. */
export function writePiece(out: WordWriter, { index, bytes, isLast }: Piece, previous: number): void {
  out.put(0b11, 2)
  out.putFlag(index !== previous + 1)
  if (index !== previous + 1) out.putCount(index)
  out.putFlag(isLast)
  writeContent(out, bytes)
}

export function endItems(out: WordWriter): void {
  out.putFlag(false)
}

export function readItems(reader: BitReader): Items {
  const items: Items = { pieces: [], loose: [] }
  let index = -1
  while (takeFlag(reader)) {
    if (takeFlag(reader)) {
      index = takeFlag(reader) ? readVarint(reader, false) : index + 1
      const isLast = takeFlag(reader)
      items.pieces.push({ index, isLast, bytes: readContent(reader) })
    } else items.loose.push(readContent(reader))
  }
  return items
}

function writeContent(out: WordWriter, bytes: Uint8Array): void {
  out.putGolomb(bytes.length - 1, LENGTH_ORDER)
  out.putBytes(bytes, 0, bytes.length * 8)
}

function readContent(reader: BitReader): Uint8Array {
  const length = takeGolomb(reader, LENGTH_ORDER) + 1
  if (length > MAX_PIECE_BYTES)
    violation(reader, `an item of ${length} bytes is larger than ${MAX_PIECE_BYTES}`)
  reader.need(length * 8)
  return reader.readBytes(length)
}
