import type { WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// Both ends choose a delta's baselines by these rules, so no packet has to name them.

/** How many ticks of history both ends keep. An older state is a baseline only if nothing has changed since. */
export const WINDOW = 64
/** The window of a reliable link that has always kept up. It needs no more, and costs less memory and time. */
export const SHORT_WINDOW = 8
/** The most that `gapFor` gives. */
export const MAX_GAP = 8

/** A delta's three states are at least this many ticks apart, so that rounding in them is not magnified. */
export function gapFor(baseAge: number, isReliable: boolean): number {
  return isReliable ? 1 : Math.min((baseAge + 1) >> 1, MAX_GAP)
}

/** The greatest age of the state that comes before one of `age`. An older one says little about the motion now. */
export function reachFrom(age: number, baseAge: number, window: number): number {
  return Math.min(age + baseAge + MAX_GAP, window - 1)
}

const SETTLED_ORDER = 3

/** Writes how many ticks back the settled tick is: 1 to `WINDOW`. */
export function writeSettledAge(out: WordWriter, age: number): void {
  out.putGolomb(age - 1, SETTLED_ORDER)
}

export function readSettledAge(input: WordReader): number {
  const age = input.takeGolomb(SETTLED_ORDER) + 1
  return age > WINDOW ? input.refuse('the settled tick is outside the window') : age
}

/** A reliable link's window grows by a tick with each tick, once the link has fallen behind. */
export function writeWindow(out: WordWriter, window: number): void {
  out.putGolomb(window - SHORT_WINDOW, 0)
}

export function readWindow(input: WordReader): number {
  const window = input.takeGolomb(0) + SHORT_WINDOW
  return window > WINDOW ? input.refuse(`a window is longer than ${WINDOW} ticks`) : window
}
