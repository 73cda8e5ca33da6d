import { fail } from '../../../bits/fault.js'
import type { ReadCursor } from '../../../bits/reader.js'

/**
 * Reads an Exp-Golomb code of an order k from 0 to 31: z zeros, a one, and then z + k bits, lowest first, that
 * are added to (2^z − 1) × 2^k.
 */
export function takeGolomb(reader: ReadCursor, order: number): number {
  const { bytes, position } = reader
  if (position + 32 <= reader.end) {
    const at = position >>> 3
    const window =
      (bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24)) >> (position & 7)
    const zeros = 31 - Math.clz32(window & -window)
    const width = zeros + order
    if (window !== 0 && zeros + width < 25) {
      reader.position = position + zeros + 1 + width
      return (1 << width) - (1 << order) + ((window >> (zeros + 1)) & ((1 << width) - 1))
    }
  }
  return takeLongGolomb(reader, order)
}

function takeLongGolomb(reader: ReadCursor, order: number): number {
  let width = order
  while (!takeFlag(reader)) {
    if (++width > 32) violation(reader, 'a number is longer than 32 bits')
  }
  const value = 2 ** width - 2 ** order + reader.take(width)
  if (value >= 2 ** 32) violation(reader, 'a number is longer than 32 bits')
  // The engine would otherwise carry even small results as doubles from here on.
  return value < 2 ** 30 ? value | 0 : value
}

export function golombBits(value: number, order: number): number {
  return 2 * (31 - Math.clz32((value >>> order) + 1)) + 1 + order
}

export function takeFlag(reader: ReadCursor): boolean {
  const { position } = reader
  if (position >= reader.end) reader.truncated(1)
  reader.position = position + 1
  return ((reader.bytes[position >>> 3]! >> (position & 7)) & 1) === 1
}

/** Refuses a packet that no correct peer sends. */
export function violation(reader: ReadCursor, reason: string): never {
  fail('protocol_violation', reason, reader.position)
}
