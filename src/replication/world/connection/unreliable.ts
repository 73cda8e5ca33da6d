import { readVarint } from '../../../bits/varint.js'
import { crc32 } from '../../../combinators/crc32.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { takeFlag, violation } from '../wire/reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import { Flight } from './flight.js'
import { Receipts, type Acknowledgement } from './receipts.js'
import type { Header, Parcel, Sequencer } from './sequencer.js'

const CHECK_BYTES = 4

/** For a transport that loses, repeats and reorders. Packets that only acknowledge have no number. */
export class UnreliableSequencer implements Sequencer {
  readonly trailerBytes = CHECK_BYTES
  private readonly flight = new Flight()
  private readonly receipts = new Receipts()

  /** The checksum starts from the connection's number, so it turns away another connection's packets too. */
  constructor(private readonly connection: number) {}

  get roundTripTicks(): number | undefined {
    return this.flight.roundTrip.ticks
  }

  get loss(): number {
    return this.flight.loss
  }

  get packetsLost(): number {
    return this.flight.packetsLost
  }

  get settledTick(): number {
    return this.flight.settledTick
  }

  get owesAnswer(): boolean {
    return this.receipts.hasNews
  }

  get isFull(): boolean {
    return this.flight.isFull
  }

  writeHeader(out: WordWriter, hasContent: boolean): void {
    const acknowledgement = this.receipts.next()
    out.putFlag(false)
    out.putFlag(acknowledgement !== undefined)
    if (acknowledgement) {
      out.putCount(acknowledgement.newest)
      out.putFlag(acknowledgement.bits !== -1)
      if (acknowledgement.bits !== -1) out.put(acknowledgement.bits, 32)
    }
    out.putFlag(hasContent)
    if (hasContent) out.putCount(this.flight.nextSequence)
  }

  finish(out: WordWriter, parcels: readonly Parcel[] | undefined, now: number): void {
    out.align()
    out.put(crc32(out.written(), this.connection >>> 0) | 0, CHECK_BYTES * 8)
    this.receipts.told()
    if (parcels) this.flight.add(parcels, now)
  }

  readHeader(reader: BitReader): Header | undefined {
    if (!this.unseal(reader)) return undefined
    if (takeFlag(reader)) violation(reader, 'a second greeting follows the first')
    const acknowledgement = takeFlag(reader) ? this.readAcknowledgement(reader) : undefined
    const sequence = takeFlag(reader) ? readVarint(reader, false) : undefined
    if (sequence !== undefined && !this.receipts.isFresh(sequence)) return undefined
    const accept = (now: number): void => {
      if (sequence !== undefined) this.receipts.add(sequence)
      if (acknowledgement) this.flight.acknowledge(acknowledgement, now)
    }
    return { hasContent: sequence !== undefined, accept }
  }

  advance(now: number): void {
    this.flight.advance(now)
  }

  /** Tests the checksum, and ends the input before it. */
  private unseal(reader: BitReader): boolean {
    const { bytes, position } = reader
    const length = bytes.length - CHECK_BYTES
    if (length * 8 <= position) return false
    reader.position = length * 8
    const check = reader.take(CHECK_BYTES * 8)
    reader.position = position
    reader.end = length * 8
    return check === crc32(bytes.subarray(0, length), this.connection >>> 0)
  }

  private readAcknowledgement(reader: BitReader): Acknowledgement {
    const newest = readVarint(reader, false)
    if (newest >= this.flight.nextSequence)
      violation(reader, `packet ${newest} is acknowledged, but was not sent`)
    return { newest, bits: takeFlag(reader) ? reader.take(32) | 0 : -1 }
  }
}
