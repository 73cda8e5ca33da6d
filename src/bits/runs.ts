// Copying whole bytes from and to any bit offset.

/** Copies the `count` bytes from the bit `position` on to the start of `target`. */
export function loadBytes(
  bytes: Uint8Array,
  position: number,
  count: number,
  target = new Uint8Array(count),
): Uint8Array<ArrayBuffer> {
  const shift = position & 7
  const first = (position / 8) >>> 0
  if (shift !== 0) {
    for (let i = 0; i < count; i++) target[i] = (bytes[first + i]! | (bytes[first + i + 1]! << 8)) >>> shift
  } else if (count <= 64) {
    for (let i = 0; i < count; i++) target[i] = bytes[first + i]!
  } else target.set(bytes.subarray(first, first + count))
  return target
}

/** Moves `count` bytes up by `held` bits, with the bits of `carry` in front. Gives the bits that were pushed out. */
export function shiftBytes(
  bytes: Uint8Array,
  at: number,
  count: number,
  held: number,
  carry: number,
): number {
  if (held === 0) return 0
  for (const end = at + count; at < end; at++) {
    carry |= bytes[at]! << held
    bytes[at] = carry
    carry >>= 8
  }
  return carry
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false
  return true
}
