import { READING, WRITING } from './ambient.js'
import { NO_BYTES, VIEW_THRESHOLD, type BitCursor } from './cursor.js'
import { BitReader } from './reader.js'
import { BitWriter } from './writer.js'

/** A scratch buffer that grew beyond this is left to the garbage collector. */
const MAX_KEPT_BYTES = 4 << 20

// Stacks rather than single cursors, because a user's function may encode or decode in the middle of a call.
const scratchWriters: BitWriter[] = []
const inPlaceWriters: BitWriter[] = []
const readers: BitReader[] = []

export function borrowWriter(): BitWriter {
  return scratchWriters.pop() ?? new BitWriter({ initialCapacity: 8 * VIEW_THRESHOLD })
}

export function returnWriter(writer: BitWriter): void {
  writer.ambient = WRITING
  if (writer.bytes.length <= MAX_KEPT_BYTES) scratchWriters.push(writer)
}

export function borrowInPlaceWriter(): BitWriter {
  return inPlaceWriters.pop() ?? new BitWriter({ target: NO_BYTES })
}

export function returnInPlaceWriter(writer: BitWriter): void {
  inPlaceWriters.push(letGo(writer))
}

export function borrowReader(): BitReader {
  return readers.pop() ?? new BitReader(NO_BYTES)
}

export function returnReader(reader: BitReader): void {
  readers.push(letGo(reader))
}

/** A pooled cursor must not keep the caller's memory alive. */
function letGo<C extends BitCursor>(cursor: C): C {
  cursor.bytes = NO_BYTES
  cursor.view = undefined
  cursor.ambient = READING
  return cursor
}
