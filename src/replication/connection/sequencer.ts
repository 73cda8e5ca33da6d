import type { WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'

/** Something that a packet carried, and that wants to know the packet's fate. */
export interface Carried {
  /** Runs once, when the peer has said whether the packet arrived in time. */
  settle(hasArrived: boolean): void
  /** The acknowledgement is overdue and nothing else is on its way, so sending again is quicker than asking. */
  retry(): void
}

/** A header that was read. Nothing changes until it is accepted. */
export interface Header {
  /** Otherwise the packet only acknowledges, or asks for an acknowledgement. */
  readonly hasContent: boolean
  /** The server's tick, in a server's packet. */
  readonly tick: number
  /** On an unreliable transport, for a packet with content: its sequence number. Otherwise −1. */
  readonly sequence: number
  /** The sender had heard the fates of the packets before this one, and had sent again what they lost. */
  readonly settled: number
  /** This end has already reported the packet as missing. */
  readonly isLate: boolean
  accept(now: number): void
}

/** Which end of a connection. */
export type Side = 'server' | 'client'

/** Numbers one connection's packets, and finds out which arrive. There is one for each transport. */
export interface Sequencer {
  readonly connection: number
  readonly roundTripTicks: number | undefined
  readonly loss: number
  readonly packetsLost: number
  /** The fate of every packet from this tick or before is known. */
  readonly settledTick: number
  /** Whether a packet is worth sending even with no content. */
  readonly owesAnswer: boolean
  /** Whether a packet with content is due even if that content is empty, since only such a one can probe. */
  readonly owesContent: boolean
  /** How many bytes of content the path takes now. A packet may overdraw it by one record or item. */
  readonly allowance: number
  readonly trailerBytes: number
  /** Changes nothing, since the packet may yet be given up. The header is to end before the bit `end`. */
  writeHeader(out: WordWriter, hasContent: boolean, now: number, end: number): void
  /** Ends the packet and counts it as sent. With no `carried`, it has no content. */
  finish(out: WordWriter, carried: readonly Carried[] | undefined, now: number): void
  /** Gives `undefined` for a packet to ignore. */
  readHeader(input: WordReader): Header | undefined
  /** Makes a packet due that the peer will answer. */
  heartbeat(): void
  /** Starts a tick, or a client's frame. */
  advance(now: number): void
}
