import type { BitCursor } from '../../bits/cursor.js'
import { identifier } from '../../combinators/keyed.js'
import { sameBits, surely, type SameBits } from '../../runtime/same.js'
import type { ListKey, ListNode } from '../../schema/node.js'
import { sameChosenFields } from './arrival.js'

/** For an index of the target, the index of the baseline's item that it comes from, or `undefined` if it is new. */
export type Sources = (index: number) => number | undefined

export type Matcher = (before: readonly unknown[], after: readonly unknown[], cursor: BitCursor) => Sources

/** Only the writer matches items. The reader is told indexes, so it need not see the same keys. */
export function matcherOf({ item, key }: ListNode, isChecked: boolean): Matcher {
  return key ? byKey(key) : byPlace(sameBits(item, isChecked ? sameChosenFields : undefined))
}

function byKey(key: ListKey): Matcher {
  return (before, after, cursor) => {
    const identityOf = identifier(key, cursor)
    // The list's conversion has refused repeated keys, so no item is matched twice.
    let indexes: Map<unknown, number> | undefined
    let expected = 0
    return (index) => {
      const identity = identityOf(after[index])
      if (expected < before.length && identityOf(before[expected]) === identity) return expected++
      indexes ??= new Map(before.map((item, at) => [identityOf(item), at]))
      const source = indexes.get(identity)
      if (source !== undefined) expected = source + 1
      return source
    }
  }
}

/**
 * Matches items by index, except that an equal tail is matched from the end. So one insertion or removal is cheap
 * anywhere.
 */
function byPlace(same: SameBits): Matcher {
  return (before, after, cursor) => {
    const shared = Math.min(before.length, after.length)
    const shift = before.length - after.length
    let tail = 0
    // An item that does not fit is reported as it is written, with the right path.
    while (shift !== 0 && tail < shared && surely(same, before.at(-1 - tail), after.at(-1 - tail), cursor))
      tail++
    return (index) => {
      if (index >= after.length - tail) return index + shift
      return index < shared - tail ? index : undefined
    }
  }
}
