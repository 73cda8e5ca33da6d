import type { BitCursor } from '../bits/cursor.js'
import { borrowReader, returnReader } from '../bits/pool.js'
import type { BitReader } from '../bits/reader.js'

// A second look at bits that a cursor has passed, whether it read them or wrote them.

/** @internal Lends a reader that stands at `position` in the cursor's memory and ends where the cursor is. */
export function lookBack<R>(cursor: BitCursor, position: number, use: (reader: BitReader) => R): R {
  const reader = borrowReader()
  try {
    reader.begin(position, cursor.options)
    reader.follow(cursor)
    reader.bytes = cursor.bytes
    reader.origin = cursor.origin
    reader.end = cursor.position
    return use(reader)
  } finally {
    returnReader(reader)
  }
}

/** @internal The `count` bytes from the bit `position` on. They may share the cursor's memory. */
export function bytesAt(cursor: BitCursor, position: number, count: number): Uint8Array {
  if (position % 8 === 0) return cursor.bytes.subarray(position / 8, position / 8 + count)
  return lookBack(cursor, position, (reader) => reader.readBytes(count))
}
