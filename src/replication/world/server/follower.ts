import { gapBits, writeGap } from '../wire/record.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Stream } from './stream.js'
import type { Views } from './views.js'

/**
 * A link that is in step: it copies the shared stream, and leaves its views as they are, but for those that it
 * owns and those that come or go. Its packets are just what its views would have produced.
 */
export class Follower {
  private next = 0
  private count = 0
  /** The indexes of the records of owned entities, in descending order. */
  private readonly skipped: number[] = []

  constructor(
    private readonly stream: Stream,
    private readonly views: Views,
  ) {}

  get remaining(): number {
    return this.count - this.next - this.skipped.length
  }

  /** The slot of the next record to copy. */
  get nextSlot(): number {
    return this.next < this.count ? this.stream.slots[this.next]! : Infinity
  }

  begin(): void {
    const { stream, skipped } = this
    this.count = stream.count
    for (const { slot } of this.views.owned) {
      const index = stream.indexOf(slot)
      if (index < stream.count && stream.slots[index] === slot) skipped.push(index)
    }
    if (skipped.length > 1) skipped.sort((a, b) => b - a)
    this.moveTo(0)
  }

  /**
   * Copies records from `nextSlot` on: as many in a row as come before `endSlot` and fit before the bit `end`.
   * Gives the last slot written, which is `previousSlot` if none fits.
   */
  copy(out: WordWriter, previousSlot: number, endSlot: number, end: number): number {
    const { stream, next, nextSlot } = this
    const runEnd = Math.min(
      endSlot === Infinity ? this.count : stream.indexOf(endSlot),
      this.skipped.at(-1) ?? Infinity,
    )
    const start = stream.starts[next]!
    const stop = stream.firstPast(start + end - out.position - gapBits(previousSlot, nextSlot), next, runEnd)
    if (stop === next) return previousSlot
    writeGap(out, previousSlot, nextSlot)
    out.copy(stream.bits, start, stream.ends[stop - 1]! - start)
    this.moveTo(stop)
    return stream.slots[stop - 1]!
  }

  /** Brings the views up to date. Of the changes of the tick `now`, those from `unsentSlot` on still wait. */
  leave(now: number, unsentSlot: number): void {
    for (const view of this.views.bySlot.values()) {
      if (!view.base || view.audience.isOwner) continue
      const { forOthers, previous, earlier } = view.entity
      const isUnsent = previous !== undefined && forOthers!.tick === now && view.slot >= unsentSlot
      const held = isUnsent ? previous : forOthers!
      if (held !== view.base.snapshot) view.assume(held, (isUnsent ? earlier : previous)!)
      if (isUnsent) view.wait(forOthers!.priority)
    }
  }

  private moveTo(index: number): void {
    for (this.next = index; this.skipped.at(-1) === this.next; this.next++) this.skipped.pop()
  }
}
