import { deepStrictEqual } from 'node:assert'
import { randomFillSync } from 'node:crypto'
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { isDeepStrictEqual } from 'node:util'
import { u8 } from 'bitloom'
import {
  attachWebSocket,
  component,
  createClient,
  protocol,
  type SocketClosure,
  type SocketConnection,
} from 'bitloom/replication'
import { describe, expect, it, onTestFinished } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { Game, startGame, statesOf, tickUntil } from './game.js'

const transport = 'reliable'

async function host(skinBytes = 0) {
  const game = startGame(skinBytes)
  const listener = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 65_536 })
  await once(listener, 'listening')
  onTestFinished(() => {
    for (const socket of listener.clients) socket.terminate()
    listener.close()
  })

  const connections: SocketConnection[] = []
  const closures: [string, SocketClosure][] = []
  listener.on('connection', (socket, request) => {
    const name = request.url!.slice(1)
    const onClose = (closure: SocketClosure) => closures.push([name, closure])
    connections.push(attachWebSocket(game.server.connect(name, { transport }), socket, { onClose }))
  })

  function join(name: string, definition = Game) {
    const client = createClient(definition, { transport })
    const socket = new WebSocket(`ws://127.0.0.1:${(listener.address() as AddressInfo).port}/${name}`)
    const closures: SocketClosure[] = []
    const connection = attachWebSocket(client, socket, { onClose: (closure) => closures.push(closure) })
    connections.push(connection)
    const isInStep = () => isDeepStrictEqual(statesOf(client), game.viewOf(name))
    return { client, socket, connection, closures, isInStep }
  }

  function tick() {
    expect(game.server.tick()).toEqual([])
    for (const connection of connections) connection.flush()
  }

  function play() {
    game.walk()
    tick()
  }

  return { ...game, listener, closures, join, tick, play }
}

describe('over ws', () => {
  it('replicates to an owner and a late joiner, with messages both ways', async () => {
    const { server, join, tick, play, viewOf } = await host(100_000)
    const alice = join('alice')
    const [counts, notes]: [number[], string[]] = [[], []]
    server.onMessage('count', (count, link) => link.send('note', `${link.name} ${counts.push(count)}`))
    alice.client.onMessage('note', (note) => notes.push(note))
    for (const count of [7, 8, 9]) alice.client.send('count', count)
    await tickUntil(() => notes.length === 3 && server.currentTick > 30, play)
    const bob = join('bob')
    await tickUntil(() => bob.client.entities.size > 0, play)
    await tickUntil(() => alice.isInStep() && bob.isInStep(), tick)

    deepStrictEqual([statesOf(alice.client), statesOf(bob.client)], [viewOf('alice'), viewOf('bob')])
    expect([counts, notes]).toEqual([
      [7, 8, 9],
      ['alice 1', 'alice 2', 'alice 3'],
    ])
  })

  it('holds back from a client that stops reading, and catches it up', async () => {
    const { listener, units, join, tick, play, viewOf } = await host(50_000)
    const alice = join('alice')
    await tickUntil(alice.isInStep, tick)
    const [serverSide] = listener.clients
    alice.socket.pause()
    const churn = () => {
      randomFillSync(units[0]!.skin)
      play()
    }
    await tickUntil(() => serverSide!.bufferedAmount > 16_384, churn)
    let [ticks, mostBuffered] = [0, 0]
    await tickUntil(
      () => ++ticks > 200,
      () => {
        churn()
        mostBuffered = Math.max(mostBuffered, serverSide!.bufferedAmount)
      },
    )
    // The limit, and the one packet that crossed it. Queueing every tick would take 10 MB.
    expect(mostBuffered).toBeLessThan(16_384 + 65_536 + 16)

    alice.socket.resume()
    await tickUntil(alice.isInStep, tick)
    deepStrictEqual(statesOf(alice.client), viewOf('alice'))
  })

  it('frees the link when the client leaves', async () => {
    const { server, closures, join, tick } = await host()
    const alice = join('alice')
    await tickUntil(alice.isInStep, tick)
    alice.connection.close('bedtime')
    await tickUntil(() => closures.length > 0, tick)
    expect(closures).toEqual([['alice', { cause: 'closed', code: 1000, reason: 'bedtime' }]])
    expect(server.links.size).toBe(0)
  })

  it('closes the older socket of a client that connects again', async () => {
    const { server, closures, join, tick, play } = await host()
    const first = join('alice')
    await tickUntil(first.isInStep, tick)
    const second = join('alice')
    await tickUntil(() => first.closures.length > 0, play)
    await tickUntil(second.isInStep, tick)
    expect(first.closures).toEqual([{ cause: 'replaced', code: 4409, reason: expect.any(String) }])
    expect(closures).toMatchObject([['alice', { cause: 'replaced' }]])
    expect(server.links.get('alice')?.closed).toBe(false)
  })

  it('tells both sides of a protocol mismatch', async () => {
    const { closures, join, tick } = await host()
    const stale = join('carol', protocol({ components: { unit: component({ ammo: u8 }) } }) as never)
    await tickUntil(() => closures.length > 0 && stale.closures.length > 0, tick)
    const both = [closures[0]![1], stale.closures[0]!]
    expect(both.map(({ code }) => code)).toEqual([4000, 4000])
    expect(both.map(({ issue }) => issue?.code)).toContain('protocol_mismatch')
    expect(stale.client.entities.size).toBe(0)
  })

  it('drops only the clients that send garbage or an oversized frame', async () => {
    const { server, closures, join, tick, play } = await host()
    const [alice, bob, carol] = [join('alice'), join('bob'), join('carol')]
    await tickUntil(() => [alice, bob, carol].every(({ isInStep }) => isInStep()), tick)
    carol.socket.send(new Uint8Array(40).fill(0xfe))
    await tickUntil(() => closures.length > 0, play)
    bob.socket.send(new Uint8Array(70_000))
    await tickUntil(() => closures.length > 1, play)
    await tickUntil(alice.isInStep, tick)
    expect(closures.map(([name]) => name)).toEqual(['carol', 'bob'])
    expect(closures[0]![1]).toMatchObject({ code: 4000, issue: { code: 'protocol_violation' } })
    expect([...server.links.keys()]).toEqual(['alice'])
  })

  it.each(['idle', 'busy'])('syncs a client that attaches after an await, to an %s world', async (kind) => {
    const { server, listener, tick, play, viewOf } = await host()
    const step = kind === 'idle' ? tick : play
    const socket = new WebSocket(`ws://127.0.0.1:${(listener.address() as AddressInfo).port}/alice`)
    let missed = 0
    socket.on('message', () => missed++)
    await once(socket, 'open')
    server.links.get('alice')!.send('note', 'welcome')
    await tickUntil(() => missed >= (kind === 'idle' ? 1 : 5), step)
    const client = createClient(Game, { transport })
    const notes: string[] = []
    client.onMessage('note', (note) => notes.push(note))
    const connection = attachWebSocket(client, socket)
    await tickUntil(
      () => client.connected,
      () => (step(), connection.flush()),
    )
    await tickUntil(() => isDeepStrictEqual(statesOf(client), viewOf('alice')), tick)
    expect([notes, connection.closed]).toEqual([['welcome'], false])
  })
})
