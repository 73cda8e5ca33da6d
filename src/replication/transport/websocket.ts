import { demand, demandInteger, show } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { CloseCause, Endpoint } from '../connection/api.js'
import { checkErrorListener, checkLiveness, reportTo, type Supervised } from '../connection/supervisor.js'
import { ABNORMAL, causeOf, closureFor, sendable, shortened } from './close-codes.js'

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
  /** After this many ticks with nothing sent, or nothing heard, sends a small packet that the peer answers. Default: the endpoint's. */
  readonly heartbeatTicks?: number | undefined
  /** Closes after this many ticks with nothing heard, even while connecting or congested. Default: the endpoint's. */
  readonly timeoutTicks?: number | undefined
  /** Gets what a listener or a callback throws, and the connection goes on. Default: the server's, or `console.error`. */
  readonly onError?: ((error: unknown) => void) | undefined
}

/** How a connection ended. */
export interface SocketClosure {
  /** Why it ended. On `'replaced'`, the player is still there, on a newer connection. */
  readonly cause: CloseCause
  /** The WebSocket close code: 1000 for `close()`, 4000 for a refused packet, 4408 for a timeout, and 4409 if replaced. */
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
const OPTIONS = ['maxBufferedBytes', 'onClose', 'onError', 'heartbeatTicks', 'timeoutTicks']

/** Each client's latest connection. */
const latest = /* @__PURE__ */ new WeakMap<object, SocketConnection>()

/**
 * Carries a link's or a client's packets over a WebSocket, open or still connecting. It passes on what arrives,
 * holds back while the socket is congested, tries a refused packet again, and closes both together. A socket with no
 * `bufferedAmount`, as in Cloudflare Workers, never counts as congested.
 *
 * @example
 * const connection = attachWebSocket(server.connect(name, { transport: 'reliable' }), socket)
 * server.tick()
 * connection.flush()
 */
export function attachWebSocket(
  endpoint: Pick<Endpoint, 'transport' | 'nextPacket' | 'handBack' | 'receive'>,
  socket: Omit<WebSocketLike, 'bufferedAmount'> & { readonly bufferedAmount?: number | undefined },
  options: WebSocketOptions = {},
): SocketConnection {
  const caller = 'attachWebSocket'
  const { maxBufferedBytes = 16_384, onClose, onError } = checkSpelling(options, caller, OPTIONS)
  demand(endpoint?.nextPacket, caller, `expected a link or a client, got ${show(endpoint)}`)
  demand(socket?.addEventListener, caller, `expected a WebSocket, got ${show(socket)}`)
  demandInteger(caller, 'maxBufferedBytes', maxBufferedBytes, 0)
  checkErrorListener(onError, caller)
  const liveness = checkLiveness(options, caller)
  const link = endpoint as { readonly closed?: boolean; readonly closeCause?: CloseCause; close?(): void }
  const client = endpoint as { disconnect?(): void }
  // A game's own wrapper around a link or a client has only the public members.
  const own = 'supervise' in endpoint ? (endpoint as unknown as Supervised) : undefined
  const isTimed = (liveness.heartbeatTicks ?? liveness.timeoutTicks) !== undefined
  demand(
    own || !isTimed,
    caller,
    'for a wrapper, give heartbeatTicks and timeoutTicks to connect or createClient',
  )
  let closed = false

  /** An exception in a socket's event or a timer would end the process, and every match in it. */
  function guard<A>(action: (given: A) => void, given: A): void {
    try {
      action(given)
    } catch (error) {
      if (own && !onError) own.report(error)
      else reportTo(onError, error)
    }
  }

  function end(given: SocketClosure): void {
    if (closed) return
    closed = true
    // The link may have been replaced, or have timed out, since the last flush.
    const closure = (link.closeCause ?? 'closed') === 'closed' ? given : closureFor(link.closeCause!)
    // A socket that is closing may be waiting for this answer to the peer's Close frame.
    if (socket.readyState !== CLOSED) guard(closeSocket, closure)
    guard(closeEndpoint, closure.cause)
    if (onClose) guard(onClose, closure)
  }

  function closeSocket({ code, reason }: SocketClosure): void {
    socket.close(sendable(code), shortened(reason))
  }

  function closeEndpoint(cause: CloseCause): void {
    if (own) return own.end(cause)
    link.close?.()
    client.disconnect?.()
  }

  /** Gives whether the endpoint ran out of packets, which is how a client knows that a frame has passed. */
  function drain(): boolean {
    while (!closed && socket.readyState === OPEN && (socket.bufferedAmount ?? 0) <= maxBufferedBytes) {
      const packet = endpoint.nextPacket()
      if (!packet) return true
      if (accepts(socket, packet)) continue
      endpoint.handBack(packet)
      break
    }
    return false
  }

  function flush(): void {
    if (link.closed) return end(closureFor('closed'))
    // A client's clock keeps running after its socket has closed, until a newer connection takes over.
    if (!drain() && latest.get(endpoint) === connection) own?.skipFrame()
  }

  function receive(data: unknown): void {
    if (closed || typeof data === 'string') return
    const result = endpoint.receive(data as BytesLike)
    if (result._tag === 'Right') return
    const issue = result.left
    const isFatal = endpoint.transport === 'reliable' || issue.code === 'protocol_mismatch'
    if (isFatal) end({ ...closureFor('refused'), reason: issue.message, issue })
  }

  const connection: SocketConnection = {
    flush: () => guard(flush, undefined),
    close: (reason = '') => end({ ...closureFor('closed'), reason }),
    get closed() {
      return closed
    },
  }
  socket.binaryType = 'arraybuffer'
  socket.addEventListener('open', connection.flush)
  socket.addEventListener('message', ({ data }) => guard(receive, data))
  socket.addEventListener('close', ({ code, reason }) => end({ cause: causeOf(code), code, reason }))
  // An error is final, and some sockets fire no close after a refused upgrade.
  socket.addEventListener('error', () => end(closureFor('lost')))
  // A socket that is already closed fires no event. Report that later, so that the caller has the connection first.
  if (socket.readyState === CLOSED) {
    const closure = { cause: 'lost', code: ABNORMAL, reason: 'the socket was already closed' } as const
    void Promise.resolve().then(() => end(closure))
  }
  if (client.disconnect) {
    // The old socket may close much later, and would then disconnect the client from the new one.
    const earlier = latest.get(client)
    latest.set(client, connection)
    earlier?.close('the client has a new socket')
  }
  // The earlier socket's listeners may have attached yet another.
  if (!closed) own?.supervise({ ...liveness, onError, ended: (cause) => end(closureFor(cause)) })
  return connection
}

function accepts(socket: Pick<WebSocketLike, 'send'>, packet: Uint8Array<ArrayBuffer>): boolean {
  try {
    return socket.send(packet) !== false
  } catch {
    return false
  }
}
