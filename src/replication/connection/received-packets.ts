import { runBits, type Acknowledgement } from './acknowledgement.js'
import { PACKET_WINDOW } from './limits.js'

const ABSENT = 0
const IN_TIME = 1
/** It arrived after it had been reported as lost. */
const LATE = 2

/** The reorder wait is how many ticks a missing packet is given to arrive, once a later one has. */
export const MAX_REORDER_WAIT = 8
const FIRST_REORDER_WAIT = 2
/** The reorder wait falls by one tick after this many ticks in which no packet needed all of it. */
const WAIT_DECAY_TICKS = 128

/**
 * Tracks which of the peer's packets have arrived, and builds the acks. The receiver alone decides that a packet is
 * lost, and never takes that back, so both ends agree on which states are baselines. On a path that reorders packets,
 * it waits a little before it decides.
 */
export class ReceivedPackets {
  /** How many packets the peer is known to have sent. */
  private known = 0
  /** Every packet before this one is decided: it arrived, or counts as lost. */
  private decided = 0
  /** The peer has received the decisions on every packet before this one. */
  private confirmed = 0
  private isAckDue = false
  private isNewestUnacked = false
  private reorderWait = FIRST_REORDER_WAIT
  private waitNeededAt: number | undefined = undefined
  private now = 0
  private readonly statuses = new Uint8Array(PACKET_WINDOW)
  /** When each packet that has not arrived was first missed, in quarter ticks, wrapping. */
  private readonly missedAt = new Uint16Array(PACKET_WINDOW)

  get owesAcknowledgement(): boolean {
    return this.isAckDue
  }

  /** True unless the packet is a duplicate, or too old to tell. */
  isFresh(sequence: number): boolean {
    return (
      sequence >= this.known || (sequence > this.known - PACKET_WINDOW && this.statusOf(sequence) === ABSENT)
    )
  }

  isLate(sequence: number): boolean {
    return sequence < this.decided
  }

  /** Whether the first `count` packets are all decided. */
  hasDecided(count: number): boolean {
    return count <= this.decided
  }

  hasArrivedInTime(sequence: number): boolean {
    return this.statusOf(sequence) === IN_TIME
  }

  /** Notes that the peer has sent `count` packets, has acks for the first `confirmed`, and wants one for the rest. */
  expect(count: number, confirmed: number): void {
    this.isNewestUnacked &&= count <= this.known
    for (; this.known < count; this.known++) {
      this.statuses[this.known % PACKET_WINDOW] = ABSENT
      this.missedAt[this.known % PACKET_WINDOW] = this.now * 4
    }
    this.confirmed = Math.max(this.confirmed, confirmed)
    this.isAckDue = true
  }

  add(sequence: number, confirmed: number): void {
    if (sequence < this.known) this.adaptWait(this.waitedFor(sequence))
    this.expect(sequence + 1, confirmed)
    this.isNewestUnacked ||= sequence === this.known - 1
    this.statuses[sequence % PACKET_WINDOW] = this.isLate(sequence) ? LATE : IN_TIME
  }

  advance(now: number): void {
    this.now = now
    if (now - (this.waitNeededAt ??= now) >= WAIT_DECAY_TICKS) {
      this.reorderWait = Math.max(this.reorderWait - 1, 0)
      this.waitNeededAt = now
    }
    this.isAckDue ||= this.decided < this.known && this.isDecidable(this.decided)
  }

  /**
   * Decides the packets whose wait is over, and returns an ack with as many lost ranges as fit in `maxBits`, oldest
   * first. Returns `undefined` if the peer has nothing to learn. With `skipsWait`, every missing packet counts as lost
   * at once.
   */
  acknowledge(maxBits: number, skipsWait: boolean): Acknowledgement | undefined {
    const { known } = this
    if (this.confirmed === known) return undefined
    while (this.decided < known && (skipsWait || this.isDecidable(this.decided))) this.decided++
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
        return { end: first, known, isTimed: this.isNewestUnacked, missing }
      missing.push(first, after)
    }
    return { end, known, isTimed: this.isNewestUnacked, missing }
  }

  /** Whether an ack leaves out decided packets for lack of room. */
  isCut(acknowledgement: Acknowledgement | undefined): boolean {
    return acknowledgement !== undefined && acknowledgement.end < this.decided
  }

  markAckSent(): void {
    this.isAckDue = this.isNewestUnacked = false
  }

  private isDecidable(sequence: number): boolean {
    return this.statusOf(sequence) !== ABSENT || this.waitedFor(sequence) >= this.reorderWait
  }

  private waitedFor(sequence: number): number {
    return ((this.now * 4 - this.missedAt[sequence % PACKET_WINDOW]!) & 0xffff) / 4
  }

  private adaptWait(waited: number): void {
    if (waited === 0 || waited < this.reorderWait - 1) return
    this.reorderWait = Math.min(Math.max(this.reorderWait, Math.ceil(waited)), MAX_REORDER_WAIT)
    this.waitNeededAt = this.now
  }

  private statusOf(sequence: number): number {
    return this.statuses[sequence % PACKET_WINDOW]!
  }
}
