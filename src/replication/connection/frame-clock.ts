/** A measurement spans at least this many ticks, so that jitter hardly shows. The first few are shorter. */
const SPAN = 32
const FIRST_SPAN = 8
/** The result is the median of this many measurements, so that one stall does not affect it. */
const KEPT = 5
/** A ratio this close to 1 counts as exactly one tick per frame. */
const TOLERANCE = 0.15

/** Works out how many of the server's ticks one of a client's frames takes, since a client has no clock. */
export class FrameClock {
  ticksPerFrame = 1
  private frames = 0
  private startTick: number | undefined = undefined
  private measured: number[] = []

  frame(): void {
    this.frames++
  }

  /** Notes that a packet from a newer tick has arrived. */
  observe(tick: number): void {
    const { measured, frames } = this
    const ticks = tick - (this.startTick ??= ((this.frames = 0), tick))
    if (frames === 0 || ticks < Math.min(FIRST_SPAN << measured.length, SPAN)) return
    this.measured = [...measured.slice(1 - KEPT), ticks / frames]
    const median = [...this.measured].sort((a, b) => a - b)[this.measured.length >> 1]!
    this.ticksPerFrame = Math.abs(median - 1) < TOLERANCE ? 1 : median
    this.startTick = tick
    this.frames = 0
  }

  /** Starts a new measurement, since the next tick may come from another server. */
  restart(): void {
    this.startTick = undefined
  }
}
