import { runBits, type Acknowledgement } from './acknowledgement.js'
import { PACKET_WINDOW } from './limits.js'

const ABSENT = 0
const IN_TIME = 1
/** It came after it had been reported missing. */
const LATE = 2

/** The most ticks to wait for a packet that others have overtaken. */
export const MAX_PATIENCE = 8
const FIRST_PATIENCE = 2
/** Patience falls by a tick after this many without a packet that needed it all. */
const PATIENCE_SPAN = 128

/**
 * Which of the peer's packets have arrived. The receiver decides each one's fate: once it has reported a packet as
 * missing, that stands, so both ends agree on which states are baselines. On a path that reorders, it waits a little
 * before it does.
 */
export class ReceivedPackets {
  /** How many packets the peer is known to have sent. */
  private known = 0
  /** Every packet before this one has had its fate reported, or is about to. */
  private decided = 0
  /** The peer knows the fate of every packet before this one. */
  private confirmed = 0
  private hasNews = false
  private isNewestUntold = false
  private patience = FIRST_PATIENCE
  private patienceNeededAt: number | undefined = undefined
  private now = 0
  private readonly fates = new Uint8Array(PACKET_WINDOW)
  /** When each packet that has not arrived was first missed, in quarter ticks, wrapping. */
  private readonly missedAt = new Uint16Array(PACKET_WINDOW)

  get owesAcknowledgement(): boolean {
    return this.hasNews
  }

  /** Neither a repeat, nor too old to tell. */
  isFresh(sequence: number): boolean {
    return (
      sequence >= this.known || (sequence > this.known - PACKET_WINDOW && this.fateOf(sequence) === ABSENT)
    )
  }

  isLate(sequence: number): boolean {
    return sequence < this.decided
  }

  /** Whether the peer could have been told the fates of so many packets. */
  hasDecided(count: number): boolean {
    return count <= this.decided
  }

  hasArrivedInTime(sequence: number): boolean {
    return this.fateOf(sequence) === IN_TIME
  }

  /** The peer has sent `count` packets, knows the fates of `confirmed`, and wants to hear of the others. */
  expect(count: number, confirmed: number): void {
    this.isNewestUntold &&= count <= this.known
    for (; this.known < count; this.known++) {
      this.fates[this.known % PACKET_WINDOW] = ABSENT
      this.missedAt[this.known % PACKET_WINDOW] = this.now * 4
    }
    this.confirmed = Math.max(this.confirmed, confirmed)
    this.hasNews = true
  }

  add(sequence: number, confirmed: number): void {
    if (sequence < this.known) this.learnPatience(this.waitedFor(sequence))
    this.expect(sequence + 1, confirmed)
    this.isNewestUntold ||= sequence === this.known - 1
    this.fates[sequence % PACKET_WINDOW] = this.isLate(sequence) ? LATE : IN_TIME
  }

  advance(now: number): void {
    this.now = now
    if (now - (this.patienceNeededAt ??= now) >= PATIENCE_SPAN) {
      this.patience = Math.max(this.patience - 1, 0)
      this.patienceNeededAt = now
    }
    this.hasNews ||= this.decided < this.known && this.isGivenUp(this.decided)
  }

  /**
   * Decides the fates that are due, and gives as many as fit in `maxBits` of runs, oldest first. Gives `undefined`
   * if the peer knows them all. With `isHasty`, no packet is waited for.
   */
  acknowledge(maxBits: number, isHasty: boolean): Acknowledgement | undefined {
    const { known } = this
    if (this.confirmed === known) return undefined
    while (this.decided < known && (isHasty || this.isGivenUp(this.decided))) this.decided++
    const missing: number[] = []
    let end = this.confirmed
    for (let bits = 0; end < this.decided;) {
      const first = end
      while (end < this.decided && !this.hasArrivedInTime(end)) end++
      const after = end
      while (end < this.decided && this.hasArrivedInTime(end)) end++
      if (after === first) continue
      bits += runBits(end - after, after - first)
      if (bits > maxBits && missing.length > 0)
        return { end: first, known, isTimed: this.isNewestUntold, missing }
      missing.push(first, after)
    }
    return { end, known, isTimed: this.isNewestUntold, missing }
  }

  /** Whether an acknowledgement leaves out fates for lack of room. */
  isCut(acknowledgement: Acknowledgement | undefined): boolean {
    return acknowledgement !== undefined && acknowledgement.end < this.decided
  }

  /** Notes that an acknowledgement was sent. */
  told(): void {
    this.hasNews = this.isNewestUntold = false
  }

  private isGivenUp(sequence: number): boolean {
    return this.fateOf(sequence) !== ABSENT || this.waitedFor(sequence) >= this.patience
  }

  private waitedFor(sequence: number): number {
    return ((this.now * 4 - this.missedAt[sequence % PACKET_WINDOW]!) & 0xffff) / 4
  }

  private learnPatience(waited: number): void {
    if (waited === 0 || waited < this.patience - 1) return
    this.patience = Math.min(Math.max(this.patience, Math.ceil(waited)), MAX_PATIENCE)
    this.patienceNeededAt = this.now
  }

  private fateOf(sequence: number): number {
    return this.fates[sequence % PACKET_WINDOW]!
  }
}
