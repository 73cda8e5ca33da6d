import type { WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'

/** Registered by each part of a packet that needs to know whether the packet arrived. */
export interface AckCallback {
  /** Runs once, when the peer has said whether the packet arrived in time. */
  settle(hasArrived: boolean): void
  /** Called when the ack is overdue and little else is in flight, so that resending is quicker than probing. */
  retry(): void
}

/** A header that was read. Nothing changes until it is accepted. */
export interface Header {
  /** False for a packet that only holds an ack, or asks for one. */
  readonly hasContent: boolean
  /** The server's tick, in a server's packet. */
  readonly tick: number
  /** On an unreliable transport, for a packet with content: its sequence number. Otherwise −1. */
  readonly sequence: number
  /** The sender had acks for all packets before this sequence number, and had resent what was lost of them. */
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
  /** Every packet from this tick or before is known to have arrived or been lost. */
  readonly settledTick: number
  /** Whether a packet is worth sending even with no content. */
  readonly owesAnswer: boolean
  /**
   * Whether a content packet is due even if it would be empty. On a reliable transport, only those can carry a probe.
   */
  readonly owesContent: boolean
  /** How many bytes congestion control allows now. A packet may exceed it by one record or item. */
  readonly allowance: number
  readonly trailerBytes: number
  /** Changes no state, since the packet may still be abandoned. The header must end before the bit `end`. */
  writeHeader(out: WordWriter, hasContent: boolean, now: number, end: number): void
  /** Ends the packet and counts it as sent. `ackCallbacks` is `undefined` for a packet with no content. */
  finish(out: WordWriter, ackCallbacks: readonly AckCallback[] | undefined, now: number): void
  /** Gives `undefined` for a packet to ignore. */
  readHeader(input: WordReader): Header | undefined
  /** Makes a packet due that the peer will answer. */
  heartbeat(): void
  /** Starts a tick, or a client's frame. */
  advance(now: number): void
}
