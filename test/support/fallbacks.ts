import { fallbacks } from '../../src/runtime/fallback.js'

/** How often a fast path has failed for nothing since the last call. A test that expects some must take them. */
export function takeFallbacks() {
  const { count } = fallbacks
  fallbacks.count = 0
  return count
}
