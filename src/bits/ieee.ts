// Scratch arrays over the same memory, to convert between floats and their bits. Passing a double through them, and not
// as an argument, also keeps V8 from boxing it.
export const float64 = /* @__PURE__ */ new Float64Array(1)
export const float32 = /* @__PURE__ */ new Float32Array(/* @__PURE__ */ bufferOf(float64))
export const words = /* @__PURE__ */ new Int32Array(/* @__PURE__ */ bufferOf(float64))
export const int64 = /* @__PURE__ */ new BigInt64Array(/* @__PURE__ */ bufferOf(float64))

function bufferOf(array: Float64Array<ArrayBuffer>): ArrayBuffer {
  return array.buffer
}

// Every NaN is written as one pattern, so that it equals itself on the wire.
export const NAN_32 = 0x7fc00000
export const NAN_64_HIGH = 0x7ff80000

/** The binary16 code nearest to `float64[0]`, ties to even. Going through float32 would round twice. */
export function halfCode(): number {
  const high = words[1]!
  const sign = (high >>> 16) & 0x8000
  const magnitude = high & 0x7fffffff
  const sticky = words[0] === 0 ? 0 : 1
  if (magnitude >= 0x40f00000) return (magnitude | sticky) > 0x7ff00000 ? 0x7e00 : sign | 0x7c00
  if (magnitude >= 0x3f100000) {
    const rebiased = (magnitude - 0x3f000000) | sticky
    return sign | ((rebiased + 0x1ff + ((rebiased >>> 10) & 1)) >>> 10)
  }
  if (magnitude < 0x3e600000) return sign
  const shift = 1019 - (magnitude >>> 20)
  const significand = (magnitude & 0xfffff) | 0x100000 | sticky
  return sign | ((significand + (1 << (shift - 1)) - 1 + ((significand >>> shift) & 1)) >>> shift)
}

/** The signed weight of a half's lowest bit, by its sign and exponent. */
const halfUnits = /* @__PURE__ */ Float64Array.from(
  { length: 64 },
  (_, top) => (top < 32 ? 1 : -1) * 2 ** (Math.max(top & 31, 1) - 25),
)

export function halfValue(code: number): number {
  const exponent = code & 0x7c00
  if (exponent === 0x7c00) return code & 0x3ff ? NaN : code & 0x8000 ? -Infinity : Infinity
  return halfUnits[code >>> 10]! * (exponent === 0 ? code & 0x3ff : (code & 0x3ff) | 0x400)
}

/** Reverses the lowest `bits` bits of a word byte by byte. */
export function swapBytes(code: number, bits: number): number {
  return ((code << 24) | ((code & 0xff00) << 8) | ((code >>> 8) & 0xff00) | (code >>> 24)) >>> (32 - bits)
}
