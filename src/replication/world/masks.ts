// Entities are handled 32 at a time. A chunk is 32 slots, and a mask has a bit for each.

export const CHUNK_SIZE = 32
export const CHUNK_SHIFT = 5

/** The index of the lowest bit that is set. */
export function lowestBit(mask: number): number {
  return 31 - Math.clz32(mask & -mask)
}

export function countBits(mask: number): number {
  let sums = mask - ((mask >>> 1) & 0x55555555)
  sums = (sums & 0x33333333) + ((sums >>> 2) & 0x33333333)
  return Math.imul((sums + (sums >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24
}

/** Visits the slots of a mask, in order. Hot loops spell this out. */
export function forEachSlot(chunk: number, mask: number, visit: (slot: number) => void): void {
  for (let rest = mask; rest !== 0; rest &= rest - 1) visit((chunk << CHUNK_SHIFT) | lowestBit(rest))
}

// A shift counts modulo 32, so `1 << slot` is the slot's bit in its chunk.

export function hasSlot(masks: Int32Array, slot: number): boolean {
  return (masks[slot >>> CHUNK_SHIFT]! & (1 << slot)) !== 0
}

export function setSlot(masks: Int32Array, slot: number, isSet: boolean): void {
  if (isSet) masks[slot >>> CHUNK_SHIFT]! |= 1 << slot
  else masks[slot >>> CHUNK_SHIFT]! &= ~(1 << slot)
}

/** The size to grow to, so that `needed` fits with some to spare. */
export function capacityFor(needed: number): number {
  return needed + (needed >>> 2) + 1
}

/** A longer copy of a typed array. */
export function grown<A extends Int32Array | Float32Array | Float64Array>(column: A, length: number): A {
  const longer = new (column.constructor as new (length: number) => A)(length)
  longer.set(column)
  return longer
}
