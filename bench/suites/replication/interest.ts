import assert from 'node:assert/strict'
import { quantized, u8, vec2 } from 'bitloom'
import { component, createClient, createInterest, createServer, protocol } from 'bitloom/replication'
import { seededRandom } from '../../harness/random.js'
import { median } from '../../harness/statistics.js'
import type { Effort, Metrics } from '../../harness/suite.js'
import { millisecondsOf } from './stopwatch.js'

const ENTITIES = 20_000
const LINKS = 64
/** The side of the square world. A link sees about 400 entities. */
const SIDE = 2000
const RADIUS = 160
/** Units a tick. Crossing a radius takes 5 seconds at 30 ticks a second. */
const SPEED = 1
const BATCH = 5

const Unit = component(
  { position: vec2(quantized({ min: 0, max: SIDE, step: 0.01 })), health: u8 },
  { condition: 'onChange' },
)
const Game = protocol({ components: { unit: Unit } })

/** Times the grid's update, `server.tick()` and the links' packets, in turn on every tick. Every viewer moves. */
export function timeInterest(moving: number, hasFilter: boolean, { quick }: Effort): Metrics {
  const random = seededRandom(1)
  const server = createServer(Game)
  const units = Array.from({ length: ENTITIES }, (_, index) => {
    const state = { position: { x: random() * SIDE, y: random() * SIDE }, health: 100 }
    const id = server.spawn('unit', state, { owner: index < LINKS ? `${index}` : undefined })
    const heading = random() * 2 * Math.PI
    return { id, position: state.position, dx: SPEED * Math.cos(heading), dy: SPEED * Math.sin(heading) }
  })
  const movers = units.filter((_, index) => index < LINKS || random() < moving)
  const peers = units.slice(0, LINKS).map((_, index) => ({
    link: server.connect(`${index}`, { transport: 'reliable', visible: 'none' }),
    client: createClient(Game, { transport: 'reliable' }),
    packets: [] as Uint8Array[],
  }))
  const interest = createInterest(server, {
    position: { unit: (unit) => unit.position },
    filter: hasFilter ? ({ state }) => state.health > 0 : undefined,
    view({ name }) {
      const { x, y } = units[Number(name)]!.position
      return { x, y, radius: RADIUS }
    },
  })

  function move(): void {
    for (const unit of movers) {
      const { position } = unit
      if (position.x + unit.dx < 0 || position.x + unit.dx > SIDE) unit.dx = -unit.dx
      if (position.y + unit.dy < 0 || position.y + unit.dy > SIDE) unit.dy = -unit.dy
      position.x += unit.dx
      position.y += unit.dy
    }
  }

  function pack(): void {
    for (const { link, packets } of peers)
      for (let packet; (packet = link.nextPacket());) packets.push(packet)
  }

  function deliver(): void {
    for (const { link, client, packets } of peers) {
      for (const packet of packets.splice(0)) assert.equal(client.receive(packet)._tag, 'Right')
      for (let packet; (packet = client.nextPacket());) link.receive(packet)
    }
  }

  function play(ticks: number): { updateMs: number; tickMs: number; packetsMs: number } {
    const times = { updateMs: 0, tickMs: 0, packetsMs: 0 }
    for (let tick = 0; tick < ticks; tick++) {
      move()
      times.updateMs += millisecondsOf(interest.update) / ticks
      times.tickMs += millisecondsOf(server.tick) / ticks
      times.packetsMs += millisecondsOf(pack) / ticks
      deliver()
    }
    return times
  }

  play(quick ? 100 : 200)
  const batches = Array.from({ length: quick ? 16 : 40 }, () => play(BATCH))
  peers.forEach(({ client }, index) => {
    const { x, y } = units[index]!.position
    for (const { id, position } of units) {
      const distance = Math.hypot(position.x - x, position.y - y)
      assert.ok(client.entities.has(id) ? distance <= RADIUS * 1.1 : distance > RADIUS)
    }
  })
  return {
    updateMs: median(batches.map(({ updateMs }) => updateMs)),
    tickMs: median(batches.map(({ tickMs }) => tickMs)),
    packetsMs: median(batches.map(({ packetsMs }) => packetsMs)),
    ofWholeTick: median(batches.map(({ updateMs, tickMs, packetsMs }) => updateMs / (tickMs + packetsMs))),
    ofTickAlone: median(batches.map(({ updateMs, tickMs }) => updateMs / tickMs)),
    seen: peers.reduce((sum, { client }) => sum + client.entities.size, 0) / LINKS,
  }
}
