import { fail, within } from '../bits/fault.js'
import { checkNumber, checkObject } from '../core/codes.js'

// Drift from physics and float32 is normalized away. Anything further from 1 is a bug worth hearing about.
export const MIN_SQUARED_LENGTH = 0.81
export const MAX_SQUARED_LENGTH = 1.21

export const DEGREES_PER_RADIAN = 57.29577951308232

/** Says why a value is not a unit vector with these axes. */
export function refuseUnit(value: unknown, axes: readonly string[]): never {
  const parts = checkObject(value)
  const components = axes.map((axis) => {
    try {
      return checkNumber(parts[axis])
    } catch (thrown) {
      throw within(thrown, axis)
    }
  })
  return fail('out_of_range', `the length must be near 1 (0.9 to 1.1), got ${Math.hypot(...components)}`)
}
