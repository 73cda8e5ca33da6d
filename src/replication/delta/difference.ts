import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'

// Two bits give the size of a difference: one, two or three units of signed bits, or 3 for the whole code.

/** A narrower code is sent whole, since the size alone would cost a quarter of it. */
export const MIN_DIFFERENCE_BITS = 8

const WHOLE = 3

/** A quarter of the code's width, within reason. */
export function unitOf(bits: number | 'varint'): number {
  return bits === 'varint' ? 4 : Math.min(Math.ceil(bits / 4), 6)
}

/** Gives `false` if the difference is too large, or NaN. The caller then writes the whole code. */
export function writeDifference(writer: WriteCursor, difference: number, unit: number): boolean {
  for (let size = 0; size < WHOLE; size++) {
    const bits = unit * (size + 1)
    const limit = 1 << (bits - 1)
    if (difference >= -limit && difference < limit) {
      writer.put(size | (difference << 2), 2 + bits)
      return true
    }
  }
  writer.put(WHOLE, 2)
  return false
}

/** Gives `undefined` if the whole code follows. */
export function readDifference(reader: ReadCursor, unit: number): number | undefined {
  const size = reader.take(2)
  if (size === WHOLE) return undefined
  const spare = 32 - unit * (size + 1)
  return (reader.take(32 - spare) << spare) >> spare
}
