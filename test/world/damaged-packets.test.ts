import assert from 'node:assert/strict'
import { createClient, type Transport } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { damaged, randomDamage, randomOf } from './model/damage.js'
import { Game, TYPES } from './model/game.js'
import { ACTIONS, Simulation } from './model/simulation.js'
import { weigh } from './model/weigh.js'

const EFFORT = Number(process.env.BITLOOM_EFFORT ?? 1)
const SEED = Number(process.env.BITLOOM_SEED ?? 1)
const PACKETS = 120
/** What the runtime says of a slip in the decoder, and what such a slip leaves in a message. */
const ACCIDENT =
  /Cannot read|Cannot set|is not (a function|iterable)|Invalid .*length|out of bounds|undefined|NaN/

/** The packets that reach one client of a busy world, and what it holds in the end. */
function record(transport: Transport, seed: number) {
  const random = randomOf(seed)
  const simulation = new Simulation({
    network: { seed, loss: 0.1, delay: 2, jitter: 2 },
    links: [{ transport, team: 'red', maxPacketBytes: seed % 2 === 0 ? 300 : 1200 }],
    maxEntities: 40,
  })
  const peer = simulation.peers[0]!
  const packets: Uint8Array[] = []
  /** For each packet, how often the client was drained before it. That decides which packets count as late. */
  const frames: number[] = []
  let lastTick = 1
  peer.beforeDelivery = (packet) => {
    packets.push(packet)
    frames.push(simulation.server.currentTick - lastTick)
    lastTick = simulation.server.currentTick
  }
  // A client that replays the packets has sent no messages that they could acknowledge.
  peer.toServer.send = () => {}
  const actions = ACTIONS.filter(
    (action) => !['reconnect', 'wait', 'outage', 'stall', 'setVisible'].includes(action),
  )
  while (packets.length < PACKETS) {
    simulation.run([actions[random() % actions.length]!, random(), random()])
    simulation.run(['change', random(), random()])
  }
  simulation.settle()
  return { packets, frames, entities: peer.client.entities }
}

function listening(transport: Transport) {
  const client = createClient(Game, { transport })
  const log: unknown[] = []
  for (const type of TYPES) {
    client.onSpawn(type, ({ id, state }) => log.push([id, { ...state }]))
    client.onChange(type, ({ id, state }, changed) => log.push([id, { ...state }, changed]))
    client.onRemove(type, ({ id, state }, reason) => log.push([id, { ...state }, reason]))
  }
  client.onMessage('note', (value) => log.push(value))
  client.onMessage('ping', (value) => log.push(value))
  client.onIssue(({ message }) => assert.doesNotMatch(message, ACCIDENT))
  function accepts(packet: Uint8Array): boolean {
    const result = client.receive(packet)
    if (result._tag === 'Right') return result.right === 'accepted'
    assert.doesNotMatch(result.left.message, ACCIDENT)
    assert.ok(!('cause' in result.left), result.left.message)
    return false
  }
  const drain = (frames: number) => {
    for (let frame = 0; frame < frames; frame++) while (client.nextPacket());
  }
  return { client, log, accepts, drain }
}

describe.each(['unreliable', 'reliable'] as const)(
  'a %s client that is given damaged packets',
  (transport) => {
    const seeds = Array.from({ length: 2 * EFFORT }, (_, at) => SEED * 1000 + at)

    it.each(seeds)(
      'stays sound, and is unchanged by those that it refuses (seed %i)',
      { timeout: 60_000 },
      (seed) => {
        const random = randomOf(seed)
        const { packets, frames, entities } = record(transport, seed)
        // A byte too many is found last of all, when everything else has been staged.
        const refused = packets.map((packet) => [damaged(packet, (body) => body.push(1))])
        let acceptedCount = 0
        for (let place = 0; place < PACKETS; place += 2) {
          const { client, accepts, drain } = listening(transport)
          for (let at = 0; at <= place; at++) {
            drain(frames[at]!)
            if (at < place) accepts(packets[at]!)
          }
          for (let tries = 0; tries < 20; tries++) {
            const packet = damaged(packets[place]!, randomDamage(random))
            if (!accepts(packet)) refused[place]!.push(packet)
            else {
              acceptedCount++
              break
            }
          }
          // The client may now hold what no server sent, and must survive whatever follows.
          for (const [at, packet] of packets.slice(place, place + 40).entries()) {
            drain(frames[place + at]!)
            if (at % 4 === 3) accepts(damaged(packet, randomDamage(random)))
            accepts(packet)
          }
          if (place % 10 === 0) expect(weigh(client)).toBeLessThan(4 << 20)
        }
        expect(acceptedCount).toBeGreaterThan(10)
        expect(refused.flat().length).toBeGreaterThan(packets.length + 10)

        const [clean, troubled] = [listening(transport), listening(transport)]
        packets.forEach((packet, place) => {
          for (const { drain } of [clean, troubled]) drain(frames[place]!)
          for (const bad of refused[place]!) expect(troubled.accepts(bad)).toBe(false)
          expect(troubled.accepts(packet)).toBe(clean.accepts(packet))
        })
        assert.deepEqual(troubled.log, clean.log)
        assert.deepEqual(troubled.client.entities, entities)
      },
    )
  },
)
