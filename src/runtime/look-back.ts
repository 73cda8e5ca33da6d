import { follow, type BitCursor } from '../bits/cursor.js'
import { borrowReader, returnReader } from '../bits/pool.js'
import type { ReadCursor } from '../bits/reader.js'
import { loadBytes } from '../bits/runs.js'

// Reading again bits that a cursor has already read or written.

/** Runs a function with a pooled reader of the bits from `position` up to `end` in the cursor's memory. */
export function lookBack<R>(
  cursor: BitCursor,
  position: number,
  use: (reader: ReadCursor) => R,
  end = cursor.position,
): R {
  const reader = borrowReader()
  try {
    reader.begin(position, cursor.ambient)
    follow(reader, cursor)
    reader.bytes = cursor.bytes
    reader.origin = cursor.origin
    reader.end = end
    return use(reader)
  } finally {
    returnReader(reader)
  }
}

/** The `count` bytes from the bit `position` on. They may share the cursor's memory. */
export function bytesAt(cursor: BitCursor, position: number, count: number): Uint8Array {
  if (position % 8 === 0) return cursor.bytes.subarray(position / 8, position / 8 + count)
  return loadBytes(cursor.bytes, position, count)
}
