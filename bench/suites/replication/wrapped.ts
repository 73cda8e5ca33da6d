import assert from 'node:assert/strict'
import { asReceived, optional, quantized, struct, vec3, type AnyCodec } from 'bitloom'
import { component, createClient, createServer, protocol, since } from 'bitloom/replication'
import type { Metrics } from '../../harness/suite.js'
import { crowd } from './crowd.js'
import { Peer } from './peer.js'
import { POSE, REACH } from './scene.js'

export type Wrapper = 'plain' | 'optional' | 'since'

const UNCOUNTED_TICKS = 20
const COUNTED_TICKS = 100

/** The bytes of a tick for 1,000 moving positions, on a reliable link. A wrapped position is always present. */
export function countWrappedBytes(wrapper: Wrapper): Metrics {
  const plain = vec3(quantized({ min: -REACH.walker, max: REACH.walker, bits: 16 }))
  const codecs: Record<Wrapper, AnyCodec> = {
    plain,
    optional: optional(plain),
    since: since(2, plain, { default: { x: 0, y: 0, z: 0 } }),
  }
  // Inside a struct, which is the harder case: a component resolves the versions of its own fields up front.
  const body = struct({ position: codecs[wrapper] as typeof plain })
  const Entity = component({ body }, { condition: 'onChange' })
  const Game = protocol({ components: { entity: Entity } })
  const server = createServer(Game)
  const link = server.connect('client', { transport: 'reliable' })
  const peer = new Peer(createClient(Game, { transport: 'reliable' }), undefined)

  // Noise would add the same bits to both sides, and so hide part of the wrapper's cost.
  const scene = crowd({ entities: 1000, clients: 1, moving: 1, noise: 0 })
  const positionOf = (index: number) => {
    const at = index * POSE
    return { x: scene.poses[at]!, y: scene.poses[at + 1]!, z: scene.poses[at + 2]! }
  }
  const entities = Array.from({ length: scene.entities }, (_, index) => ({
    body: { position: positionOf(index) },
  }))
  const ids = entities.map((entity) => server.spawn('entity', entity))

  function play(ticks: number): number {
    const before = link.stats.bytesSent
    for (let tick = 0; tick < ticks; tick++) {
      for (const index of scene.step().moved) entities[index]!.body.position = positionOf(index)
      peer.toServer.deliver(link)
      assert.deepEqual(server.tick(), [])
      peer.fromServer.collect(link)
      peer.carryDown(peer.fromServer.take())
      peer.answer()
      peer.carryUp()
    }
    return (link.stats.bytesSent - before) / ticks
  }

  play(UNCOUNTED_TICKS)
  const bytes = play(COUNTED_TICKS)
  const received = ids.map((id) => peer.client.entities.get(id)?.state)
  assert.deepEqual(received, entities.map(asReceived(Entity.codec)))
  return { bytes }
}
