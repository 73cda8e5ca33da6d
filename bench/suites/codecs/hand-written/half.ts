import type { Vector } from '../workloads.js'

const doubles = new Float64Array(3)
const doubleWords = new Int32Array(doubles.buffer)

/** Holds a vector for `stagedHalf`. A double passed to a function that is not inlined would be boxed. */
export function stageVector(vector: Vector): void {
  doubles[0] = vector.x
  doubles[1] = vector.y
  doubles[2] = vector.z
}

/** The nearest half to an axis of the staged vector, ties to even. */
export function stagedHalf(axis: number): number {
  const high = doubleWords[2 * axis + 1]!
  const rebased = (high & 0x7fffffff) - ((1023 - 15) << 20)
  const sign = (high >>> 16) & 0x8000
  if (rebased < 1 << 20 || rebased >= 31 << 20) return sign | unusualHalf(axis)
  const breaksTieUp = doubleWords[2 * axis] === 0 ? (rebased >> 10) & 1 : 1
  return sign | ((rebased + 0x1ff + breaksTieUp) >> 10)
}

function unusualHalf(axis: number): number {
  const magnitude = Math.abs(doubles[axis]!)
  // Adding 2^52 rounds a subnormal's steps to a whole number, ties to even.
  if (magnitude < 1) return magnitude * 2 ** 24 + 2 ** 52 - 2 ** 52
  return Number.isNaN(magnitude) ? 0x7e00 : 0x7c00
}

export const halfValues = Float32Array.from({ length: 0x10000 }, (_, code) => {
  const [sign, exponent, fraction] = [code & 0x8000 ? -1 : 1, (code >> 10) & 31, code & 1023]
  if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN
  return (sign * (exponent === 0 ? 2 * fraction : 1024 + fraction) * (1 << exponent)) / 2 ** 25
})
