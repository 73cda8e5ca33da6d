import { misses } from '../../src/compiled/printed.js'
import { fallbacks } from '../../src/runtime/fallback.js'

/** The bundle's first lines keep these: calls of printed functions, and attempts to generate code. */
declare const counts: { calls: number; attempts: number }

export interface Observation {
  result: unknown
  /** Of printed functions. */
  calls: number
  /** Routines that had no printed function. */
  misses: number
}

/** Work by name. The results must survive JSON. */
export type Scenes = Record<string, () => unknown>

export function observe(scenes: Scenes) {
  const observed = Object.entries(scenes).map(([name, run]) => {
    counts.calls = misses.count = 0
    return [name, { result: run(), calls: counts.calls, misses: misses.count }] as const
  })
  return {
    scenes: Object.fromEntries<Observation>(observed),
    attempts: counts.attempts,
    fallbacks: fallbacks.count,
  }
}
