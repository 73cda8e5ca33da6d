import { demandInteger, fail } from '../bits/fault.js'
import type { LossyCodec } from '../core/codec.js'
import { checkObject } from '../core/codes.js'
import { PACKED } from '../core/engines.js'
import { makeCodec } from '../core/make.js'
import type { PackedNode } from '../core/node.js'
import { knownOptions } from './options.js'
import { DEGREES_PER_RADIAN, MAX_SQUARED_LENGTH, MIN_SQUARED_LENGTH, refuseUnit } from './unit-length.js'

/** Settings for {@link quatSmallest3}. */
export interface QuatSmallest3Options {
  /** For each of the three components, 5 to 20. Default: 10. */
  readonly bits?: number | undefined
}

const AXES = ['x', 'y', 'z', 'w']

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
  // A lane holds `centre` plus a count of steps, and `centre` steps make √½.
  const centre = 2 ** (bits - 1) - 1
  const step = Math.SQRT1_2 / centre
  const node: PackedNode = {
    kind: 'packed',
    engine: PACKED,
    description: { type: 'quatSmallest3', bits },
    widths: [2, bits, bits, bits],
    pack: packer(centre),
    unpack: unpacker(centre),
  }
  // At (½, ½, ½, ½), half a step on each lane moves the rebuilt component by a step and a half.
  return makeCodec(node, { maxError: 2 * Math.sqrt(3) * step * (1 + 2 * step) * DEGREES_PER_RADIAN })
}

function packer(centre: number): PackedNode['pack'] {
  const squaredUnit = 2 * centre * centre
  return (value, lanes) => {
    const { x, y, z, w } = checkObject(value)
    if (typeof x !== 'number' || typeof y !== 'number' || typeof z !== 'number' || typeof w !== 'number') {
      return refuseUnit(value, AXES)
    }
    const squared = x * x + y * y + z * z + w * w
    if (!(squared >= MIN_SQUARED_LENGTH && squared <= MAX_SQUARED_LENGTH)) return refuseUnit(value, AXES)

    let index = 0
    let largest = x
    if (Math.abs(y) > Math.abs(largest)) {
      index = 1
      largest = y
    }
    if (Math.abs(z) > Math.abs(largest)) {
      index = 2
      largest = z
    }
    if (Math.abs(w) > Math.abs(largest)) {
      index = 3
      largest = w
    }
    const scale = Math.sqrt(squaredUnit / squared) * (largest < 0 ? -1 : 1)
    const a = (((index === 0 ? y : x) * scale + centre + 0.5) | 0) - centre
    const b = (((index <= 1 ? z : y) * scale + centre + 0.5) | 0) - centre
    const c = (((index <= 2 ? w : z) * scale + centre + 0.5) | 0) - centre
    lanes[0] = index
    lanes[1] = a + centre
    lanes[2] = b + centre
    lanes[3] = c + centre
    const rebuilt = squaredUnit - a * a - b * b - c * c
    if (rebuilt <= a * a || rebuilt <= b * b || rebuilt <= c * c) breakTie(lanes, centre)
  }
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

function unpacker(centre: number): PackedNode['unpack'] {
  const step = Math.SQRT1_2 / centre
  const top = 2 * centre
  return (lanes) => {
    const a = (lanes[1]! - centre) * step
    const b = (lanes[2]! - centre) * step
    const c = (lanes[3]! - centre) * step
    const squared = 1 - a * a - b * b - c * c
    if (squared < 0 || lanes[1]! > top || lanes[2]! > top || lanes[3]! > top) {
      fail('out_of_range', 'the codes do not form a rotation')
    }
    const largest = Math.sqrt(squared)
    const index = lanes[0]!
    return {
      x: index === 0 ? largest : a,
      y: index === 0 ? a : index === 1 ? largest : b,
      z: index <= 1 ? b : index === 2 ? largest : c,
      w: index === 3 ? largest : c,
    }
  }
}
