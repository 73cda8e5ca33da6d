import { fail } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'

// A list's change is a series of edits that move along the baseline. Each is two bits for its kind, then the
// count of items to keep before it, then what its kind needs.

/** Keeps all the items that are left. It has no count. */
export const END = 0
/** The next item's change follows. */
export const CHANGE = 1
/** A whole new item follows. */
export const INSERT = 2
/** A distance along the baseline follows, which passes over removed items or goes to moved ones. */
export const JUMP = 3

const MAX_COUNT_BITS = 31

export function writeEdit(writer: WriteCursor, kind: number, kept: number): void {
  writer.put(kind, 2)
  if (kind !== END) writeCount(writer, kept)
}

/** For count + 1 = 2^n + rest: n zeros, a one, and then the rest in n bits. */
function writeCount(writer: WriteCursor, count: number): void {
  const bits = 31 - Math.clz32(count + 1)
  writer.put(1 << bits, bits + 1)
  writer.put(count + 1, bits)
}

export function readCount(reader: ReadCursor): number {
  let bits = 0
  while (reader.take(1) === 0) {
    if (++bits > MAX_COUNT_BITS) fail('out_of_range', 'the count is beyond the length of any list')
  }
  return 2 ** bits + reader.take(bits) - 1
}

/** A bit that is set for going back, and then the count of items less one. */
export function writeDistance(writer: WriteCursor, distance: number): void {
  writer.put(distance < 0 ? 1 : 0, 1)
  writeCount(writer, Math.abs(distance) - 1)
}

export function readDistance(reader: ReadCursor): number {
  return (reader.take(1) === 1 ? -1 : 1) * (readCount(reader) + 1)
}
