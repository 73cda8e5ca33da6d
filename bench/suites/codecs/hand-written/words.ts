// Small messages go byte by byte, because making a DataView would cost more than the whole message.

export function storeWord(bytes: Uint8Array, at: number, word: number): void {
  bytes[at] = word
  bytes[at + 1] = word >> 8
  bytes[at + 2] = word >> 16
  bytes[at + 3] = word >> 24
}

export function loadWord(bytes: Uint8Array, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24)
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}

/** The bits that `word << shift` drops. Two steps, since JavaScript takes a shift by 32 as a shift by 0. */
export function overflowOf(word: number, shift: number): number {
  return (word >>> 1) >>> (31 - shift)
}

/** The 32 bits that start `shift` bits into `low`. */
export function wordAcross(low: number, high: number, shift: number): number {
  return (low >>> shift) | ((high << 1) << (31 - shift))
}

/** Stores the last bits of a message, and gives its length. */
export function storeRest(bytes: Uint8Array, at: number, word: number, bits: number): number {
  for (let shift = 0; shift < bits; shift += 8) bytes[at++] = word >> shift
  return at
}
