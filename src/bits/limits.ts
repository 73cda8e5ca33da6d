import type { BitCursor } from './cursor.js'
import { fail } from './fault.js'

// The comparisons are negated so that a limit of NaN refuses everything.

/** Enters one level of recursion, and checks `maxDepth`. Pair with `cursor.depth--`. */
export function descend(cursor: BitCursor): void {
  const limit = cursor.ambient.maxDepth
  if (!(++cursor.depth <= limit)) fail('limit_exceeded', `nested more than ${limit} deep (maxDepth)`)
}

export function checkItems(cursor: BitCursor, count: number): void {
  const limit = cursor.ambient.maxItems
  if (!(count <= limit)) fail('limit_exceeded', `${count} items are more than ${limit} (maxItems)`)
}

export function countEmptyItem(cursor: BitCursor): void {
  const limit = cursor.ambient.maxEmptyItems
  if (!(++cursor.emptyItems <= limit))
    fail('limit_exceeded', `more than ${limit} items take no bits (maxEmptyItems)`)
}

export function checkBytes(count: number, maxBytes: number): void {
  if (!(count <= maxBytes)) fail('limit_exceeded', `${count} bytes are more than ${maxBytes} (maxBytes)`)
}

/** Records that a `'rest'` codec, which reads in units of `unitBits`, has finished writing here. */
export function markRest(cursor: BitCursor, unitBits: number): void {
  cursor.restLimit ||= cursor.position + unitBits
}

/**
 * Fails if a block that ends at `end` has data after a `'rest'` codec, which a reader would swallow. Definitions are
 * checked for this when they are built, but a codec that `bind` chooses is known only at run time.
 */
export function checkRest({ restLimit }: Pick<BitCursor, 'restLimit'>, end: number): void {
  if (restLimit > 0 && end >= restLimit)
    fail('invalid_value', "a part of the length 'rest' would take what follows it: wrap it in lengthPrefixed")
}

/** Counts bytes that a transform produced against the call's `maxBytes`. */
export function countInflated(cursor: BitCursor, count: number): void {
  if (!((cursor.inflated += count) <= cursor.ambient.maxBytes)) refuseInflation(cursor)
}

export function refuseInflation({ ambient }: BitCursor): never {
  fail('limit_exceeded', `the data expands to more than ${ambient.maxBytes} bytes (maxBytes)`)
}
