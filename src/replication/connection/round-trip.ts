/** The timeout before the first sample: a quarter of a second at 60 ticks a second. */
const FIRST_TIMEOUT = 16

/** A smoothed round trip and its spread, in ticks, weighted as TCP weighs them. */
export class RoundTrip {
  ticks: number | undefined = undefined
  spread = 0

  /** How long to wait for an acknowledgement. */
  get timeout(): number {
    return this.ticks === undefined ? FIRST_TIMEOUT : this.ticks + 4 * this.spread + 2
  }

  add(sample: number): void {
    if (this.ticks === undefined) {
      this.ticks = sample
      this.spread = sample / 4
    } else {
      this.spread += (Math.abs(sample - this.ticks) - this.spread) / 4
      this.ticks += (sample - this.ticks) / 8
    }
  }
}
