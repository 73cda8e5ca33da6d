import { demand, demandInteger, show } from '../../bits/fault.js'
import type { CodecIssue } from '../../bits/issue.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { Endpoint } from '../connection/api.js'
import type { Client } from '../world/api/client.js'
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

type Packets = Pick<Endpoint, 'transport' | 'nextPacket' | 'handBack' | 'receive'>

/** What differs between the room's side and the SDK's. */
interface Side {
  /** The `ws` or browser socket underneath, if there is one. */
  socket(): { readonly bufferedAmount?: number } | undefined
  isReady(): boolean
  /** An end that no event announces. */
  findClosure(): ColyseusClosure | undefined
  send(packet: Uint8Array): void
  leave(closure: ColyseusClosure): void
  release(): void
  readonly identity?: { readonly sessionId: string }
}

// Colyseus's ClientState and CloseCode. Its 4000 means a wanted leave, where `attachWebSocket` means a refusal.
const JOINED = 1
const RECONNECTED = 3
const CONSENTED = 4000
const WITH_ERROR = 4002
const SOCKET_CLOSED = 3
const MAX_REASON_BYTES = 123

/**
 * Carries a world's packets through a Colyseus room. Call it once, in `onCreate`.
 *
 * @example
 * const links = attachColyseusRoom(room)
 * links.attach(server.connect(client.sessionId, { transport: 'reliable' }), client)
 * server.tick()
 * links.flush()
 */
export function attachColyseusRoom(room: ColyseusRoomLike, options: ColyseusOptions = {}): ColyseusLinks {
  const settings = settingsOf(options, 'attachColyseusRoom')
  demand(room?.onMessageBytes, 'attachColyseusRoom', `expected a room of a server, got ${show(room)}`)
  // By object, since a client that reconnects is a new one with the old `sessionId`.
  const carriers = new Map<object, Carrier>()
  const used = new WeakSet<object>()
  room.onMessageBytes(settings.messageType, (client, bytes) => carriers.get(client)?.receive(bytes))

  return {
    attach(link, client) {
      demand(link?.close, 'attach', `expected a link, got ${show(link)}`)
      demand(client?.ref, 'attach', `expected a client of a room, got ${show(client)}`)
      demand(!used.has(link), 'attach', 'a link serves one connection: get a new one from server.connect')
      used.add(link)
      carriers.get(client)?.end({ code: CONSENTED, reason: 'the client has a new link' }, false)
      const hasLeft = () => client.state >= RECONNECTED
      const carrier = carry(link, settings, {
        identity: { sessionId: client.sessionId },
        socket: () => client.ref,
        // Until the join is complete, Colyseus would queue packets without limit.
        isReady: () => client.state === JOINED,
        findClosure() {
          if (hasLeft()) return { reason: 'the client has left' }
          return link.closed ? { code: CONSENTED, reason: 'the link was closed' } : undefined
        },
        send: (packet) => client.sendBytes(settings.messageType, packet),
        leave({ code, reason }) {
          // After a reconnection the old client holds the new socket, and its `leave` would close that.
          if (!hasLeft()) client.leave(code, shortened(reason))
        },
        release() {
          carriers.delete(client)
          link.close()
        },
      })
      carriers.set(client, carrier)
      return carrier.connection
    },
    flush() {
      for (const { connection } of carriers.values()) connection.flush()
    },
  }
}

/** Each client's latest connection. */
const latest = /* @__PURE__ */ new WeakMap<object, { room: object; connection: ColyseusConnection }>()

/**
 * Carries a client's packets through a room that the Colyseus SDK has joined, and follows the SDK's reconnections.
 * By default a Colyseus server drops a client for a message over 4,096 bytes, so set `maxPacketBytes` below that.
 *
 * @example
 * const client = createClient(Game, { transport: 'reliable', maxPacketBytes: 4000 })
 * const connection = attachColyseusClient(client, await sdk.joinOrCreate('game'))
 * setInterval(connection.flush, 50)
 */
export function attachColyseusClient<P extends Protocol>(
  client: Client<P>,
  room: ColyseusSdkRoomLike,
  options: ColyseusOptions = {},
): ColyseusConnection {
  const caller = 'attachColyseusClient'
  const settings = settingsOf(options, caller)
  demand(client?.disconnect, caller, `expected a bitloom client, got ${show(client)}`)
  demand(room?.reconnection, caller, `expected a room of the SDK, got ${show(room)}`)
  const earlier = latest.get(client)
  demand(earlier?.room !== room, caller, 'the client was already attached to this room')
  // The old room may end much later, and would then disconnect the client from the new one.
  earlier?.connection.close('the client has a new room')

  type Carried = { ws?: { readyState?: number; bufferedAmount?: number } } | undefined
  const socket = () => (room.connection.transport as Carried)?.ws
  // A reconnecting socket opens before the room listens to it. On a closed one the SDK queues a reused buffer.
  const isReady = () => room.connection.isOpen && !room.reconnection.isReconnecting
  const { connection, receive, end } = carry(client, settings, {
    socket,
    isReady,
    findClosure: () =>
      socket()?.readyState === SOCKET_CLOSED && !room.reconnection.isReconnecting
        ? { reason: 'the room was already left' }
        : undefined,
    send: (packet) => room.sendBytes(settings.messageType, packet),
    leave: () => isReady() && room.leave(),
    release: () => client.disconnect(),
  })
  room.onMessage(settings.messageType, receive)
  room.onDrop(() => settings.guard(() => connection.closed || client.disconnect()))
  // The SDK's retries cannot be stopped, so a connection that was closed meanwhile leaves now.
  room.onReconnect(() => settings.guard(() => connection.closed && room.leave()))
  room.onLeave((code, reason = '') => end({ code, reason }, false))
  latest.set(client, { room, connection })
  return connection
}

type Carrier = ReturnType<typeof carry>

function carry(endpoint: Packets, settings: ReturnType<typeof settingsOf>, side: Side) {
  const { guard, maxBufferedBytes, onClose } = settings
  let closed = false

  function end(closure: ColyseusClosure, leaves = true): void {
    if (closed) return
    closed = true
    if (leaves) guard(() => side.leave(closure))
    guard(side.release)
    guard(() => onClose?.({ ...closure, ...side.identity }))
  }

  function flush(): void {
    const closure = side.findClosure()
    if (closure) return end(closure)
    while (!closed && side.isReady() && (side.socket()?.bufferedAmount ?? 0) <= maxBufferedBytes) {
      const packet = endpoint.nextPacket()
      if (!packet) return
      if (!guard(() => side.send(packet))) return endpoint.handBack(packet)
    }
  }

  function receive(bytes: Uint8Array): void {
    if (closed) return
    const result = endpoint.receive(bytes)
    if (result._tag === 'Right') return
    const issue = result.left
    const isFatal = endpoint.transport === 'reliable' || issue.code === 'protocol_mismatch'
    if (isFatal) end({ code: WITH_ERROR, reason: issue.message, issue })
  }

  const connection: ColyseusConnection = {
    flush: () => void guard(flush),
    close: (reason = '') => end({ code: CONSENTED, reason }),
    get closed() {
      return closed
    },
  }
  return { connection, end, receive: (bytes: Uint8Array) => void guard(() => receive(bytes)) }
}

function settingsOf(options: ColyseusOptions, caller: string) {
  checkSpelling(options, caller, ['messageType', 'maxBufferedBytes', 'onClose', 'onError'])
  const { messageType = 127, maxBufferedBytes = 16_384, onClose, onError = console.error } = options
  demandInteger(caller, 'maxBufferedBytes', maxBufferedBytes, 0)
  if (typeof messageType !== 'string') demandInteger(caller, 'messageType', messageType, 0)
  demand(messageType !== '' && messageType !== '*', caller, `messageType cannot be ${show(messageType)}`)

  /** Whether `action` ran to its end. An exception that reached Colyseus would shut the process down. */
  function guard(action: () => unknown): boolean {
    try {
      action()
      return true
    } catch (error) {
      try {
        onError(error)
      } catch (second) {
        console.error(error, second)
      }
      return false
    }
  }
  return { messageType, maxBufferedBytes, onClose, guard }
}

/** A longer reason would make the socket's `close` throw. */
function shortened(reason: string): string {
  return reason.slice(0, new TextEncoder().encodeInto(reason, new Uint8Array(MAX_REASON_BYTES)).read)
}
