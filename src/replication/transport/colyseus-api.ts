import type { CodecIssue } from '../../bits/issue.js'
import type { CloseCause } from '../connection/api.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Link } from '../world/api/server.js'

/** The part of a `Room` of `@colyseus/core` that the adapter uses. */
export interface ColyseusRoomLike {
  /** Listens to the bytes that clients send under one message type. */
  onMessageBytes(type: string | number, listener: (client: object, bytes: Uint8Array) => void): unknown
}

/** The part of a `Client` of `@colyseus/core`, which a room's `onJoin` is given, that the adapter uses. */
export interface ColyseusClientLike {
  /** Names the seat, and stays the same over a reconnection. */
  readonly sessionId: string
  /** A `ClientState`: 1 once the join is complete, and 3 or more once this connection is over. */
  readonly state: number
  /** The socket. Its `bufferedAmount`, if it has one, shows congestion. */
  readonly ref: object
  /** Sends one packet. */
  sendBytes(type: string | number, bytes: Uint8Array): void
  /** Closes the socket. */
  leave(code?: number, reason?: string): void
}

/** The part of a `Room` of `@colyseus/sdk`, which `joinOrCreate` gives, that the adapter uses. */
export interface ColyseusSdkRoomLike {
  /** Whether the socket is open, and what carries it. */
  readonly connection: { readonly isOpen: boolean; readonly transport?: object }
  /** Whether the SDK is trying to get back into the room. */
  readonly reconnection: { readonly isReconnecting: boolean }
  /** Sends one packet. */
  sendBytes(type: string | number, bytes: Uint8Array): void
  /** Listens to one message type. */
  onMessage(type: string | number, listener: (bytes: Uint8Array) => void): unknown
  /** Listens for a lost socket, after which the SDK may reconnect. */
  onDrop(listener: () => void): unknown
  /** Listens for the end of a reconnection. */
  onReconnect(listener: () => void): unknown
  /** Listens for the final end. */
  onLeave(listener: (code: number, reason?: string) => void): unknown
  /** Gives up the seat. */
  leave(): unknown
}

/** Settings for {@link attachColyseusRoom} and {@link attachColyseusClient}. */
export interface ColyseusOptions {
  /** The Colyseus message type of the packets. Both sides must state the same. Default: 127, which takes one byte. */
  readonly messageType?: string | number | undefined
  /** While the socket holds more unsent bytes than this, nothing is sent and changes merge. Default: 16,384. */
  readonly maxBufferedBytes?: number | undefined
  /** Runs once for each connection, whichever side ends it. */
  readonly onClose?: ((closure: ColyseusClosure) => void) | undefined
  /** Gets what a listener or `sendBytes` throws. The connection goes on. Default: `console.error`. */
  readonly onError?: ((error: unknown) => void) | undefined
}

/** How a connection through Colyseus ended. */
export interface ColyseusClosure {
  /** Why it ended, as `onDisconnect` reports it. */
  readonly cause: CloseCause
  /**
   * Colyseus's close code: 4000 for `close()`, and 4002 for a refused packet. It is absent where Colyseus has
   * not told the adapter, as in a room, whose `onDrop` and `onLeave` get it.
   */
  readonly code?: number
  /** Why, in words. It may be empty. */
  readonly reason: string
  /** What was wrong with the packet, if it was this side that refused one. */
  readonly issue?: CodecIssue
  /** In a room, whose connection it was. */
  readonly sessionId?: string
}

/** A link or a client, joined to Colyseus. */
export interface ColyseusConnection {
  /** Sends what there is to send, unless the socket is congested or the join is not complete. */
  readonly flush: () => void
  /** Ends the seat, and closes the link or disconnects the client. It does not flush. */
  readonly close: (reason?: string) => void
  /** Whether it has ended, from either side. A room notices at its next `flush` that a client has gone. */
  readonly closed: boolean
}

/** The links of one Colyseus room. */
export interface ColyseusLinks {
  /** Joins a new link to a client. Call it in `onJoin` and in `onReconnect`. */
  readonly attach: <P extends Protocol>(link: Link<P>, client: ColyseusClientLike) => ColyseusConnection
  /** Flushes every connection. Call it after each `server.tick()`. */
  readonly flush: () => void
}
