import type { WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'
import { tagOf } from './greeting.js'
import { RoundTrip } from './round-trip.js'
import type { AckCallback, Header, Sequencer, Side } from './sequencer.js'

/** The fewest ticks between two probes. A probe asks the peer for an echo, which measures the round trip. */
const PROBE_PERIOD = 16
/** The first five bits of every header. They tell garbage from a packet of another connection. */
const MARKER = 0b10110
const MARKER_BITS = 5
const TAG_BITS = 7

/** The tag of the connection that the header at the reader's position belongs to. Throws a `Fault` for garbage. */
export function peekTag(input: WordReader): number {
  const { position } = input
  if (input.take(MARKER_BITS) !== MARKER) input.refuse('this is no packet of a bitloom world')
  const tag = input.take(TAG_BITS)
  input.position = position
  return tag
}

/** The sequencer for a transport that loses nothing: a packet counts as delivered once it is handed to the socket. */
export class ReliableSequencer implements Sequencer {
  readonly loss = 0
  readonly packetsLost = 0
  readonly allowance = Infinity
  readonly trailerBytes = 0
  settledTick = 0
  owesAnswer = false
  owesContent = false
  private readonly roundTrip = new RoundTrip()
  private readonly start: number
  private sent = 0
  private received = 0
  /** The tick of the server's latest packet. */
  private tick = 0
  private owesEcho = false
  private probedAt = -Infinity
  private awaitsEcho = false

  constructor(
    readonly connection: number,
    private readonly side: Side,
  ) {
    this.start = MARKER | (tagOf(connection) << MARKER_BITS)
  }

  get roundTripTicks(): number | undefined {
    return this.roundTrip.ticks
  }

  writeHeader(out: WordWriter, hasContent: boolean, now: number): void {
    out.put(this.start | (this.sent << 12) | (this.owesEcho ? 1 << 20 : 0) | (hasContent ? 1 << 21 : 0), 22)
    if (hasContent) out.putFlag(this.wantsEcho(now))
    if (this.side === 'client') return
    const step = now - this.tick
    out.putFlag(step !== 1)
    if (step !== 1) out.putCount(step)
  }

  finish(_: WordWriter, ackCallbacks: readonly AckCallback[] | undefined, now: number): void {
    this.sent = (this.sent + 1) & 255
    this.owesAnswer = this.owesEcho = false
    if (this.side === 'server') this.tick = now
    if (!ackCallbacks) return
    this.owesContent = false
    if (this.wantsEcho(now)) {
      this.awaitsEcho = true
      this.probedAt = now
    }
    for (const each of ackCallbacks) each.settle(true)
  }

  readHeader(input: WordReader): Header {
    if (peekTag(input) !== tagOf(this.connection))
      input.refuse('the packet belongs to another connection, whose first packet was missed')
    input.skip(MARKER_BITS + TAG_BITS)
    const sequence = input.take(8)
    if (sequence !== this.received) {
      input.refuse(`expected packet ${this.received}, got ${sequence}: the transport is not reliable`)
    }
    const isEcho = input.takeFlag()
    if (isEcho && !this.awaitsEcho) input.refuse('an echo was not asked for')
    const hasContent = input.takeFlag()
    const isProbe = hasContent && input.takeFlag()
    const tick = this.side === 'server' ? this.tick : this.tick + (input.takeFlag() ? input.takeCount() : 1)
    const accept = (now: number): void => {
      this.received = (sequence + 1) & 255
      this.tick = tick
      if (isProbe) this.owesAnswer = this.owesEcho = true
      if (!isEcho) return
      this.awaitsEcho = false
      this.roundTrip.add(now - this.probedAt)
    }
    return { hasContent, tick, sequence: -1, settled: 0, isLate: false, accept }
  }

  heartbeat(): void {
    this.owesContent = true
    // While a probe is open, its echo is the answer.
    if (!this.awaitsEcho) this.probedAt = -Infinity
  }

  advance(now: number): void {
    this.settledTick = now - 1
  }

  private wantsEcho(now: number): boolean {
    return !this.awaitsEcho && now - this.probedAt >= PROBE_PERIOD
  }
}
