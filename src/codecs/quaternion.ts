import { demandInteger, fail } from '../bits/fault.js'
import type { LossyCodec } from '../runtime/codec.js'
import { knownOptions } from '../runtime/options.js'
import { components, type Packing } from '../schema/packing.js'
import { DEGREES_PER_RADIAN, isNearUnit, packedCodec, refuseLength } from './unit-length.js'

/** Settings for {@link quatSmallest3}. */
export interface QuatSmallest3Options {
  /** For each of the three components, 5 to 20. Default: 10. */
  readonly bits?: number | undefined
}

/**
 * A rotation in 2 + 3 × `bits` bits: which component is largest, then the other three. `q` and `-q` are
 * written alike, and the identity is exact. A length from 0.9 to 1.1 is normalized; any other is
 * `out_of_range`. `maxError` is the angle between the rotations, in degrees: 0.28 at 10 bits.
 *
 * @example const rotation = quatSmallest3() // 32 bits
 */
export function quatSmallest3(options: QuatSmallest3Options = {}): LossyCodec<{
  x: number
  y: number
  z: number
  w: number
}> {
  const { bits = 10 } = knownOptions(options, 'quatSmallest3', ['bits'])
  demandInteger('quatSmallest3', 'bits', bits, 5, 20)
  const step = Math.SQRT1_2 / (2 ** (bits - 1) - 1)
  // At (½, ½, ½, ½), half a step on each lane moves the rebuilt component by a step and a half.
  const maxError = 2 * Math.sqrt(3) * step * (1 + 2 * step) * DEGREES_PER_RADIAN
  return packedCodec(SMALLEST_THREE, bits, [2, bits, bits, bits], maxError)
}

// A lane holds `centre` plus a count of steps, and `centre` steps make √½. Components are picked by index,
// because a processor cannot predict a branch on which is largest.
/** @internal */
export const SMALLEST_THREE: Packing = { name: 'quatSmallest3', shape: 'rotation', pack, unpack }

function pack(lanes: Int32Array, centre: number): void {
  const x = components[0]!
  const y = components[1]!
  const z = components[2]!
  const w = components[3]!
  const squared = x * x + y * y + z * z + w * w
  if (!isNearUnit(squared)) refuseLength(4)
  const low = +(Math.abs(y) > Math.abs(x))
  const high = 2 + +(Math.abs(w) > Math.abs(z))
  const index = low + (high - low) * +(Math.abs(components[high]!) > Math.abs(components[low]!))
  const squaredUnit = 2 * centre * centre
  const scale = Math.sqrt(squaredUnit / squared) * (1 - 2 * +(components[index]! < 0))
  const a = (lanes[1] = (components[+(index < 1)]! * scale + centre + 0.5) | 0) - centre
  const b = (lanes[2] = (components[1 + +(index < 2)]! * scale + centre + 0.5) | 0) - centre
  const c = (lanes[3] = (components[2 + +(index < 3)]! * scale + centre + 0.5) | 0) - centre
  lanes[0] = index
  const rebuilt = squaredUnit - a * a - b * b - c * c
  if (rebuilt <= a * a || rebuilt <= b * b || rebuilt <= c * c) breakTie(lanes, centre)
}

/**
 * Moves the largest lane toward zero until the rebuilt component is strictly the largest. Otherwise the two
 * could swap when the decoded value is encoded again, and a still object would seem to change.
 */
function breakTie(lanes: Int32Array, centre: number): void {
  for (;;) {
    let rebuilt = 2 * centre * centre
    let widest = 1
    for (let lane = 1; lane <= 3; lane++) {
      rebuilt -= (lanes[lane]! - centre) ** 2
      if (Math.abs(lanes[lane]! - centre) > Math.abs(lanes[widest]! - centre)) widest = lane
    }
    if (rebuilt > (lanes[widest]! - centre) ** 2) return
    lanes[widest]! -= Math.sign(lanes[widest]! - centre)
  }
}

function unpack(lanes: Int32Array, centre: number): void {
  const step = Math.SQRT1_2 / centre
  const index = lanes[0]!
  const a = (components[+(index < 1)] = (lanes[1]! - centre) * step)
  const b = (components[1 + +(index < 2)] = (lanes[2]! - centre) * step)
  const c = (components[2 + +(index < 3)] = (lanes[3]! - centre) * step)
  const squared = 1 - a * a - b * b - c * c
  if (squared < 0 || Math.max(lanes[1]!, lanes[2]!, lanes[3]!) > 2 * centre)
    fail('out_of_range', 'the codes do not form a rotation')
  components[index] = Math.sqrt(squared)
}
