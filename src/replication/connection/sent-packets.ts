import type { Acknowledgement } from './acknowledgement.js'
import { Congestion } from './congestion.js'
import { MAX_IN_FLIGHT } from './limits.js'
import { Queue } from './queue.js'
import { MAX_REORDER_WAIT } from './received-packets.js'
import { RoundTrip } from './round-trip.js'
import type { AckCallback } from './sequencer.js'

/** The loss is measured over this many packets. */
const LOSS_SPAN = 256
/** With no more packets than this overdue, their content is sent again at once. With more, a probe asks first. */
const MAX_RETRIED = 4
/** The ticks between probes double up to this, which bounds how long the end of an outage goes unnoticed. */
const MAX_PROBE_PERIOD = 16
/** After this many unanswered probes, their period triples: a stalled path queues every one of them. */
const LONG_SILENCE_PROBES = 48

interface SentPacket {
  readonly tick: number
  readonly bytes: number
  readonly checksum: number
  readonly ackCallbacks: readonly AckCallback[]
}

/**
 * Tracks the packets in flight until an ack says that each arrived or was lost, and sends probes when acks are overdue.
 */
export class SentPackets {
  readonly roundTrip = new RoundTrip()
  readonly congestion = new Congestion()
  /** How many packets have been reported as arrived or lost. It is also the sequence number of the oldest in flight. */
  settled = 0
  settledTick = 0
  /** A probe is due: a packet with no content, which asks the peer for an ack. */
  owesProbe = false
  private readonly inFlight = new Queue<SentPacket>()
  /** How many packets the peer's acks cover, whether they arrived or not. Later ones may be queued on the path. */
  private acked = 0
  private unackedBytes = 0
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
    this.unackedBytes += packet.bytes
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
    forEachOutcome(acknowledgement, 0, (sequence, hasArrived) => {
      if (hasArrived) digest = (digest + this.inFlight.at(sequence)!.checksum) | 0
    })
    return digest
  }

  acknowledge(acknowledgement: Acknowledgement, now: number): void {
    const { known, isTimed } = acknowledgement
    if (known > this.acked) {
      const sample = isTimed ? now - this.packet(known - 1).tick : undefined
      let bytes = 0
      for (; this.acked < known; this.acked++) bytes += this.packet(this.acked).bytes
      this.unackedBytes -= bytes
      // An answer held up by an outage says little about the path, so the estimate can only grow by steps.
      if (sample !== undefined) this.roundTrip.add(Math.min(sample, 4 * this.roundTrip.timeout))
      this.congestion.addAck(now, bytes, sample)
      this.probes = 0
    }
    forEachOutcome(acknowledgement, this.settled, (sequence, hasArrived) => {
      const { tick, bytes, ackCallbacks } = this.inFlight.shift()
      this.settled++
      this.probes = 0
      this.wasMissing[sequence % LOSS_SPAN] = hasArrived ? 0 : 1
      if (!hasArrived) this.missingCount++
      this.congestion.settle(tick, bytes, hasArrived)
      for (const each of ackCallbacks) each.settle(hasArrived)
    })
  }

  advance(now: number): void {
    const { inFlight } = this
    this.now = now
    this.settledTick = (inFlight.at(0)?.tick ?? now) - 1
    const oldestUnacked = inFlight.at(this.acked - this.settled)
    this.congestion.advance(now, this.unackedBytes, now - (oldestUnacked?.tick ?? now))
    this.owesProbe = inFlight.length > 0 && now - this.askedAt >= this.probePeriod
    if (!this.owesProbe) return
    this.probes++
    if (inFlight.length > MAX_RETRIED) return
    for (let at = 0; at < inFlight.length; at++)
      for (const each of inFlight.at(at)!.ackCallbacks) each.retry()
  }

  private get probePeriod(): number {
    const { timeout } = this.roundTrip
    if (this.probes > LONG_SILENCE_PROBES) return 3 * MAX_PROBE_PERIOD
    const backedOff = Math.min(2 ** (this.probes / 2), MAX_PROBE_PERIOD)
    // A stalled sender probes at once, since the peer's world is frozen until an ack gets through.
    if (this.congestion.isStalled) return backedOff
    if (this.probes > 0) return Math.max(Math.min(timeout, MAX_PROBE_PERIOD), backedOff)
    // If the acks cover every packet, the peer is only waiting for a reordered one, and will report it without a probe.
    return this.acked === this.nextSequence ? timeout + MAX_REORDER_WAIT : timeout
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

function forEachOutcome(
  { end, missing }: Acknowledgement,
  first: number,
  visit: (sequence: number, hasArrived: boolean) => void,
): void {
  for (let sequence = first, run = 0; sequence < end; sequence++) {
    while (run < missing.length && missing[run + 1]! <= sequence) run += 2
    visit(sequence, run === missing.length || sequence < missing[run]!)
  }
}
