/** The delay that a late record needed is remembered for one to two periods of this many ticks. */
const PERIOD_TICKS = 100
/** How fast the delay may grow or shrink, in ticks per tick. Motion is that much slower or faster meanwhile. */
const RISE = 0.2
const FALL = 0.05
/** Ticks to spare, since the clock wavers. */
const MARGIN = 0.5

/**
 * The interpolation delay: how far a playback stays behind the packets. It follows the largest delay that was recently
 * needed, within its bounds.
 */
export class Delay {
  ticks: number
  private need = 0
  private earlierNeed = 0
  private periodAge = 0

  constructor(
    private readonly least: number,
    private readonly most: number,
  ) {
    this.ticks = least
  }

  get adapts(): boolean {
    return this.most > this.least
  }

  /** Notes a record that came `lateness` ticks after it was due, and whose motion takes `span` ticks. */
  note(lateness: number, span: number): void {
    // No delay that is allowed would have hidden such a stall.
    if (lateness < this.most) this.need = Math.max(this.need, lateness + span + MARGIN)
  }

  advance(ticks: number): void {
    const wanted = Math.min(Math.max(this.need, this.earlierNeed, this.least), this.most)
    this.ticks = Math.min(Math.max(wanted, this.ticks - FALL * ticks), this.ticks + RISE * ticks)
    if ((this.periodAge += ticks) < PERIOD_TICKS) return
    this.earlierNeed = this.need
    this.need = this.periodAge = 0
  }
}
