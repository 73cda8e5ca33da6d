/** What is known about a node's encoded size from its definition alone. */
export interface Extent {
  readonly minBits: number
  readonly maxBits: number
  /** Every size is a multiple of 8. */
  readonly wholeBytes: boolean
  /** Reads to the end of its block, so nothing can follow it. */
  readonly greedy: boolean
  /** Decoding gives back exactly the value that was encoded. */
  readonly exact: boolean
}

export function fixedExtent(bits: number, exact = true): Extent {
  return { minBits: bits, maxBits: bits, wholeBytes: bits % 8 === 0, greedy: false, exact }
}

export const UNKNOWN_EXTENT: Extent = {
  minBits: 0,
  maxBits: Infinity,
  wholeBytes: false,
  greedy: false,
  exact: false,
}

/** The extent of `a` followed by `b`. */
export function sequence(a: Extent, b: Extent): Extent {
  const minBits = a.minBits + b.minBits
  const maxBits = a.maxBits + b.maxBits
  const wholeBytes = minBits === maxBits ? minBits % 8 === 0 : a.wholeBytes && b.wholeBytes
  return { minBits, maxBits, wholeBytes, greedy: a.greedy || b.greedy, exact: a.exact && b.exact }
}

/** The extent of either `a` or `b`. */
export function choice(a: Extent, b: Extent): Extent {
  return {
    minBits: Math.min(a.minBits, b.minBits),
    maxBits: Math.max(a.maxBits, b.maxBits),
    wholeBytes: a.wholeBytes && b.wholeBytes,
    greedy: a.greedy || b.greedy,
    exact: a.exact && b.exact,
  }
}

/** The extent of `min` to `max` items. */
export function repetition(item: Extent, min: number, max: number): Extent {
  const maxBits = max === 0 || item.maxBits === 0 ? 0 : item.maxBits * max
  const minBits = item.minBits * min
  return { ...item, minBits, maxBits, wholeBytes: minBits === maxBits ? minBits % 8 === 0 : item.wholeBytes }
}
