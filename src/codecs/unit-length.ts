import { fail } from '../bits/fault.js'
import type { LossyCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { PACKED } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import { components, type Packing } from '../schema/packing.js'

export const DEGREES_PER_RADIAN = 57.29577951308232

/** Drift from physics and float32 is normalized away. Anything further from 1 is a bug worth hearing about. */
export function isNearUnit(squaredLength: number): boolean {
  return squaredLength >= 0.81 && squaredLength <= 1.21
}

/** Refuses the vector in the first `count` of `components`. */
export function refuseLength(count: number): never {
  fail(
    'out_of_range',
    `the length must be near 1 (0.9 to 1.1), got ${Math.hypot(...components.subarray(0, count))}`,
  )
}

export function packedCodec<T>(
  packing: Packing,
  bits: number,
  widths: number[],
  maxError: number,
): LossyCodec<T> {
  return makeCodec(runBy(PACKED, { kind: 'packed', packing, bits, widths, maxError }), { maxError })
}
