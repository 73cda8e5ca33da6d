import type { ReadCursor } from './reader.js'
import type { WriteCursor } from './writer.js'

// The zigzag form of a safe integer needs 54 bits, more than a double holds exactly. So the first byte is
// built from the sign and six bits of the magnitude, and the rest from what remains of the magnitude.

/** Writes a safe integer as LEB128, after zigzag if `signed`. */
export function writeVarint(writer: WriteCursor, value: number, signed: boolean): void {
  let rest = value < 0 ? -value - 1 : value
  let group = signed ? ((rest & 63) << 1) | (value < 0 ? 1 : 0) : rest & 127
  for (rest = Math.floor(rest / (signed ? 64 : 128)); rest > 0; rest = Math.floor(rest / 128)) {
    writer.put(group | 128, 8)
    group = rest & 127
  }
  writer.put(group, 8)
}

/** Reads what `writeVarint` wrote. Each number has one form: a longer one is refused. */
export function readVarint(reader: ReadCursor, signed: boolean): number {
  const first = reader.take(8)
  let magnitude = signed ? (first & 127) >>> 1 : first & 127
  for (let byte = first, weight = signed ? 64 : 128; byte > 127; weight *= 128) {
    byte = reader.take(8)
    magnitude += (byte & 127) * weight
    if (byte === 0) reader.fail('invalid_value', 'the varint is longer than its value needs')
    if (weight > 2 ** 53 || magnitude > Number.MAX_SAFE_INTEGER) {
      reader.fail('out_of_range', 'the varint is beyond the safe integers')
    }
  }
  return signed && first & 1 ? -magnitude - 1 : magnitude
}

export function varintBits(value: number, signed: boolean): number {
  let bits = 8
  const magnitude = value < 0 ? -value - 1 : value
  for (let limit = signed ? 64 : 128; magnitude >= limit; limit *= 128) bits += 8
  return bits
}
