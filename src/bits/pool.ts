import { READING, WRITING } from './ambient.js'
import { NO_BYTES, VIEW_THRESHOLD, type BitCursor } from './cursor.js'
import { ReadCursor } from './reader.js'
import { growingWriter, WriteCursor } from './writer.js'

/** A scratch buffer that grew beyond this is left to the garbage collector. */
const MAX_KEPT_BYTES = 4 << 20

// Stacks rather than single cursors, because a user's function may encode or decode in the middle of a call.
const scratchWriters: WriteCursor[] = []
const inPlaceWriters: WriteCursor[] = []
const readers: ReadCursor[] = []

export function borrowWriter(): WriteCursor {
  return scratchWriters.pop() ?? growingWriter(8 * VIEW_THRESHOLD)
}

export function returnWriter(writer: WriteCursor): void {
  writer.ambient = WRITING
  if (writer.bytes.length <= MAX_KEPT_BYTES) scratchWriters.push(writer)
}

/** What a scratch writer holds, as an array of its own. A full buffer that the pool will not keep needs no copy. */
export function takeWritten(writer: WriteCursor): Uint8Array<ArrayBuffer> {
  const { bytes, byteLength } = writer
  const isSpare = byteLength > MAX_KEPT_BYTES && byteLength === bytes.length
  return isSpare ? (bytes as Uint8Array<ArrayBuffer>) : writer.toBytes()
}

export function borrowInPlaceWriter(): WriteCursor {
  return inPlaceWriters.pop() ?? new WriteCursor()
}

export function returnInPlaceWriter(writer: WriteCursor): void {
  inPlaceWriters.push(dropBuffer(writer))
}

export function borrowReader(): ReadCursor {
  return readers.pop() ?? new ReadCursor()
}

export function returnReader(reader: ReadCursor): void {
  readers.push(dropBuffer(reader))
}

/** A pooled cursor must not keep the caller's memory alive. */
function dropBuffer<C extends BitCursor>(cursor: C): C {
  cursor.bytes = NO_BYTES
  cursor.view = undefined
  cursor.ambient = READING
  return cursor
}
