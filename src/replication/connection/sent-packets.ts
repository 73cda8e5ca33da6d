import type { Acknowledgement } from './acknowledgement.js'
import { Congestion } from './congestion.js'
import { MAX_IN_FLIGHT } from './limits.js'
import { Queue } from './queue.js'
import { MAX_PATIENCE } from './received-packets.js'
import { RoundTrip } from './round-trip.js'
import type { Carried } from './sequencer.js'

/** The loss is measured over this many packets. */
const LOSS_SPAN = 256
/** With no more packets than this overdue, their content is sent again at once. With more, a probe asks first. */
const MAX_RETRIED = 4
/** The ticks between probes double up to this, which bounds how long the end of an outage goes unnoticed. */
const MAX_PROBE_PERIOD = 16
/** After so many probes they come three times as seldom, since a path that holds packets keeps them all. */
const LONG_SILENCE_PROBES = 48

interface SentPacket {
  readonly tick: number
  readonly bytes: number
  readonly checksum: number
  readonly carried: readonly Carried[]
}

/** The packets in flight, until the peer has said what became of each. */
export class SentPackets {
  readonly roundTrip = new RoundTrip()
  readonly congestion = new Congestion()
  /** How many packets have had their fate reported. It is also the sequence number of the oldest in flight. */
  settled = 0
  settledTick = 0
  /** It is time to ask the peer what became of the packets in flight. */
  owesProbe = false
  private readonly inFlight = new Queue<SentPacket>()
  /** How many packets the peer knows of, whether they arrived or not. Later ones may be queued on the path. */
  private heard = 0
  private unheardBytes = 0
  private missingCount = 0
  private readonly wasMissing = new Uint8Array(LOSS_SPAN)
  private now = 0
  /** When a packet or a probe was last sent. */
  private askedAt = 0
  private probes = 0

  get nextSequence(): number {
    return this.settled + this.inFlight.length
  }

  get allowance(): number {
    return this.inFlight.length < MAX_IN_FLIGHT ? this.congestion.allowance : 0
  }

  get packetsLost(): number {
    return this.missingCount + this.overdueCount
  }

  get loss(): number {
    const overdue = Math.min(this.overdueCount, LOSS_SPAN)
    const count = Math.min(this.settled, LOSS_SPAN - overdue)
    let lost = overdue
    for (let back = 1; back <= count; back++) lost += this.wasMissing[(this.settled - back) % LOSS_SPAN]!
    return lost === 0 ? 0 : lost / (count + overdue)
  }

  add(packet: SentPacket): void {
    this.inFlight.push(packet)
    this.unheardBytes += packet.bytes
    this.congestion.spend(packet.bytes)
    this.askedAt = packet.tick
    this.owesProbe = false
  }

  probed(): void {
    this.askedAt = this.now
    this.owesProbe = false
  }

  /** The sum of the checksums of the packets that an acknowledgement says arrived. None may have settled yet. */
  digestOf(acknowledgement: Acknowledgement): number {
    let digest = 0
    forEachFate(acknowledgement, 0, (sequence, hasArrived) => {
      if (hasArrived) digest = (digest + this.inFlight.at(sequence)!.checksum) | 0
    })
    return digest
  }

  acknowledge(acknowledgement: Acknowledgement, now: number): void {
    const { known, isTimed } = acknowledgement
    if (known > this.heard) {
      const sample = isTimed ? now - this.packet(known - 1).tick : undefined
      let bytes = 0
      for (; this.heard < known; this.heard++) bytes += this.packet(this.heard).bytes
      this.unheardBytes -= bytes
      // An answer held up by an outage says little about the path, so the estimate can only grow by steps.
      if (sample !== undefined) this.roundTrip.add(Math.min(sample, 4 * this.roundTrip.timeout))
      this.congestion.hear(now, bytes, sample)
      this.probes = 0
    }
    forEachFate(acknowledgement, this.settled, (sequence, hasArrived) => {
      const { tick, bytes, carried } = this.inFlight.shift()
      this.settled++
      this.probes = 0
      this.wasMissing[sequence % LOSS_SPAN] = hasArrived ? 0 : 1
      if (!hasArrived) this.missingCount++
      this.congestion.settle(tick, bytes, hasArrived)
      for (const each of carried) each.settle(hasArrived)
    })
  }

  advance(now: number): void {
    const { inFlight } = this
    this.now = now
    this.settledTick = (inFlight.at(0)?.tick ?? now) - 1
    const oldestUnheard = inFlight.at(this.heard - this.settled)
    this.congestion.advance(now, this.unheardBytes, now - (oldestUnheard?.tick ?? now))
    this.owesProbe = inFlight.length > 0 && now - this.askedAt >= this.probePeriod
    if (!this.owesProbe) return
    this.probes++
    if (inFlight.length > MAX_RETRIED) return
    for (let at = 0; at < inFlight.length; at++) for (const each of inFlight.at(at)!.carried) each.retry()
  }

  private get probePeriod(): number {
    const { timeout } = this.roundTrip
    if (this.probes > LONG_SILENCE_PROBES) return 3 * MAX_PROBE_PERIOD
    const backedOff = Math.min(2 ** (this.probes / 2), MAX_PROBE_PERIOD)
    // A sender that has stopped for the silence asks at once, since its peer's world stands still meanwhile.
    if (this.congestion.isStalled) return backedOff
    if (this.probes > 0) return Math.max(Math.min(timeout, MAX_PROBE_PERIOD), backedOff)
    // A peer that has heard of every packet is waiting for a straggler, and will report it unasked.
    return this.heard === this.nextSequence ? timeout + MAX_PATIENCE : timeout
  }

  private get overdueCount(): number {
    const dueBefore = this.now - this.roundTrip.timeout
    let count = 0
    while ((this.inFlight.at(count)?.tick ?? Infinity) < dueBefore) count++
    return count
  }

  private packet(sequence: number): SentPacket {
    return this.inFlight.at(sequence - this.settled)!
  }
}

function forEachFate(
  { end, missing }: Acknowledgement,
  first: number,
  visit: (sequence: number, hasArrived: boolean) => void,
): void {
  for (let sequence = first, run = 0; sequence < end; sequence++) {
    while (run < missing.length && missing[run + 1]! <= sequence) run += 2
    visit(sequence, run === missing.length || sequence < missing[run]!)
  }
}
