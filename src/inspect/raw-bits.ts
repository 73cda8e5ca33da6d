/** The bits from `start` up to `end` as `0` and `1`. Bytes counted from `mirroredFrom` go highest bit first. */
export function rawBits(bytes: Uint8Array, start: number, end: number, mirroredFrom?: number): string {
  let text = ''
  for (let index = start; index < end; index++) {
    const bit = mirroredFrom === undefined ? index : mirroredFrom + ((index - mirroredFrom) ^ 7)
    text += (bytes[Math.floor(bit / 8)]! >> (bit % 8)) & 1
  }
  return text
}
