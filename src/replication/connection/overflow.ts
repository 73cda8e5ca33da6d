/** The score that proves an overflow. Random loss reaches it about once in 200,000 ticks that lose a packet. */
const THRESHOLD = 20
/** The score that is enough on a path that is already known to have a limit. */
const THRESHOLD_WHEN_LIMITED = 5
/** The score falls by this for a tick that lost more early packets than late ones. */
const COUNTER_EVIDENCE = 3

/**
 * Detects a queue that is too short to show as delay. It overflows with each tick's burst, so the tick's later packets
 * are lost more often than its first. Random loss has no such order.
 */
export class OverflowDetector {
  private score = 0
  private tick = -1
  /** Whether each packet of `tick` arrived. */
  private readonly arrivals: boolean[] = []
  private firstBytes = 0
  private lastBytes = 0
  /** The bytes that have arrived since the score was last 0, and the tick from which they count. */
  private bytes = 0
  private since = 0
  private firstCounted = 0

  /**
   * Called for each packet's outcome, in order. Once the queue is seen to overflow, returns the bytes per tick that the
   * path delivers.
   */
  add(tick: number, bytes: number, hasArrived: boolean, isLimited: boolean): number | undefined {
    if (tick <= this.firstCounted) return undefined
    let deliveredRate: number | undefined
    if (tick !== this.tick) {
      this.endTick()
      if (this.score >= (isLimited ? THRESHOLD_WHEN_LIMITED : THRESHOLD)) {
        deliveredRate = this.bytes / (tick - this.since)
        this.score = 0
      }
      if (this.score === 0) [this.bytes, this.since] = [0, tick]
      this.tick = tick
    }
    if (this.arrivals.push(hasArrived) === 1) this.firstBytes = bytes
    this.lastBytes = bytes
    if (hasArrived) this.bytes += bytes
    return deliveredRate
  }

  /** Ignores the packets up to this tick, which were sent before the rate was cut. */
  ignoreUntil(tick: number): void {
    this.firstCounted = tick
    this.arrivals.length = 0
  }

  private endTick(): void {
    const { arrivals } = this
    // A small packet may still fit in a queue that is full for large ones.
    if (this.lastBytes < this.firstBytes / 2) arrivals.pop()
    let excess = 0
    for (let early = 0, late = arrivals.length - 1; early < late; early++, late--)
      excess += Number(arrivals[early]) - Number(arrivals[late])
    if (excess !== 0) this.score = Math.max(this.score + (excess > 0 ? 1 : -COUNTER_EVIDENCE), 0)
    arrivals.length = 0
  }
}
