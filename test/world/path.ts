import { angle, bytes, quantized, string, vec3 } from 'bitloom'
import { component, createClient, createServer, initialOnly, protocol, unreliable } from 'bitloom/replication'
import { simulatedNetwork, type NetworkConditions } from 'bitloom/testing'
import { deliver, drain } from './pair.js'

const Walker = component(
  {
    name: initialOnly(string()),
    at: vec3(quantized({ min: -512, max: 512, step: 0.01 })),
    yaw: angle({ bits: 10 }),
  },
  { condition: 'onChange' },
)
const Walkers = protocol({
  components: { walker: Walker },
  toServer: { upload: bytes(), input: unreliable(bytes()) },
})

/** A world in which every entity moves in every tick, and one unreliable client whose two directions can differ. */
export function walkOver(count: number, conditions: NetworkConditions, seed = 1) {
  const server = createServer(Walkers)
  const walkers = Array.from({ length: count }, (_, index) => ({
    name: `player_${index}`,
    at: { x: 0, y: 0, z: 0 },
    yaw: 0,
  }))
  for (const walker of walkers) server.spawn('walker', walker)
  const link = server.connect('alice', { transport: 'unreliable' })
  const client = createClient(Walkers, { transport: 'unreliable' })
  const downward = simulatedNetwork({ ...conditions, seed })
  const upward = simulatedNetwork({ ...conditions, rate: Infinity, queue: Infinity, seed: seed + 1000 })
  const [down, up] = [downward.channel(), upward.channel()]

  function step() {
    walkers.forEach((walker, index) => {
      const radius = 20 + ((index * 37) % 100)
      const turn = index + server.currentTick / 12 / radius
      walker.at.x = radius * Math.cos(turn)
      walker.at.z = radius * Math.sin(turn)
      walker.yaw = turn * 57.3
    })
    deliver(up.receive(), link)
    server.tick()
    drain(link).forEach(down.send)
    deliver(down.receive(), client)
    drain(client).forEach(up.send)
    downward.tick()
    upward.tick()
  }

  /** The age in ticks of the client's oldest state. */
  function staleness() {
    let oldest = client.entities.size < count ? 0 : Infinity
    for (const { tick } of client.entities.values()) oldest = Math.min(oldest, tick)
    return server.currentTick - oldest
  }

  /** Gives the bytes sent in a mean tick, how many ticks held something back, and the worst of the rest. */
  function run(ticks: number, eachTick?: () => void) {
    const seen = { sent: -link.stats.bytesSent, heldTicks: 0, queued: 0, queuedUp: 0, staleness: 0 }
    for (let tick = 0; tick < ticks; tick++) {
      eachTick?.()
      step()
      if (link.waitingEntities > 0) seen.heldTicks++
      seen.queued = Math.max(seen.queued, down.queuedBytes)
      seen.queuedUp = Math.max(seen.queuedUp, up.queuedBytes)
      seen.staleness = Math.max(seen.staleness, staleness())
    }
    return { ...seen, sent: (seen.sent + link.stats.bytesSent) / ticks }
  }

  return { server, link, client, downward, upward, run }
}

/** The bytes a tick that the world takes on a path with no limit. */
export function wantOf(count: number, delay: number): number {
  const { run } = walkOver(count, { delay })
  run(4 * delay + 30)
  return Math.round(run(30).sent)
}
