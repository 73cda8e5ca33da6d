import { demandInteger, fail } from '../bits/fault.js'
import type { LossyCodec } from '../runtime/codec.js'
import { knownOptions } from '../runtime/options.js'
import { components, type Packing } from '../schema/packing.js'
import { DEGREES_PER_RADIAN, isNearUnit, packedCodec, refuseLength } from './unit-length.js'

/** Settings for {@link unitVec3}. */
export interface UnitVec3Options {
  /** For each of the two coordinates, 4 to 24. Default: 12. */
  readonly bits?: number | undefined
}

/**
 * A direction in 2 × `bits` bits, as a point on an unfolded octahedron. The six axes are exact. A length from
 * 0.9 to 1.1 is normalized; any other is `out_of_range`. `maxError` is in degrees: 0.06 at 12 bits.
 *
 * @example const normal = unitVec3({ bits: 8 }) // 16 bits, within 1°
 */
export function unitVec3(options: UnitVec3Options = {}): LossyCodec<{
  x: number
  y: number
  z: number
}> {
  const { bits = 12 } = knownOptions(options, 'unitVec3', ['bits'])
  demandInteger('unitVec3', 'bits', bits, 4, 24)
  const centre = 2 ** (bits - 1) - 1
  // Half a step on both coordinates moves a point √1.5 steps, on a face that is 1/√3 from the centre.
  return packedCodec(OCTAHEDRAL, bits, [bits, bits], Math.asin(Math.sqrt(4.5) / centre) * DEGREES_PER_RADIAN)
}

/** @internal */
export const OCTAHEDRAL: Packing = { name: 'unitVec3', shape: 'direction', pack, unpack }

function pack(lanes: Int32Array, centre: number): void {
  const x = components[0]!
  const y = components[1]!
  const z = components[2]!
  if (!isNearUnit(x * x + y * y + z * z)) refuseLength(3)
  const scale = centre / (Math.abs(x) + Math.abs(y) + Math.abs(z))
  const alongX = (Math.abs(x) * scale + 0.5) | 0
  const alongY = (Math.abs(y) * scale + 0.5) | 0
  // The lower half folds out into the corners of the square.
  const u = z < 0 ? centre - alongY : alongX
  const v = z < 0 ? centre - alongX : alongY
  // Mirrored points on the square's edge are the same direction, so only the positive one is used.
  lanes[0] = centre + (x < 0 && v !== centre ? -u : u)
  lanes[1] = centre + (y < 0 && u !== centre ? -v : v)
}

function unpack(lanes: Int32Array, centre: number): void {
  const u = lanes[0]! - centre
  const v = lanes[1]! - centre
  if (u > centre || v > centre) fail('out_of_range', 'the codes do not form a direction')
  const z = centre - Math.abs(u) - Math.abs(v)
  const fold = Math.min(z, 0)
  const x = u < 0 ? u - fold : u + fold
  const y = v < 0 ? v - fold : v + fold
  const length = Math.sqrt(x * x + y * y + z * z)
  components[0] = x / length
  components[1] = y / length
  components[2] = z / length
}
