import { PACKET_WINDOW } from '../wire/limits.js'

/** Bit i of `bits` is set if the packet `newest - i` was accepted. */
export interface Acknowledgement {
  readonly newest: number
  readonly bits: number
}

/** Which of the peer's recent packets were accepted, and which of those it has not been told of. */
export class Receipts {
  private readonly accepted = new Uint8Array(PACKET_WINDOW)
  private newest = -1
  private oldestUntold = Infinity

  get hasNews(): boolean {
    return this.oldestUntold <= this.newest
  }

  /** Neither a repeat, nor too old to tell. */
  isFresh(sequence: number): boolean {
    return sequence > this.newest - PACKET_WINDOW && !this.has(sequence)
  }

  add(sequence: number): void {
    const firstSkipped = Math.max(this.newest + 1, sequence - PACKET_WINDOW)
    for (let skipped = firstSkipped; skipped < sequence; skipped++) this.accepted[skipped % PACKET_WINDOW] = 0
    this.accepted[sequence % PACKET_WINDOW] = 1
    this.newest = Math.max(this.newest, sequence)
    this.oldestUntold = Math.max(Math.min(this.oldestUntold, sequence), this.newest - PACKET_WINDOW + 1)
  }

  /** The oldest news first, so that a burst is acknowledged in full over several packets. */
  next(): Acknowledgement | undefined {
    if (this.newest < 0) return undefined
    const newest = this.newestToTell()
    let bits = 0
    for (let back = 0; back < 32; back++) if (back > newest || this.has(newest - back)) bits |= 1 << back
    return { newest, bits }
  }

  /** Notes that `next` was sent. */
  told(): void {
    let sequence = this.newestToTell() + 1
    while (sequence <= this.newest && !this.has(sequence)) sequence++
    this.oldestUntold = sequence > this.newest ? Infinity : sequence
  }

  private newestToTell(): number {
    return Math.min(this.newest, this.oldestUntold + 31)
  }

  private has(sequence: number): boolean {
    const isInWindow = sequence <= this.newest && sequence > this.newest - PACKET_WINDOW
    return isInWindow && this.accepted[sequence % PACKET_WINDOW] === 1
  }
}
