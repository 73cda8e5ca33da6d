/** The share of its error that the clock makes up in a tick. Slow enough to average out jitter. */
const CORRECTION = 0.1
/** Corrections make the clock run at most this much fast or slow. */
const MAX_SKEW = 0.25
/** Further off than this many ticks, it jumps. */
const MAX_ERROR = 12
/** An error that lasts for this many frames is not jitter, and is corrected within `RECOVERY_TICKS`. */
const CONFIRMING_FRAMES = 3
const RECOVERY_TICKS = 4
const MIN_LASTING_ERROR = 0.5
/** The weight of a new sample in the mean jitter. */
const JITTER_GAIN = 1 / 16

/**
 * An estimate of the server tick whose packets should be arriving now. It advances with the frames, since a world at
 * rest sends nothing, and arriving packets correct it.
 */
export class PacketClock {
  /** The newest tick that a packet has come from. */
  newest = -Infinity
  private time = -Infinity
  /** How many times `newest` has risen since the last frame. */
  private newTicks = 0
  private error = 0
  /** The latest measured errors, less the corrections since. */
  private errors: number[] = []
  /** The mean difference between one error and the next. */
  private jitter = 0
  /** How fast a lasting error is being made up, or 0. */
  private recovery = 0

  /** If there are no frames, as in a hidden tab, it still stays within `MAX_ERROR` of the packets. */
  get now(): number {
    return Math.max(this.time, this.newest - MAX_ERROR)
  }

  get isPulledByPackets(): boolean {
    return this.now > this.time
  }

  observe(tick: number): void {
    if (tick <= this.newest) return
    if (this.time === -Infinity) this.time = tick
    this.newest = tick
    this.newTicks++
  }

  /**
   * Advances by one frame. `used` is the latest time that has affected the screen, so the clock can jump back that far
   * unnoticed.
   */
  advance(ticks: number, used: number): void {
    this.time += ticks
    if (this.newTicks > 0) this.measure(ticks, used)
    const skew = this.recovery || Math.min(Math.abs(this.error) * CORRECTION, MAX_SKEW)
    this.correct(Math.sign(this.error) * Math.min(skew * ticks, Math.abs(this.error)))
    if (this.error === 0) this.recovery = 0
  }

  /**
   * Compares the clock with the frame's packets. This waits for the frame's end, because only then is its length known.
   */
  private measure(ticks: number, used: number): void {
    const { errors, newest, time } = this
    // The newest came at some time in the frame, and after the others.
    const leastAge = Math.min(ticks, 1)
    const mostAge = Math.max(leastAge, ticks - (this.newTicks - 1))
    const error = (this.error = Math.min(Math.max(time, newest + leastAge), newest + mostAge) - time)
    this.newTicks = 0
    if (Math.abs(error) > MAX_ERROR) {
      this.errors = []
      return this.correct(error)
    }
    // Capped, so that one stall does not pass for jitter.
    const change = Math.min(Math.abs(error - (errors.at(-1) ?? error)), 2 * this.jitter + 1)
    this.jitter += (change - this.jitter) * JITTER_GAIN
    if (errors.push(error) > CONFIRMING_FRAMES) errors.shift()
    const agreed = Math.min(...errors.map((each) => each * Math.sign(error)))
    if (errors.length === CONFIRMING_FRAMES && agreed > MIN_LASTING_ERROR + 3 * this.jitter) {
      if (error < 0) this.correct(Math.max(-agreed, Math.min(used + ticks - time, 0)))
      this.recovery = Math.max(this.recovery, Math.abs(this.error) / RECOVERY_TICKS, MAX_SKEW)
    } else if (agreed <= 0) this.recovery = 0
  }

  private correct(ticks: number): void {
    this.time += ticks
    this.error -= ticks
    for (let at = 0; at < this.errors.length; at++) this.errors[at]! -= ticks
  }
}
