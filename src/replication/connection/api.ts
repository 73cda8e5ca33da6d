import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { Either } from '../../runtime/either.js'
import type { MessageShape, MessageValue } from './message-types.js'

/** Whether every packet arrives once and in order (WebSocket), or may be lost, late or repeated (UDP). */
export type Transport = 'reliable' | 'unreliable'

/**
 * Why a connection ended. Later releases may add causes.
 *
 * - `'closed'`: either end chose to.
 * - `'replaced'`: the server has a newer link of the same name, so the player is still there.
 * - `'timeout'`: one end heard nothing for its `timeoutTicks`.
 * - `'refused'`: one end refused the other's packet, as when their protocols differ.
 * - `'lost'`: the socket failed, or never opened.
 * - `'reconnected'`: on a client only, it has gone over to a newer link.
 */
export type CloseCause = 'closed' | 'replaced' | 'timeout' | 'refused' | 'lost' | 'reconnected'

/** Settings for either end of a connection. */
export interface EndpointOptions {
  /** Both ends must state the same. */
  readonly transport: Transport
  /**
   * The largest packet to send, 64 to 65,536. Default: 65,536 if reliable, and 1,200 if not. An unreliable packet
   * never exceeds 65,507, the most that UDP carries.
   */
  readonly maxPacketBytes?: number | undefined
  /** The most bytes of reliable messages that may await delivery. Default: 1 MiB. */
  readonly maxQueuedBytes?: number | undefined
  /** After this many ticks with nothing sent, or nothing heard, sends a small packet that the peer answers. Default: never. */
  readonly heartbeatTicks?: number | undefined
  /** Ends the connection after this many ticks with nothing heard. An idle peer needs heartbeats. Default: never. */
  readonly timeoutTicks?: number | undefined
}

/**
 * A connection's figures so far. Ticks are the server's. A client counts a frame each time its `nextPacket` gives
 * `undefined`, and learns from the server's packets how many ticks a frame takes.
 */
export interface LinkStats {
  /** Smoothed, in ticks. `undefined` until it has been measured. */
  readonly roundTripTicks: number | undefined
  /** The share of recent packets sent that went unacknowledged, 0 to 1. */
  readonly loss: number
  /** Ticks since a packet was last accepted, or a socket attached. Without heartbeats, an idle peer is silent too. */
  readonly silentTicks: number
  readonly bytesSent: number
  readonly bytesReceived: number
  readonly packetsSent: number
  /** Those that were accepted. */
  readonly packetsReceived: number
  /** Those sent that the peer reported missing, or whose acknowledgement is overdue. */
  readonly packetsLost: number
  /** Those that were ignored or refused. */
  readonly packetsDiscarded: number
  /** The bytes of reliable messages and fragments that await delivery. */
  readonly queuedBytes: number
}

/** One end of a connection: bytes in and bytes out. */
export interface Endpoint<Outgoing extends MessageShape = MessageShape> {
  readonly transport: Transport
  /** The two ends have found that they agree. */
  readonly connected: boolean
  /** A copy of the current figures. */
  readonly stats: LinkStats
  /**
   * The next packet, which the caller then owns, or `undefined` when there is nothing more to send for now.
   * While the socket is congested, do not call it: changes merge until you do.
   */
  nextPacket(): Uint8Array<ArrayBuffer> | undefined
  /** Takes back the latest packet, which the socket refused. `nextPacket` gives it again. */
  handBack(packet: Uint8Array): void
  /**
   * Decodes a whole packet, commits it, then calls listeners. One that is repeated, damaged, too late or from
   * an earlier connection is `'ignored'`. After a `Left` nothing has changed. Close the connection if its
   * code is `protocol_mismatch` or the transport is reliable. Throws only what a listener throws.
   */
  receive(bytes: BytesLike): Either<CodecIssue, 'accepted' | 'ignored'>
  /**
   * Encodes a message now, and queues it. Gives `false`, and queues nothing, if the queue is full or the link
   * is closed. Throws `CodecError` for a value that does not fit, that would not decode, or that is larger than the
   * whole queue. A reconnect drops what is still queued.
   */
  send<Name extends keyof Outgoing & string>(name: Name, value: MessageValue<Outgoing[Name]>): boolean
}
