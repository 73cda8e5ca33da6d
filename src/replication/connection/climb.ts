/** A round trip that has not risen for this many ticks is the route's own. */
const LEVEL_TICKS = 64
/** A path that delivers less than this share of what is sent is flooded. */
const FLOOD_SHARE = 1 / 6
const FLOOD_TICKS = 4

/** Tells a growing queue, which raises the round trip again and again, from a longer route, which raises it once. */
export class Climb {
  /** How far the round trip has risen, with each rise counted only in part. */
  private height = 0
  private lastTrip: number | undefined = undefined
  private roseAt = 0
  /** The latest samples that rose almost as fast as time passed. The first may be a longer route, so it starts there. */
  private streak: { start: number; bytes: number; samples: number } | undefined = undefined
  private lastSample: number | undefined = undefined
  private sampledAt = 0

  /** Takes each round's trip, and gives whether a queue is growing. */
  addRound(now: number, trip: number, tolerance: number): boolean {
    const rise = trip - (this.lastTrip ?? trip)
    this.lastTrip = trip
    if (rise > 0) this.roseAt = now
    this.height = this.isLevel(now) ? 0 : Math.max(this.height + Math.min(rise, tolerance / 4), 0)
    return this.height > tolerance
  }

  /**
   * Takes each round trip, with the bytes that it acknowledges. Gives the bytes a tick that the path carries, if that
   * is so far below `sendingRate` that there is no time to wait for rounds.
   */
  addSample(now: number, trip: number, bytes: number, sendingRate: number): number | undefined {
    const { streak, lastSample } = this
    const gap = now - this.sampledAt
    this.lastSample = trip
    this.sampledAt = now
    if (lastSample !== undefined && trip - lastSample < gap * 0.75) return (this.streak = undefined)
    if (!streak) return void (this.streak = { start: now, bytes: 0, samples: 0 })
    streak.bytes += bytes
    const ticks = now - streak.start
    if (++streak.samples < 2 || ticks < FLOOD_TICKS) return undefined
    return streak.bytes / ticks < sendingRate * FLOOD_SHARE ? streak.bytes / ticks : undefined
  }

  isLevel(now: number): boolean {
    return now - this.roseAt >= LEVEL_TICKS
  }

  reset(): void {
    this.height = 0
    this.lastTrip = this.streak = undefined
  }
}
