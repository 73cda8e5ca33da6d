/** If the round trip has not risen for this many ticks, it is the route's latency and not a queue. */
const LEVEL_TICKS = 64
/** A path that delivers less than this share of what is sent is flooded. */
const FLOOD_SHARE = 1 / 6
const FLOOD_TICKS = 4

/**
 * Watches the round-trip time (RTT) for a growing queue. A queue raises it again and again, and a longer route only
 * once.
 */
export class RttTrend {
  /** The RTT's total rise. Each step is capped, so that one jump cannot pass for a queue. */
  private totalRise = 0
  private lastRtt: number | undefined = undefined
  private roseAt = 0
  /**
   * The current series of samples in which the RTT rose almost as fast as time passed. It counts from the first of
   * them, whose rise may be a change of route.
   */
  private series: { start: number; bytes: number; samples: number } | undefined = undefined
  private lastSample: number | undefined = undefined
  private sampledAt = 0

  /** Adds the RTT of a round of acks. Returns true if a queue is growing. */
  addRound(now: number, rtt: number, tolerance: number): boolean {
    const rise = rtt - (this.lastRtt ?? rtt)
    this.lastRtt = rtt
    if (rise > 0) this.roseAt = now
    this.totalRise = this.isLevel(now) ? 0 : Math.max(this.totalRise + Math.min(rise, tolerance / 4), 0)
    return this.totalRise > tolerance
  }

  /**
   * Adds one RTT sample and the bytes that it acknowledged. If the path is so flooded that waiting for a round would
   * take too long, returns the bytes per tick that it delivers.
   */
  addSample(now: number, rtt: number, bytes: number, sendingRate: number): number | undefined {
    const { series, lastSample } = this
    const gap = now - this.sampledAt
    this.lastSample = rtt
    this.sampledAt = now
    if (lastSample !== undefined && rtt - lastSample < gap * 0.75) return (this.series = undefined)
    if (!series) return void (this.series = { start: now, bytes: 0, samples: 0 })
    series.bytes += bytes
    const ticks = now - series.start
    if (++series.samples < 2 || ticks < FLOOD_TICKS) return undefined
    return series.bytes / ticks < sendingRate * FLOOD_SHARE ? series.bytes / ticks : undefined
  }

  isLevel(now: number): boolean {
    return now - this.roseAt >= LEVEL_TICKS
  }

  reset(): void {
    this.totalRise = 0
    this.lastRtt = this.series = undefined
  }
}
