import { demand, demandInteger, show } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { Endpoint } from '../connection/api.js'

/** The part of the standard WebSocket that {@link attachWebSocket} uses. The browser's fits, and so does `ws`. */
export interface WebSocketLike {
  binaryType: string
  /** 0 while connecting, 1 when open, 2 while closing and 3 when closed. */
  readonly readyState: number
  readonly bufferedAmount: number
  /** Refuses a packet by throwing, or by giving `false`. */
  send(packet: Uint8Array<ArrayBuffer>): unknown
  close(code?: number, reason?: string): void
  addEventListener(type: 'open' | 'error', listener: () => void): void
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void
  addEventListener(
    type: 'close',
    listener: (event: { readonly code: number; readonly reason: string }) => void,
  ): void
}

/** Settings for {@link attachWebSocket}. */
export interface WebSocketOptions {
  /** While the socket holds more unsent bytes than this, nothing is sent and changes merge. Default: 16,384. */
  readonly maxBufferedBytes?: number | undefined
  /** Runs once, whichever side ends the connection. */
  readonly onClose?: ((closure: SocketClosure) => void) | undefined
}

/** How a connection ended. */
export interface SocketClosure {
  /** The WebSocket close code: 1000 for `close()`, and 4000 where either side refused the other's packet. */
  readonly code: number
  readonly reason: string
  /** What was wrong with the packet, if it was this side that refused one. */
  readonly issue?: CodecIssue
}

/** A link or a client, joined to its socket. */
export interface SocketConnection {
  /** Sends what there is to send, unless the socket is congested or not open. Call it once in every tick. */
  readonly flush: () => void
  /** Closes the socket, and closes the link or disconnects the client. It does not flush. */
  readonly close: (reason?: string) => void
  /** Whether the connection has ended, from either side. */
  readonly closed: boolean
}

const OPEN = 1
const CLOSED = 3
// Browsers let a page close with 1000, and with 3000 to 4999, only.
const NORMAL = 1000
const REFUSED = 4000
const ABNORMAL = 1006
const MAX_REASON_BYTES = 123

/** Each client's latest connection. */
const latest = /* @__PURE__ */ new WeakMap<object, SocketConnection>()

/**
 * Carries a link's or a client's packets over a WebSocket, open or still connecting. It passes on what arrives,
 * holds back while the socket is congested, tries a refused packet again, and closes both together.
 *
 * @example
 * const connection = attachWebSocket(server.connect(name, { transport: 'reliable' }), socket)
 * server.tick()
 * connection.flush()
 */
export function attachWebSocket(
  endpoint: Pick<Endpoint, 'transport' | 'nextPacket' | 'handBack' | 'receive'>,
  socket: WebSocketLike,
  { maxBufferedBytes = 16_384, onClose }: WebSocketOptions = {},
): SocketConnection {
  checkSpelling(arguments[2], 'attachWebSocket', ['maxBufferedBytes', 'onClose'])
  demand(endpoint?.nextPacket, 'attachWebSocket', `expected a link or a client, got ${show(endpoint)}`)
  demand(socket?.addEventListener, 'attachWebSocket', `expected a WebSocket, got ${show(socket)}`)
  demandInteger('attachWebSocket', 'maxBufferedBytes', maxBufferedBytes, 0)
  const link = endpoint as { readonly closed?: boolean; close?(): void }
  const client = endpoint as { disconnect?(): void }
  let closed = false

  function end(closure: SocketClosure): void {
    if (closed) return
    closed = true
    if (socket.readyState <= OPEN) socket.close(closure.code, shortened(closure.reason))
    link.close?.()
    client.disconnect?.()
    onClose?.(closure)
  }

  function flush(): void {
    // A newer connection of the same name closes this one's link.
    if (link.closed) return end({ code: NORMAL, reason: 'the link was closed' })
    while (!closed && socket.readyState === OPEN && socket.bufferedAmount <= maxBufferedBytes) {
      const packet = endpoint.nextPacket()
      if (!packet) return
      if (!accepts(socket, packet)) return endpoint.handBack(packet)
    }
  }

  function receive(data: unknown): void {
    if (closed || typeof data === 'string') return
    const result = endpoint.receive(data as BytesLike)
    if (result._tag === 'Right') return
    const issue = result.left
    const isFatal = endpoint.transport === 'reliable' || issue.code === 'protocol_mismatch'
    if (isFatal) end({ code: REFUSED, reason: issue.message, issue })
  }

  socket.binaryType = 'arraybuffer'
  socket.addEventListener('open', flush)
  socket.addEventListener('message', ({ data }) => receive(data))
  socket.addEventListener('close', ({ code, reason }) => end({ code, reason }))
  // A close always follows. Without a listener, `ws` would throw the error and take the server down.
  socket.addEventListener('error', () => {})
  // No event will come from such a socket. The caller gets its connection before it hears of the end.
  if (socket.readyState === CLOSED) {
    void Promise.resolve().then(() => end({ code: ABNORMAL, reason: 'the socket was already closed' }))
  }

  const connection: SocketConnection = {
    flush,
    close: (reason = '') => end({ code: NORMAL, reason }),
    get closed() {
      return closed
    },
  }
  if (client.disconnect) {
    // The old socket may close much later, and would then disconnect the client from the new one.
    const earlier = latest.get(client)
    latest.set(client, connection)
    earlier?.close('the client has a new socket')
  }
  return connection
}

function accepts(socket: WebSocketLike, packet: Uint8Array<ArrayBuffer>): boolean {
  try {
    return socket.send(packet) !== false
  } catch {
    return false
  }
}

/** A longer reason would make `close` throw. */
function shortened(reason: string): string {
  return reason.slice(0, new TextEncoder().encodeInto(reason, new Uint8Array(MAX_REASON_BYTES)).read)
}
