import type { BitReader } from '../../../runtime/bit-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'

/** Something that a packet carried, and that wants to know its fate. It is told once. */
export interface Parcel {
  settle(hasArrived: boolean): void
}

/** A header that was read. Nothing changes until it is accepted. */
export interface Header {
  /** Otherwise the packet only acknowledges. */
  readonly hasContent: boolean
  accept(now: number): void
}

/** Numbers one connection's packets, and finds out which arrive. There is one for each transport. */
export interface Sequencer {
  readonly roundTripTicks: number | undefined
  readonly loss: number
  readonly packetsLost: number
  /** The newest tick from which a packet is known to have arrived. */
  readonly settledTick: number
  /** Whether a packet is worth sending even with no content. */
  readonly owesAnswer: boolean
  /** No more packets with content may be in flight. */
  readonly isFull: boolean
  readonly trailerBytes: number
  /** Changes nothing, since the packet may yet be given up. */
  writeHeader(out: WordWriter, hasContent: boolean, now: number): void
  /** Ends the packet and counts it as sent. With no `parcels`, it has no content. */
  finish(out: WordWriter, parcels: readonly Parcel[] | undefined, now: number): void
  /** Gives `undefined` for a packet to ignore. */
  readHeader(reader: BitReader): Header | undefined
  /** Gives up on the packets that are overdue. */
  advance(now: number): void
}
