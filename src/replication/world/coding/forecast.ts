import type { Baselines } from './baselines.js'

// What a lane's baselines say about its next value. `step` is base − prior, and `priorStep` is prior − earlier. A
// forecast is one integer: a class in bits 0 to 2, a shift in bits 3 to 7, and a flip in the sign.

/** The class of a lane whose three baselines are equal. `DIGIT_WEIGHTS` lists the others. */
export const STILL = 1

/** A half, plus a multiple of 2^32 that makes any product positive, so that `| 0` rounds to the nearest. */
const ROUNDING = 2 ** 40 + 0.5

/** Wraps a difference to the signed range of a lane that is `spare` bits short of 32. */
export function wrap(difference: number, spare: number): number {
  return (difference << spare) >> spare
}

/** It uses masks, because a processor cannot predict these conditions. */
export function forecastOf(step: number, priorStep: number, spare: number, from: Baselines): number {
  const error = (step - ((priorStep * from.priorPace + ROUNDING) | 0)) | 0
  const isMoving = (step | (0 - step)) >> 31
  const wasMoving = (priorStep | (0 - priorStep)) >> 31
  const isLinear = isMoving & (wasMoving | from.lacksEarlier)
  const level = Math.min(32 - Math.clz32(Math.abs(error * from.errorGain)), 31 - spare) & isLinear
  const excess = level - 3
  const kind = STILL - (isMoving | wasMoving) - isMoving + ((4 + (excess & (excess >> 31))) & isLinear)
  const shift = level + ((0 - level) >> 31)
  return kind | (shift << 3) | (error & (1 << 31))
}

/** The number of a residual's low bits that are sent as they are. */
export function shiftOf(forecast: number): number {
  return (forecast >> 3) & 31
}

/** The expected change from base. Only classes 4 to 7 extrapolate: one step alone is more often a jump than a start. */
export function expectedChange(forecast: number, step: number, from: Baselines): number {
  return (step * from.pace + ROUNDING) & ((forecast << 29) >> 31)
}

/** Negates a residual if the last error was negative, so that one table serves both directions. */
export function flip(forecast: number, residual: number): number {
  return ((residual ^ (forecast >> 31)) - (forecast >> 31)) | 0
}
