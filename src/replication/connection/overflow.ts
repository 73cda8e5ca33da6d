/** Random loss reaches this score by chance about once in 200,000 ticks that lose a packet. */
const PROOF = 20
/** Less is needed on a path that is already known to have a limit. */
const REMINDER = 5
/** What a tick that lost more early packets than late ones takes from the score. */
const COUNTER_EVIDENCE = 3

/**
 * Detects a queue that is too short to show as delay. It overflows with each tick's burst, so the tick's later packets
 * are lost more often than its first. Random loss has no such order.
 */
export class OverflowDetector {
  private score = 0
  private tick = -1
  /** Whether each packet of `tick` arrived. */
  private readonly fates: boolean[] = []
  private firstBytes = 0
  private lastBytes = 0
  /** The bytes that have arrived since the score was last 0, and the tick from which they count. */
  private bytes = 0
  private since = 0
  private firstCounted = 0

  /** Takes each packet's fate, in order. Gives the bytes a tick that the path carries, once it is seen to overflow. */
  add(tick: number, bytes: number, hasArrived: boolean, isLimited: boolean): number | undefined {
    if (tick <= this.firstCounted) return undefined
    let carried: number | undefined
    if (tick !== this.tick) {
      this.endTick()
      if (this.score >= (isLimited ? REMINDER : PROOF)) {
        carried = this.bytes / (tick - this.since)
        this.score = 0
      }
      if (this.score === 0) [this.bytes, this.since] = [0, tick]
      this.tick = tick
    }
    if (this.fates.push(hasArrived) === 1) this.firstBytes = bytes
    this.lastBytes = bytes
    if (hasArrived) this.bytes += bytes
    return carried
  }

  /** Packets up to this tick were sent at a rate that has since been cut. */
  ignoreUntil(tick: number): void {
    this.firstCounted = tick
    this.fates.length = 0
  }

  private endTick(): void {
    const { fates } = this
    // A small packet may still fit in a queue that is full for large ones.
    if (this.lastBytes < this.firstBytes / 2) fates.pop()
    let excess = 0
    for (let early = 0, late = fates.length - 1; early < late; early++, late--)
      excess += Number(fates[early]) - Number(fates[late])
    if (excess !== 0) this.score = Math.max(this.score + (excess > 0 ? 1 : -COUNTER_EVIDENCE), 0)
    fates.length = 0
  }
}
