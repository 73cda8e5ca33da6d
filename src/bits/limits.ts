import type { BitCursor } from './cursor.js'
import { fail } from './fault.js'
import { MAX_DEPTH, MAX_EMPTY_ITEMS, MAX_ITEMS } from './options.js'

// The comparisons are negated so that a limit of NaN refuses everything.

/** Pair with `cursor.depth--`. */
export function descend(cursor: BitCursor): void {
  const limit = cursor.options.maxDepth ?? MAX_DEPTH
  if (!(++cursor.depth <= limit)) fail('limit_exceeded', `nested more than ${limit} deep (maxDepth)`)
}

export function checkItems(cursor: BitCursor, count: number): void {
  const limit = cursor.options.maxItems ?? MAX_ITEMS
  if (!(count <= limit)) fail('limit_exceeded', `${count} items are more than ${limit} (maxItems)`)
}

export function countEmptyItem(cursor: BitCursor): void {
  const limit = cursor.options.maxEmptyItems ?? MAX_EMPTY_ITEMS
  if (!(++cursor.emptyItems <= limit))
    fail('limit_exceeded', `more than ${limit} items take no bits (maxEmptyItems)`)
}
