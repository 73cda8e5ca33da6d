/** The share of its error that the clock makes up in a tick. Slow enough to average out jitter. */
const CORRECTION = 0.1
/** The clock runs at most this much fast or slow. */
const MAX_SKEW = 0.25
/** Further off than this many ticks, and the delay, it jumps: the tab was hidden, or the server stalled. */
const MAX_ERROR = 12

/** The tick to show. It runs by itself, since a still world sends nothing, and is steered by what arrives. */
export class PlaybackClock {
  time = -Infinity
  private error = 0
  private newest = NaN

  constructor(private readonly delay: number) {}

  observe(tick: number): void {
    if (tick === this.newest) return
    this.newest = tick
    this.error = tick - this.delay - this.time
    if (Math.abs(this.error) <= MAX_ERROR + this.delay) return
    this.time = tick - this.delay
    this.error = 0
  }

  advance(ticks: number): void {
    const skew = Math.min(Math.max(this.error * CORRECTION, -MAX_SKEW), MAX_SKEW)
    const correction = Math.sign(skew) * Math.min(Math.abs(skew * ticks), Math.abs(this.error))
    this.time += ticks + correction
    this.error -= correction
  }
}
