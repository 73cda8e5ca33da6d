import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import { createClient, type Endpoint, type Link } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { expect, it, onTestFinished } from 'vitest'
import { Game, startGame, statesOf, tickUntil } from './game.js'

const HOST = '127.0.0.1'
const options = { transport: 'unreliable', maxPacketBytes: 500 } as const

async function bound() {
  const socket = createSocket('udp4').bind(0, HOST)
  await once(socket, 'listening')
  onTestFinished(() => void socket.close())
  return socket
}

it('converges over UDP while a third of the packets are dropped', async () => {
  const { server, walk, viewOf } = startGame(5000)
  const network = simulatedNetwork({ seed: 3, loss: 0.33, burst: 2, repeats: 0.1, reordering: 0.1 })
  const senders: (() => void)[] = []
  const refusals: unknown[] = []
  let largest = 0

  function sendFrom(endpoint: Endpoint, socket: Socket, port: number) {
    const channel = network.channel()
    senders.push(() => {
      for (let packet; (packet = endpoint.nextPacket());) channel.send(packet)
      for (const survivor of channel.receive()) socket.send(survivor, port, HOST)
    })
    return channel
  }

  function pass(endpoint: Endpoint, packet: Buffer) {
    largest = Math.max(largest, packet.length)
    const result = endpoint.receive(packet)
    if (result._tag === 'Left') refusals.push(result.left)
  }

  // The server learns of a client from its first datagram that gets through.
  const serverSocket = await bound()
  const names = new Map<number, string>()
  const links = new Map<number, Link<Game>>()
  serverSocket.on('message', (packet, { port }) => {
    if (!links.has(port)) {
      links.set(port, server.connect(names.get(port)!, options))
      sendFrom(links.get(port)!, serverSocket, port)
    }
    pass(links.get(port)!, packet)
  })

  async function join(name: string) {
    const [client, socket] = [createClient(Game, options), await bound()]
    names.set(socket.address().port, name)
    socket.on('message', (packet) => pass(client, packet))
    return { client, channel: sendFrom(client, socket, serverSocket.address().port) }
  }

  function tick() {
    server.tick()
    for (const send of senders) send()
    network.tick()
  }

  const counts: number[] = []
  server.onMessage('count', (count) => counts.push(count))
  const alice = await join('alice')
  const play = () => {
    alice.client.send('count', server.currentTick)
    walk()
    tick()
  }
  await tickUntil(() => server.currentTick === 100, play)
  const bob = await join('bob')
  await tickUntil(() => server.currentTick === 300, play)
  const views = () => [statesOf(alice.client), statesOf(bob.client)]
  const expected = [viewOf('alice'), viewOf('bob')]
  await tickUntil(() => counts.length >= 300 && isDeepStrictEqual(views(), expected), tick)

  expect(views()).toEqual(expected)
  expect(counts).toEqual(Array.from({ length: 300 }, (_, count) => count))
  expect(refusals).toEqual([])
  expect(largest).toBeLessThanOrEqual(500)
  expect(alice.channel.stats.lost).toBeGreaterThan(50)
  expect(server.links.get('alice')!.stats.packetsLost).toBeGreaterThan(50)
})
