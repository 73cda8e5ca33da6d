import { demand, demandInteger, show } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { CloseCause, Endpoint } from '../connection/api.js'
import { checkErrorListener, reportTo, type Supervised } from '../connection/supervisor.js'
import type { Client } from '../world/api/client.js'
import type { Protocol } from '../world/api/protocol.js'
import { closureFor, shortened } from './close-codes.js'
import type {
  ColyseusClosure,
  ColyseusConnection,
  ColyseusLinks,
  ColyseusOptions,
  ColyseusRoomLike,
  ColyseusSdkRoomLike,
} from './colyseus-api.js'

/** A closure before its cause has been worked out. */
type Ending = Omit<ColyseusClosure, 'cause'> & { readonly cause?: CloseCause }

type Packets = Pick<Endpoint, 'transport' | 'nextPacket' | 'handBack' | 'receive'>

/** What differs between the room's side and the SDK's. */
interface Side {
  /** The `ws` or browser socket underneath, if there is one. */
  socket(): { readonly bufferedAmount?: number } | undefined
  isReady(): boolean
  /** Polls for a closure that Colyseus fires no event for. */
  findClosure(): Ending | undefined
  send(packet: Uint8Array): void
  leave(closure: Ending): void
  release?(): void
  readonly identity?: { readonly sessionId: string }
}

// Colyseus's ClientState and CloseCode. Its 4000 means a wanted leave, where `attachWebSocket` means a refusal.
const JOINED = 1
const RECONNECTED = 3
const CONSENTED = 4000
const WITH_ERROR = 4002
const SOCKET_CLOSED = 3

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
          return link.closeCause && { ...closureFor(link.closeCause), code: CONSENTED }
        },
        send: (packet) => client.sendBytes(settings.messageType, packet),
        leave({ code, reason }) {
          // After a reconnection the old client holds the new socket, and its `leave` would close that.
          if (!hasLeft()) client.leave(code, shortened(reason))
        },
        release: () => carriers.delete(client),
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
  const { connection, receive, end, drop } = carry(client, settings, {
    socket,
    isReady,
    findClosure: () =>
      socket()?.readyState === SOCKET_CLOSED && !room.reconnection.isReconnecting
        ? { reason: 'the room was already left' }
        : undefined,
    send: (packet) => room.sendBytes(settings.messageType, packet),
    leave: () => isReady() && room.leave(),
  })
  room.onMessage(settings.messageType, receive)
  room.onDrop(() => settings.guard(() => connection.closed || drop()))
  // The SDK's retries cannot be stopped, so a connection that was closed meanwhile leaves now.
  room.onReconnect(() => settings.guard(() => connection.closed && room.leave()))
  room.onLeave((code, reason = '') => end({ code, reason }, false))
  latest.set(client, { room, connection })
  return connection
}

type Carrier = ReturnType<typeof carry>

function carry(endpoint: Packets, settings: ReturnType<typeof settingsOf>, side: Side) {
  const { guard, maxBufferedBytes, onClose, onError } = settings
  const own = endpoint as Packets & Supervised
  let closed = false

  function end(closure: Ending, leaves = true): void {
    if (closed) return
    closed = true
    if (leaves) guard(() => side.leave(closure))
    side.release?.()
    const cause = closure.cause ?? causeOf(closure)
    guard(() => own.end(cause))
    guard(() => onClose?.({ ...closure, cause, ...side.identity }))
  }

  function flush(): void {
    const closure = side.findClosure()
    if (closure) return end(closure)
    while (!closed && side.isReady() && (side.socket()?.bufferedAmount ?? 0) <= maxBufferedBytes) {
      const packet = endpoint.nextPacket()
      if (!packet) return
      if (guard(() => side.send(packet))) continue
      endpoint.handBack(packet)
      break
    }
    // Time passes while nothing can be sent, so that requests and timeouts still end.
    if (!closed) own.skipFrame()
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
  const supervise = (): void =>
    own.supervise({ onError, ended: (cause) => end({ ...closureFor(cause), code: WITH_ERROR }) })
  /** The socket is lost, and the SDK may bring another. */
  function drop(): void {
    own.end('lost')
    supervise()
  }

  supervise()
  return { connection, end, drop, receive: (bytes: Uint8Array) => void guard(() => receive(bytes)) }
}

function causeOf({ code, issue }: Ending): CloseCause {
  return issue ? 'refused' : code === CONSENTED ? 'closed' : 'lost'
}

function settingsOf(options: ColyseusOptions, caller: string) {
  checkSpelling(options, caller, ['messageType', 'maxBufferedBytes', 'onClose', 'onError'])
  const { messageType = 127, maxBufferedBytes = 16_384, onClose, onError } = options
  checkErrorListener(onError, caller)
  demandInteger(caller, 'maxBufferedBytes', maxBufferedBytes, 0)
  if (typeof messageType !== 'string') demandInteger(caller, 'messageType', messageType, 0)
  demand(messageType !== '' && messageType !== '*', caller, `messageType cannot be ${show(messageType)}`)

  /** Whether `action` ran to its end. An exception that reached Colyseus would shut the process down. */
  function guard(action: () => unknown): boolean {
    try {
      action()
      return true
    } catch (error) {
      reportTo(onError, error)
      return false
    }
  }
  return { messageType, maxBufferedBytes, onClose, onError, guard }
}
