/** The share of its error that the clock makes up in a tick. Slow enough to average out jitter. */
const CORRECTION = 0.1
/** That makes it run at most this much fast or slow. */
const MAX_SKEW = 0.25
/** Further off than this many ticks, it jumps. */
const MAX_ERROR = 12
/** An error that this many frames' packets agree on is no jitter, and is made up within `RECOVERY_TICKS`. */
const WITNESSES = 3
const RECOVERY_TICKS = 4
const MIN_LASTING_ERROR = 0.5
/** The weight of a new sample in the mean jitter. */
const JITTER_GAIN = 1 / 16

/** The tick whose packets are due now. It runs by itself, since a still world sends nothing, and is steered by what arrives. */
export class PacketClock {
  /** The newest tick that a packet has come from. */
  newest = -Infinity
  private time = -Infinity
  /** How many times `newest` has risen since the last frame. */
  private news = 0
  private error = 0
  /** The latest measured errors, less the corrections since. */
  private errors: number[] = []
  /** The mean difference between one error and the next. */
  private jitter = 0
  /** How fast a lasting error is being made up, or 0. */
  private recovery = 0

  /** With no frames, as in a hidden tab, the packets drag it along. */
  get now(): number {
    return Math.max(this.time, this.newest - MAX_ERROR)
  }

  get isDragged(): boolean {
    return this.now > this.time
  }

  observe(tick: number): void {
    if (tick <= this.newest) return
    if (this.time === -Infinity) this.time = tick
    this.newest = tick
    this.news++
  }

  /** Nothing that was shown depends on the time after `used`, so the clock can go back to there unseen. */
  advance(ticks: number, used: number): void {
    this.time += ticks
    if (this.news > 0) this.measure(ticks, used)
    const skew = this.recovery || Math.min(Math.abs(this.error) * CORRECTION, MAX_SKEW)
    this.correct(Math.sign(this.error) * Math.min(skew * ticks, Math.abs(this.error)))
    if (this.error === 0) this.recovery = 0
  }

  /** Packets are judged only now, since a long frame reports its time after its packets were handled. */
  private measure(ticks: number, used: number): void {
    const { errors, newest, time } = this
    // The newest came at some time in the frame, and after the others.
    const leastAge = Math.min(ticks, 1)
    const mostAge = Math.max(leastAge, ticks - (this.news - 1))
    const error = (this.error = Math.min(Math.max(time, newest + leastAge), newest + mostAge) - time)
    this.news = 0
    if (Math.abs(error) > MAX_ERROR) {
      this.errors = []
      return this.correct(error)
    }
    // Capped, so that one stall does not pass for jitter.
    const change = Math.min(Math.abs(error - (errors.at(-1) ?? error)), 2 * this.jitter + 1)
    this.jitter += (change - this.jitter) * JITTER_GAIN
    if (errors.push(error) > WITNESSES) errors.shift()
    const agreed = Math.min(...errors.map((each) => each * Math.sign(error)))
    if (errors.length === WITNESSES && agreed > MIN_LASTING_ERROR + 3 * this.jitter) {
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
