/** The bits from `start` up to `end` as `0` and `1`, in wire order. */
export function rawBits(bytes: Uint8Array, start: number, end: number): string {
  let text = ''
  for (let bit = start; bit < end; bit++) text += (bytes[Math.floor(bit / 8)]! >> (bit % 8)) & 1
  return text
}
