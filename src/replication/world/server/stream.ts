import { writeGap } from '../wire/record.js'
import { paceOf } from '../wire/residuals.js'
import { WordWriter } from '../../../bits/word-writer.js'
import { writeDelta } from './encode.js'
import type { Entity } from './entity.js'

/** One tick's deltas as a client needs them who sees everything, owns nothing and has missed no tick. */
export class Stream {
  readonly bits = new WordWriter()
  /** For each record: its slot, and where its body starts and ends. Its gap lies before its body. */
  readonly slots: number[] = []
  readonly starts: number[] = []
  readonly ends: number[] = []
  count = 0
  largestBody = 0
  private builtAt = -1

  /** Does its work once a tick, for the first link that asks. */
  build(changed: readonly Entity[], now: number): void {
    if (this.builtAt === now) return
    this.builtAt = now
    const { bits, slots, starts, ends } = this
    let count = (bits.position = this.largestBody = 0)
    let previousSlot = -1
    for (const { slot, layout, bornAt, forOthers, previous, earlier } of changed) {
      if (!previous || forOthers!.tick !== now) continue
      writeGap(bits, previousSlot, slot)
      const start = bits.position
      const pace =
        earlier && isUnbroken(bornAt, earlier.tick, previous.tick, now)
          ? paceOf(earlier.tick, previous.tick, now)
          : 0
      writeDelta(bits, layout.others, forOthers!, previous, earlier ?? previous, pace)
      slots[count] = previousSlot = slot
      starts[count] = start
      ends[count++] = bits.position
      this.largestBody = Math.max(this.largestBody, bits.position - start)
    }
    this.count = count
  }

  /** The index of the first record whose slot is at least `slot`. */
  indexOf(slot: number): number {
    return firstAbove(this.slots, slot - 1, 0, this.count)
  }

  /** The index of the first record from `first` to `end` that ends after the bit `position`. */
  firstPast(position: number, first: number, end: number): number {
    return this.ends[end - 1]! <= position ? end : firstAbove(this.ends, position, first, end)
  }
}

/**
 * The stream predicts only from changes in three ticks in a row, which every client that follows it was sent.
 * Whether an entity changed as it came into view, at `since`, would tell of a value that was hidden.
 */
export function isUnbroken(since: number, priorTick: number, baseTick: number, now: number): boolean {
  return baseTick === now - 1 && priorTick === now - 2 && priorTick > since
}

function firstAbove(sorted: readonly number[], limit: number, first: number, end: number): number {
  let low = first
  let high = end
  while (low < high) {
    const middle = (low + high) >>> 1
    if (sorted[middle]! > limit) high = middle
    else low = middle + 1
  }
  return low
}
