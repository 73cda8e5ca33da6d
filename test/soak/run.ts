import assert from 'node:assert/strict'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { sharing } from '../../src/replication/world/server/shared-deltas.js'
import { randomOf } from '../world/model/damage.js'
import { ACTIONS, Simulation } from '../world/model/simulation.js'
import { weigh } from '../world/model/weigh.js'

// A long run on a bad network, with entities and clients coming and going. The model checks every packet.
// Usage: npm run test:soak [-- ticks [seed]]

const [ticks = 100_000, seed = 1] = process.argv.slice(2).map(Number)
const STAGES = 10
/** How much more the last stages may hold than the early ones. */
const TOLERANCE = 1.25

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc') as () => void

const random = randomOf(seed)

const simulation = new Simulation(
  {
    network: {
      seed,
      loss: 0.3,
      delay: 3,
      jitter: 2,
      reordering: 0.2,
      repeats: 0.05,
      rate: 3000,
      queue: 20_000,
    },
    maxEntities: 100,
    links: [
      { transport: 'unreliable', team: 'red' },
      { transport: 'unreliable', maxPacketBytes: 300, bytesPerTick: 600, visible: 'none', team: 'blue' },
      { transport: 'reliable' },
      { transport: 'reliable', team: 'red' },
    ],
  },
  4000,
)
const { server, peers } = simulation
// The quick tests reconnect so often that no connection would grow old.
const actions = ACTIONS.filter((action) => action !== 'reconnect')
const heaps: number[] = []
const engines: number[] = []

for (let stage = 1; stage <= STAGES; stage++) {
  while (server.currentTick < (ticks * stage) / STAGES) {
    simulation.run([actions[random() % actions.length]!, random(), random()])
    // The first client stays throughout. The others reconnect, or give way to new ones.
    const index = 1 + (random() % 3)
    if (random() % 3000 === 0) peers[index]!.connect()
    if (random() % 3000 === 0) simulation.replace(index)
  }
  collectGarbage()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  heaps.push(heapUsed + arrayBuffers)
  engines.push(weigh([server, ...peers.map(({ client }) => client)]))
  const { packetsSent, loss } = peers[0]!.link.stats
  console.log(
    `tick ${server.currentTick}: heap ${(heaps.at(-1)! / 2 ** 20).toFixed(1)} MiB, engine ${engines.at(-1)! >> 10} KiB, ${packetsSent} packets on the oldest link, loss ${loss.toFixed(2)}`,
  )
}

simulation.settle()
assert.ok(sharing.deltas > 0 && sharing.entries > 0, 'the links shared nothing')
for (const sizes of [heaps, engines]) {
  const [early, late] = [sizes.slice(1, 5), sizes.slice(-4)].map((some) =>
    some.reduce((sum, size) => sum + size),
  )
  assert.ok(late! < early! * TOLERANCE, `memory grew: ${sizes.join(', ')}`)
}
console.log('Converged, with flat memory.')
