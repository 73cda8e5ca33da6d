import { fail, isFault } from '../bits/fault.js'
import { interpreting, isCompiling } from './choice.js'

/**
 * How often a fast path has failed where the exact one then succeeded. The result is right all the same, so only
 * this count shows a fast path that is broken, and the tests assert it.
 */
export const fallbacks = { count: 0 }

/** Counts a fallback, unless the cause is that the host has refused code generation. */
export function countFallback(): void {
  if (isCompiling()) fallbacks.count++
}

/**
 * Runs the interpreter (`exact`) after a fast path has thrown. It either throws the real error, with its path, or
 * succeeds, if the fast path ran out of stack or could not be generated.
 */
export function fallBack<R>(thrown: unknown, exact: () => R): R {
  // If nested calls each tried the compiler first, they would double the work at every level.
  const result = interpreting(exact)
  countFallback()
  if (!isFault(thrown) || thrown.isException) return result
  return fail(
    'invalid_value',
    `failed once and then succeeded, so a function in it is not pure (${thrown.reason})`,
  )
}

/** For fast code that cannot fail once it exists. Gives `undefined` if the host has begun to refuse code generation. */
export function unlessRefused<F>(generate: () => F): F | undefined {
  try {
    return generate()
  } catch (thrown) {
    return fallBack(thrown, () => undefined)
  }
}
