import { PACKET_WINDOW } from '../wire/limits.js'
import type { Acknowledgement } from './receipts.js'
import { RoundTrip } from './round-trip.js'
import type { Parcel } from './sequencer.js'

const MAX_IN_FLIGHT = PACKET_WINDOW / 2
/** The loss is measured over this many packets. */
const LOSS_SPAN = 256

interface SentPacket {
  readonly tick: number
  /** Let go once its fate is decided, so that a silent peer holds on to little. */
  parcels: readonly Parcel[] | undefined
  isAcknowledged: boolean
}

/** The packets that were sent, until each is acknowledged or given up. */
export class Flight {
  readonly roundTrip = new RoundTrip()
  nextSequence = 0
  settledTick = 0
  packetsLost = 0
  private readonly recent: SentPacket[] = []
  /** The fate of every packet before this one is decided. */
  private undecided = 0

  get isFull(): boolean {
    return this.nextSequence - this.undecided >= MAX_IN_FLIGHT
  }

  get loss(): number {
    const count = Math.min(this.undecided, LOSS_SPAN)
    let lost = 0
    for (let back = 1; back <= count; back++) if (!this.at(this.undecided - back).isAcknowledged) lost++
    return count === 0 ? 0 : lost / count
  }

  add(parcels: readonly Parcel[], tick: number): void {
    this.recent[this.nextSequence++ % PACKET_WINDOW] = { tick, parcels, isAcknowledged: false }
  }

  acknowledge({ newest, bits }: Acknowledgement, now: number): void {
    const oldest = Math.max(this.nextSequence - PACKET_WINDOW, 0)
    // A packet that is forgotten took at least as long as the oldest that is not.
    const timed = this.at(Math.max(newest, oldest))
    if ((bits & 1) === 1 && !timed.isAcknowledged) {
      // An answer held up by an outage says little about the path, so the estimate can only grow by steps.
      this.roundTrip.add(Math.min(now - timed.tick, 4 * this.roundTrip.timeout))
    }
    for (let sequence = Math.max(newest - 31, oldest); sequence <= newest; sequence++) {
      const packet = this.at(sequence)
      if (packet.isAcknowledged || ((bits >>> (newest - sequence)) & 1) === 0) continue
      packet.isAcknowledged = true
      this.settledTick = Math.max(this.settledTick, packet.tick)
      if (packet.parcels) settle(packet, true)
      else this.packetsLost--
    }
  }

  /** A packet is lost once it is clearly overtaken, or, since the last has no successor, once it is overdue. */
  advance(now: number): void {
    const { timeout, spread } = this.roundTrip
    const lostBefore = Math.max(now - timeout, this.settledTick - 2 * spread)
    for (; this.undecided < this.nextSequence; this.undecided++) {
      const packet = this.at(this.undecided)
      if (packet.isAcknowledged) continue
      if (packet.tick >= lostBefore) return
      this.packetsLost++
      settle(packet, false)
    }
  }

  private at(sequence: number): SentPacket {
    return this.recent[sequence % PACKET_WINDOW]!
  }
}

function settle(packet: SentPacket, hasArrived: boolean): void {
  for (const parcel of packet.parcels!) parcel.settle(hasArrived)
  packet.parcels = undefined
}
