import { once } from 'node:events'
import { createServer as createTcpServer, type AddressInfo, type Socket } from 'node:net'
import { u8 } from 'bitloom'
import {
  attachWebSocket,
  createClient,
  createServer,
  protocol,
  request,
  type SocketClosure,
  type SocketConnection,
  type WebSocketOptions,
} from 'bitloom/replication'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { Game, startGame, tickUntil } from './game.js'

const transport = 'reliable'
const fail = (message: string) => () => {
  throw new Error(message)
}

async function host(options: WebSocketOptions) {
  const { server } = startGame()
  const listener = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  await once(listener, 'listening')
  onTestFinished(() => {
    for (const socket of listener.clients) socket.terminate()
    listener.close()
  })
  const connections: SocketConnection[] = []
  listener.on('connection', (socket) =>
    connections.push(attachWebSocket(server.connect('a', { transport }), socket, options)),
  )
  const client = createClient(Game, { transport })
  const socket = new WebSocket(`ws://127.0.0.1:${(listener.address() as AddressInfo).port}`)
  const closures: SocketClosure[] = []
  connections.push(attachWebSocket(client, socket, { onClose: (closure) => closures.push(closure) }))
  const tick = () => {
    server.tick()
    for (const connection of connections) connection.flush()
  }
  return { server, client, socket, closures, tick }
}

/** Like a socket of Cloudflare Workers: it has no `bufferedAmount`, and closes only when told to. */
function bareSocket(readyState = 1) {
  const listeners = new Map<string, (event: never) => void>()
  return {
    binaryType: 'blob',
    readyState,
    send: vi.fn(),
    close: vi.fn(),
    addEventListener: (type: string, listener: (event: never) => void) => void listeners.set(type, listener),
    emit: (type: string, event?: object) => listeners.get(type)!(event as never),
  }
}

describe('over ws', () => {
  it('keeps an idle client by heartbeats, and times it out once it stops reading', async () => {
    const onClose = vi.fn()
    const { server, socket, closures, tick } = await host({ heartbeatTicks: 5, timeoutTicks: 100, onClose })
    await tickUntil(() => server.currentTick > 300, tick)
    expect(onClose).not.toHaveBeenCalled()
    socket.pause()
    await tickUntil(() => onClose.mock.calls.length > 0, tick)
    socket.resume()
    await tickUntil(() => closures.length > 0, tick)
    expect([onClose.mock.calls[0]![0], closures[0]]).toMatchObject(
      Array(2).fill({ cause: 'timeout', code: 4408 }),
    )
  })

  it('gives onError what listeners and onClose throw, and goes on', async () => {
    const errors: string[] = []
    const onError = (error: unknown) => errors.push((error as Error).message)
    const { server, client, socket, tick } = await host({ onError, onClose: fail('close') })
    server.onMessage('count', fail('message'))
    server.onDisconnect(fail('disconnect'))
    for (const count of [1, 2]) {
      client.send('count', count)
      await tickUntil(() => errors.length === count, tick)
    }
    socket.terminate()
    await tickUntil(() => errors.length === 4, tick)
    expect(errors).toEqual(['message', 'message', 'disconnect', 'close'])
  })

  it.each([
    ['timeout', 'never answers', () => {}],
    ['lost', 'refuses', (socket: Socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')],
  ])('reports %s for a server that %s the upgrade', async (cause, _, accept) => {
    const listener = createTcpServer((socket) =>
      socket.on('error', () => {}).once('data', () => accept(socket)),
    )
    await once(listener.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void listener.close())
    const onClose = vi.fn()
    const socket = new WebSocket(`ws://127.0.0.1:${(listener.address() as AddressInfo).port}`)
    const timeoutTicks = cause === 'timeout' ? 30 : undefined
    const { flush } = attachWebSocket(createClient(Game, { transport }), socket, { timeoutTicks, onClose })
    await tickUntil(() => socket.readyState === 3, flush)
    expect(onClose.mock.calls).toMatchObject([[{ cause }]])
  })
})

describe('attachWebSocket', () => {
  it.each([
    [1000, 1000],
    [1005, 1000],
    [4321, 4321],
  ])('sends with no bufferedAmount, and answers a Close frame of %i with %i', (code, answer) => {
    const socket = bareSocket()
    attachWebSocket(createClient(Game, { transport }), socket).flush()
    socket.readyState = 2
    socket.emit('close', { code, reason: 'bye' })
    expect([socket.send.mock.calls.length, socket.close.mock.calls]).toEqual([1, [[answer, 'bye']]])
  })

  it('reports a socket that fires only an error, and settles requests then and afterwards', async () => {
    const client = createClient(protocol({ components: {}, requests: { ask: request(u8, u8) } }), {
      transport,
    })
    const [socket, onClose] = [bareSocket(0), vi.fn()]
    const { flush } = attachWebSocket(client, socket, { onClose })
    const before = client.request('ask', 1)
    socket.emit('error')
    const after = client.request('ask', 2, { timeoutTicks: 3 })
    for (let tick = 0; tick < 4; tick++) flush()
    expect(onClose.mock.calls).toMatchObject([[{ cause: 'lost', code: 1006 }]])
    expect([await before, await after]).toMatchObject([
      { left: { code: 'disconnected' } },
      { left: { code: 'timeout' } },
    ])
  })

  it.each([
    ['is congested', { bufferedAmount: 1e6 }],
    ['refuses packets', { send: () => false }],
  ])('times out a socket that %s, and counts afresh for the next', (_, state) => {
    const client = createClient(Game, { transport })
    const onClose = vi.fn()
    const dial = () => attachWebSocket(client, { ...bareSocket(), ...state }, { timeoutTicks: 10, onClose })
    const all: SocketConnection[] = []
    for (const round of [1, 2]) {
      all.push(dial())
      for (let tick = 0; tick < 9; tick++) for (const { flush } of all) flush()
      expect([client.stats.silentTicks, onClose.mock.calls.length]).toEqual([9, round - 1])
      all.at(-1)!.flush()
      expect(onClose.mock.calls[round - 1]).toMatchObject([{ cause: 'timeout' }])
    }
  })

  it('says replaced even if the old socket closes before the next flush', () => {
    const [server, socket, onClose] = [createServer(Game), bareSocket(), vi.fn()]
    attachWebSocket(server.connect('a', { transport }), socket, { onClose })
    server.connect('a', { transport })
    socket.emit('close', { code: 1006, reason: '' })
    expect([onClose.mock.calls[0]![0].cause, server.links.size]).toEqual(['replaced', 1])
  })

  it('logs what a callback throws in a flush, if there is no onError', () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {})
    onTestFinished(() => log.mockRestore())
    const { server } = startGame()
    const link = server.connect('a', { transport, bytesPerTick: 64, priority: fail('priority') })
    const { flush } = attachWebSocket(link, bareSocket())
    server.tick()
    flush()
    expect(log.mock.calls).toEqual([[new Error('priority')]])
  })
})
