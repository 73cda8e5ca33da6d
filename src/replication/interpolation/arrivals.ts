import type { Header } from '../connection/sequencer.js'

/** A packet that is further behind than this is ignored by the client. */
const KEPT_PACKETS = 1024

/** What a playback keeps of a packet with content. */
export interface Packet {
  readonly arrivals: Arrivals
  readonly tick: number
  readonly sequence: number
  readonly settled: number
  readonly isPrompt: boolean
  /** The `completeTick` before it came. */
  readonly completeTick: number
}

/**
 * Tracks which of a connection's packets have arrived. With that, a playback can tell an entity at rest from one whose
 * record was lost.
 */
export class Arrivals {
  /** Every change up to this tick has come. */
  completeTick = -Infinity
  /** The newest packet left records waiting, or some before it are missing. */
  isBehind = false
  private newest: Packet | undefined = undefined
  /** Rings by sequence number. They stay empty on a reliable transport. */
  private readonly sequences: number[] = []
  private readonly ticks: number[] = []

  get isMissingAny(): boolean {
    return this.newest !== undefined && this.lastGapBefore(this.newest) > -Infinity
  }

  add({ tick, sequence, settled }: Header, isPrompt: boolean): Packet {
    const packet = { arrivals: this, tick, sequence, settled, isPrompt, completeTick: this.completeTick }
    if (sequence >= 0) {
      this.sequences[sequence % KEPT_PACKETS] = sequence
      this.ticks[sequence % KEPT_PACKETS] = tick
    }
    const newest = (this.newest = this.newest && this.newest.sequence > sequence ? this.newest : packet)
    this.isBehind = !newest.isPrompt || this.isMissingAny
    // More packets of its own tick may follow.
    if (!this.isBehind) this.completeTick = Math.max(this.completeTick, newest.tick - 1)
    return packet
  }

  /**
   * The latest tick that a missing packet could be from, or `-Infinity` if none is missing. Losses that this packet's
   * sender had already repaired do not count.
   */
  lastGapBefore({ sequence, settled, tick }: Packet): number {
    for (let at = sequence - 1, later: number | undefined = tick; at >= settled; at--) {
      const earlier = this.tickOf(at)
      if (earlier === undefined) return later
      later = earlier
    }
    return -Infinity
  }

  /** Whether every tick between `after` and this packet's could have had a packet that is missing. */
  mayLackAllSince(after: number, { sequence, settled, tick }: Packet): boolean {
    // Going back, each missing packet accounts for one more tick, if it can be from that tick.
    let wanted = tick - 1
    let missing = 0
    for (let at = sequence - 1; at >= settled - 1 && wanted > after; at--) {
      const known = this.tickOf(at)
      if (known === undefined && at >= settled) missing++
      else {
        wanted = Math.min(wanted, Math.max(wanted - missing, (known ?? -Infinity) - 1))
        if (known !== undefined && known < wanted) break
        missing = 0
      }
    }
    return wanted <= after
  }

  private tickOf(sequence: number): number | undefined {
    const at = sequence % KEPT_PACKETS
    return this.sequences[at] === sequence ? this.ticks[at] : undefined
  }
}
