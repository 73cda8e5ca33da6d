import type { BitReader } from '../../../runtime/bit-reader.js'
import { takeFlag, violation } from '../wire/reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import { RoundTrip } from './round-trip.js'
import type { Header, Parcel, Sequencer } from './sequencer.js'

/** The fewest ticks between two requests for an echo. */
const PROBE_PERIOD = 16

/** For a transport that loses nothing: a packet has arrived once it is handed over. */
export class ReliableSequencer implements Sequencer {
  readonly loss = 0
  readonly packetsLost = 0
  readonly settledTick = 0
  readonly isFull = false
  readonly trailerBytes = 0
  owesAnswer = false
  private readonly roundTrip = new RoundTrip()
  /** The lowest seven bits of the connection's number, above the clear bit that says "no greeting". */
  private readonly tag: number
  private sent = 0
  private received = 0
  private probedAt = -Infinity
  private awaitsEcho = false

  constructor(connection: number) {
    this.tag = (connection % 128) << 1
  }

  get roundTripTicks(): number | undefined {
    return this.roundTrip.ticks
  }

  writeHeader(out: WordWriter, hasContent: boolean, now: number): void {
    out.put(this.tag | (this.sent << 8), 16)
    out.putFlag(this.owesAnswer)
    out.putFlag(hasContent)
    if (hasContent) out.putFlag(this.wantsEcho(now))
  }

  finish(_: WordWriter, parcels: readonly Parcel[] | undefined, now: number): void {
    this.sent = (this.sent + 1) & 255
    this.owesAnswer = false
    if (!parcels) return
    if (this.wantsEcho(now)) {
      this.awaitsEcho = true
      this.probedAt = now
    }
    for (const parcel of parcels) parcel.settle(true)
  }

  readHeader(reader: BitReader): Header | undefined {
    if (reader.take(8) !== this.tag) return undefined
    const sequence = reader.take(8)
    if (sequence !== this.received) {
      violation(reader, `expected packet ${this.received}, got ${sequence}: the transport is not reliable`)
    }
    const isEcho = takeFlag(reader)
    if (isEcho && !this.awaitsEcho) violation(reader, 'an echo was not asked for')
    const hasContent = takeFlag(reader)
    const isProbe = hasContent && takeFlag(reader)
    const accept = (now: number): void => {
      this.received = (sequence + 1) & 255
      this.owesAnswer ||= isProbe
      if (!isEcho) return
      this.awaitsEcho = false
      this.roundTrip.add(now - this.probedAt)
    }
    return { hasContent, accept }
  }

  advance(): void {}

  private wantsEcho(now: number): boolean {
    return !this.awaitsEcho && now - this.probedAt >= PROBE_PERIOD
  }
}
