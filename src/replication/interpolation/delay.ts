/** A need is remembered for one to two spells of this many ticks. */
const SPELL_TICKS = 100
/** The ticks of delay that are gained or shed in a tick, which is how much slow or fast the motion then is. */
const RISE = 0.2
const FALL = 0.05
/** Ticks to spare, since the clock wavers. */
const MARGIN = 0.5

/** How far a playback stays behind the packets: the most that was lately needed, within bounds. */
export class Delay {
  ticks: number
  private need = 0
  private earlierNeed = 0
  private spell = 0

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
    if ((this.spell += ticks) < SPELL_TICKS) return
    this.earlierNeed = this.need
    this.need = this.spell = 0
  }
}
