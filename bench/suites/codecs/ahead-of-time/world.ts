import assert from 'node:assert/strict'
import { createClient, createServer } from 'bitloom/replication'
import type { Definitions } from './load.js'

const WALKERS = 500

/** Gives a function that moves every walker, and carries one tick from a server to a client. */
export function startWorld({ Game }: Definitions): () => void {
  const server = createServer(Game)
  const link = server.connect('player', { transport: 'reliable' })
  const client = createClient(Game, { transport: 'reliable' })
  const walkers = Array.from({ length: WALKERS }, (_, index) => ({
    position: { x: index + 0.5, y: 0.5, z: -index - 0.5 },
    rotation: { x: 0, y: 0.6, z: 0, w: 0.8 },
    health: 100,
    alive: true,
    ammo: 30,
  }))
  const ids = walkers.map((walker) => server.spawn('walker', walker))
  let ticks = 0

  function tick(): void {
    const step = ticks++ % 200 < 100 ? 0.25 : -0.25
    for (const { position } of walkers) {
      position.x += step
      position.z -= step
    }
    server.tick()
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
  }

  for (let count = 0; count < 10; count++) tick()
  const { position } = client.entities.get(ids.at(-1)!)!.state
  assert(Math.abs(position.x - walkers.at(-1)!.position.x) < 0.01, 'The client is behind')
  return tick
}
