import {
  attachWebSocket,
  createClient,
  type SocketClosure,
  type Transport,
  type WebSocketLike,
} from 'bitloom/replication'
import { describe, expect, expectTypeOf, it } from 'vitest'
import type { WebSocket as NodeWebSocket } from 'ws'
import { Game, startGame, statesOf } from './game.js'

/** One end of a pair. What it sends reaches its peer at once. */
class FakeSocket {
  binaryType = 'blob'
  readyState = 1
  bufferedAmount = 0
  peer!: FakeSocket
  refuse: (() => unknown) | undefined
  readonly sent: Uint8Array[] = []
  readonly closeCalls: unknown[][] = []
  private readonly listeners = new Map<string, (event: never) => void>()

  send(packet: Uint8Array) {
    if (this.refuse) return this.refuse()
    this.sent.push(packet)
    return this.peer.emit('message', { data: packet.slice().buffer })
  }

  close(code?: number, reason?: string) {
    this.closeCalls.push([code, reason])
    for (const end of [this, this.peer]) end.readyState = 3
    for (const end of [this, this.peer]) end.emit('close', { code, reason })
  }

  addEventListener(type: string, listener: (event: never) => void) {
    this.listeners.set(type, listener)
  }

  emit(type: string, event?: object) {
    this.listeners.get(type)?.(event as never)
  }
}

function connect(transport: Transport = 'reliable', readyState = 1) {
  const game = startGame()
  const [near, far] = [new FakeSocket(), new FakeSocket()]
  Object.assign(near, { peer: far, readyState })
  Object.assign(far, { peer: near, readyState })
  const [link, client] = [game.server.connect('alice', { transport }), createClient(Game, { transport })]
  const closures: SocketClosure[] = []
  const connection = attachWebSocket(link, near, {
    maxBufferedBytes: 100,
    onClose: (closure) => closures.push(closure),
  })
  const clientSide = attachWebSocket(client, far)
  function play(ticks: number) {
    for (let tick = 0; tick < ticks; tick++) {
      game.walk()
      game.server.tick()
      clientSide.flush()
      connection.flush()
    }
  }
  return { ...game, near, far, link, client, closures, connection, play }
}

describe('attachWebSocket', () => {
  it("takes the browser's WebSocket and that of ws", () => {
    expectTypeOf<WebSocket>().toExtend<WebSocketLike>()
    expectTypeOf<NodeWebSocket>().toExtend<WebSocketLike>()
    expect(connect().near.binaryType).toBe('arraybuffer')
    expect(() => attachWebSocket(connect().client, {} as never)).toThrow('expected a WebSocket')
  })

  it.each(['closed', 'still open'])(
    'moves a client to a restarted server, its old socket being %s',
    (old) => {
      const { client, far: oldSocket, play } = connect()
      play(5)
      if (old === 'closed') oldSocket.close(1006, '')
      expect(client.connected).toBe(old !== 'closed')

      const { server } = startGame()
      const [near, far] = [new FakeSocket(), new FakeSocket()]
      near.peer = far
      far.peer = near
      const connection = attachWebSocket(server.connect('alice', { transport: 'reliable' }), near)
      attachWebSocket(client, far)
      server.tick()
      connection.flush()
      oldSocket.emit('close', { code: 1006, reason: '' })
      expect([oldSocket.readyState, far.readyState, client.connected, client.tick]).toEqual([3, 1, true, 1])
    },
  )

  it('waits for the socket to open, and then greets at once', () => {
    const { near, far, play } = connect('reliable', 0)
    play(3)
    expect([near.sent, far.sent]).toEqual([[], []])
    near.readyState = far.readyState = 1
    far.emit('open')
    expect(far.sent.length).toBeGreaterThan(0)
  })

  it.each([
    ['gives false', () => false],
    [
      'throws',
      () => {
        throw new Error('full')
      },
    ],
  ])('survives a send that %s and 200 ticks of congestion', (_, refuse) => {
    const { near, client, closures, play, viewOf } = connect()
    play(5)
    const before = near.sent.length
    near.refuse = refuse
    play(1)
    near.refuse = undefined
    near.bufferedAmount = 101
    play(200)
    expect(near.sent.length).toBe(before)

    near.bufferedAmount = 100
    play(1)
    // The refused packet, and one for all the ticks since.
    expect(near.sent.length).toBe(before + 2)
    expect(statesOf(client)).toEqual(viewOf('alice'))
    expect(closures).toEqual([])
  })

  it('leaves text frames to the game', () => {
    const { near, connection, play } = connect()
    play(3)
    near.emit('message', { data: 'ping' })
    expect(connection.closed).toBe(false)
  })

  it('closes for a refused packet only where the transport is reliable', () => {
    const closedBy = (transport: Transport) => {
      const { near, closures, play } = connect(transport)
      play(3)
      near.emit('message', { data: new ArrayBuffer(70_000) })
      return closures
    }
    expect(closedBy('reliable')).toEqual([
      { cause: 'refused', code: 4000, reason: expect.any(String), issue: expect.any(Object) },
    ])
    expect(closedBy('unreliable')).toEqual([])
  })

  it('closes once, with a reason cut to 123 bytes between characters', () => {
    const { near, link, closures, connection } = connect()
    connection.close('é'.repeat(100))
    connection.close('again')
    expect(near.closeCalls).toEqual([[1000, 'é'.repeat(61)]])
    expect([closures.length, link.closed, connection.closed]).toEqual([1, true, true])
  })

  it('reports a socket that was closed beforehand, after returning', async () => {
    const { link, closures } = connect('reliable', 3)
    expect(closures).toEqual([])
    await Promise.resolve()
    expect([closures[0]?.code, link.closed]).toEqual([1006, true])
  })
})
