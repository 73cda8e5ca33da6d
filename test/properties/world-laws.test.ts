import assert from 'node:assert/strict'
import type { LinkOptions } from 'bitloom/replication'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { sharing } from '../../src/replication/world/server/shared-deltas.js'
import { damaged, randomDamage, randomOf } from '../world/model/damage.js'
import { CHANGES, isPermitted, KEYS } from '../world/model/game.js'
import { ACTIONS, isTeammate, Simulation, type Setup, type Step } from '../world/model/simulation.js'
import { weigh } from '../world/model/weigh.js'
import { pair, unit } from '../world/pair.js'

// The laws that these tests cite by number are in docs/protocol.md, under "Laws".

/** Multiplies the number of runs, for a longer search. */
const EFFORT = Number(process.env.BITLOOM_EFFORT ?? 1)
const TIMEOUT = 60_000 * EFFORT

const number = fc.noBias(fc.nat(1 << 20))
const stepsOf = (actions: string[]) =>
  fc.array<Step>(fc.tuple(fc.noBias(fc.constantFrom(...actions)), number, number), {
    maxLength: 200,
    size: 'max',
  })
const steps = stepsOf(ACTIONS)

const link = fc.record<LinkOptions>({
  transport: fc.constantFrom('unreliable', 'reliable'),
  maxPacketBytes: fc.constantFrom(undefined, 64, 150, 400),
  bytesPerTick: fc.constantFrom(undefined, undefined, undefined, 100, 500),
  visible: fc.constantFrom('all', 'all', 'none'),
  priority: fc.constantFrom(undefined, (id: number) => 1 + (id % 3)),
  team: fc.constantFrom('red', 'blue', undefined),
})
const network = fc.record({
  seed: number,
  loss: fc.constantFrom(0, 0.1, 0.3, 0.6),
  burst: fc.constantFrom(1, 6),
  delay: fc.constantFrom(0, 1, 3, 3, 20, 31, 40),
  jitter: fc.constantFrom(0, 2, 9),
  repeats: fc.constantFrom(0, 0.3),
  reordering: fc.constantFrom(0, 0.3),
  rate: fc.constantFrom(Infinity, Infinity, 300, 2000),
  queue: fc.constantFrom(Infinity, 3000),
})
const setup = fc.noBias(
  fc.record<Setup>({
    network,
    links: fc.array(link, { minLength: 1, maxLength: 3 }),
    maxEntities: fc.constantFrom(6, 24, 150),
  }),
)

/** A world that is under way, so that no run is spent on an empty one. */
function started(given: Setup): Simulation {
  const simulation = new Simulation(given)
  for (let seed = 1; seed <= 5; seed++) simulation.run(['spawn', seed, seed])
  for (const { link, isOpen, exceptions } of simulation.peers)
    for (const { id } of isOpen ? [] : simulation.entities) {
      link.show(id)
      exceptions.add(id)
    }
  return simulation
}

/** The packets of the first link, tick by tick. */
function packetsOf(simulation: Simulation, script: readonly Step[]): string[] {
  const packets: string[] = []
  simulation.peers[0]!.onPacket = (packet) =>
    packets.push(`${simulation.server.currentTick}: ${Buffer.from(packet).toString('hex')}`)
  for (const step of [...script, ['tick', 0, 3] as const]) simulation.run(step)
  return packets
}

/** Has every tick read other values in all the places that the first client cannot see. */
function scrambleHidden(simulation: Simulation): void {
  const { serve, server, peers } = simulation
  simulation.serve = () => {
    const truth = simulation.entities.map(({ state }) => ({ ...state }))
    for (const entity of simulation.entities) {
      const { id, type, state, owner, isDormant } = entity
      // What a dormant entity is last read as may come into view later.
      if (isDormant) continue
      for (const [at, key] of KEYS[type].entries()) {
        const isHidden =
          !peers[0]!.sees(entity) ||
          !isPermitted(key, owner === peers[0]!.name, isTeammate(entity, peers[0]!))
        const seed = server.currentTick * 31 + id * 7 + at
        if (isHidden && seed % 3 !== 0) state[key] = CHANGES[key]!(seed * 5, state[key] as never)
      }
    }
    serve()
    simulation.entities.forEach(({ state }, at) => Object.assign(state, { target: undefined }, truth[at]))
  }
  // The others are sent the scrambled values, which the model does not know of.
  for (const other of peers.slice(1)) other.exchange = () => void other.link.nextPacket()
}

describe('over random worlds, actions and networks', { timeout: TIMEOUT }, () => {
  // The model checks sizes, budgets, states and the order of messages at every packet.
  it('converges within its limits, and nothing goes back in time (laws 1, 2 and 4)', () => {
    let lastStates = 0
    const property = fc.property(setup, steps, (given, script) => {
      const simulation = started(given)
      for (const step of script) simulation.run(step)
      simulation.settle()
      for (const { lastStatesSeen } of simulation.peers) lastStates += lastStatesSeen
    })
    fc.assert(property, { numRuns: 30 * EFFORT, endOnFailure: true })
    expect(lastStates).toBeGreaterThan(100)
  })

  it('fills packets and budgets to the brim, and never beyond (law 2)', () => {
    const sizes = fc.noBias(fc.integer({ min: 64, max: 300 }))
    const property = fc.property(
      link,
      sizes,
      fc.option(sizes, { nil: undefined }),
      number,
      (options, maxPacketBytes, bytesPerTick, seed) => {
        const { server, link, run } = pair({ ...options, maxPacketBytes, bytesPerTick, visible: 'all' })
        const states = Array.from({ length: 200 }, () => unit())
        for (const state of states) server.spawn('unit', state)
        for (let tick = 0; tick < 30; tick++) {
          states.forEach((state, at) => (state.x = (at * seed) % 3 === 0 ? (tick * at) % 1000 : 0))
          if (tick % 3 === 0) link.send('chat', 'x'.repeat((seed + tick) % 90))
          const lengths = run().map(({ length }) => length)
          expect(Math.max(...lengths)).toBeLessThan(maxPacketBytes + 1)
          expect(lengths.reduce((sum, length) => sum + length, 0)).toBeLessThan(
            (bytesPerTick ?? Infinity) + 1,
          )
        }
        expect(link.stats.packetsLost).toEqual(0)
      },
    )
    fc.assert(property, { numRuns: 15 * EFFORT })
  })

  it('sends a client the same bytes whatever the values of hidden entities, other owners and enemies are (law 3)', () => {
    const property = fc.property(setup, steps, (given, script) => {
      const scrambled = started(given)
      scrambleHidden(scrambled)
      expect(packetsOf(scrambled, script)).toEqual(packetsOf(started(given), script))
    })
    fc.assert(property, { numRuns: 10 * EFFORT, endOnFailure: true })
  })

  it.each(['reliable', 'unreliable'] as const)(
    'gives one %s link among many the bytes that it would encode for itself',
    (transport) => {
      const calm = stepsOf([
        ...ACTIONS.filter((action) => !['setVisible', 'wait'].includes(action)),
        ...Array(20).fill('tick'),
      ])
      const shared = { deltas: 0, entries: 0 }
      const property = fc.property(
        fc.array(link, { minLength: 3, maxLength: 3 }),
        number,
        calm,
        ([own, ...others], seed, script) => {
          const options = { ...own, transport, visible: seed % 4 === 0 ? 'none' : 'all' } as const
          const given: Setup = {
            network: { seed, delay: seed % 3, loss: (seed % 2) / 20 },
            links: [options, options, ...others],
            maxEntities: 100,
          }
          const run = (isMeasured: boolean) => {
            const simulation = started(given)
            const peer = simulation.peers[0]!
            // It goes last, so that it finds what the others have encoded. A link that is measured takes none of that.
            const { exchange } = peer
            const last = simulation.peers.at(-1)!
            const exchangeLast = last.exchange
            peer.exchange = () => {}
            last.exchange = () => {
              exchangeLast.call(last)
              if (isMeasured) peer.link.measureBandwidth(true)
              const before = { ...sharing }
              exchange.call(peer)
              if (isMeasured) assert.deepEqual(sharing, before)
              shared.deltas += sharing.deltas - before.deltas
              shared.entries += sharing.entries - before.entries
            }
            return packetsOf(simulation, script)
          }
          expect(run(false)).toEqual(run(true))
        },
      )
      fc.assert(property, { numRuns: 8 * EFFORT, endOnFailure: true })
      expect(shared.deltas).toBeGreaterThan(50)
      expect(shared.entries).toBeGreaterThan(50)
    },
  )

  it.each([
    'silence',
    'no acknowledgements',
    'damaged packets',
    'replayed packets',
    'a slow path',
    'a good client',
  ])('keeps the memory of both ends bounded with %s (law 5)', (abuse) => {
    const property = fc.property(link, number, (options, seed) => {
      const random = randomOf(seed)
      const simulation = new Simulation(
        {
          network: { seed, delay: 2, loss: 0.1 },
          links: [
            {
              ...options,
              transport: 'unreliable',
              maxQueuedBytes: 4000,
              ...(abuse === 'a slow path' && { bytesPerTick: 64 }),
            },
          ],
        },
        5000,
      )
      const { server } = simulation
      const peer = simulation.peers[0]!
      const { link, client } = peer
      for (let tick = 0; tick < 20; tick++) simulation.tick()
      if (abuse === 'silence') peer.outageUntil.down = Infinity
      if (abuse === 'no acknowledgements') peer.outageUntil.up = Infinity
      if (abuse === 'damaged packets') peer.expectLast = () => {}
      const answers: Uint8Array[] = []
      let abused = 0
      if (abuse.endsWith('packets'))
        // The link believes some of it, so the client's state is no longer the model's business.
        peer.exchange = () => {
          for (let packet; (packet = link.nextPacket());) if (random() % 10 > 0) client.receive(packet)
          if (client.stats.queuedBytes < 2000)
            client.send('note', { serial: 0, body: new Uint8Array(random() % 100) })
          for (let packet; (packet = client.nextPacket());) {
            answers.push(packet)
            const bad =
              abuse === 'damaged packets'
                ? damaged(packet, randomDamage(random))
                : answers[random() % answers.length]!
            const result = link.receive(bad)
            if (result._tag === 'Right' && result.right === 'accepted') abused++
            link.receive(packet)
          }
        }
      if (abuse.endsWith('packets'))
        peer.toServer.note = peer.toServer.ping = peer.toClient.note = peer.toClient.ping = () => {}
      const churn = ['spawn', 'change', 'change', 'change', 'toggleSight', 'setOwner', 'setTeam']
      const peakOver = (ticks: number): number[] => {
        let peaks = [0, 0]
        for (let tick = 0; tick < ticks; tick++) {
          for (const action of churn) simulation.run([action, random(), random()])
          if (simulation.entities.length > 10) simulation.run(['despawn', random(), random()])
          if (!peer.isOpen) simulation.run(['setVisible', 4095, 0])
          peer.send(true, server.currentTick % 2 === 0, 4)
          simulation.tick()
          if (tick % 100 === 99) peaks = [link, client].map((end, at) => Math.max(peaks[at]!, weigh(end)))
        }
        return peaks
      }
      const [early, late] = [peakOver(1000), peakOver(1000)]
      // A lie can jam the link at any moment. Its windows of packets and fragments then fill up, once.
      for (const end of [0, 1])
        expect(late[end]).toBeLessThan(abuse === 'damaged packets' ? 1 << 20 : early[end]! * 1.4)
      if (abuse === 'damaged packets') expect(abused).toBeGreaterThan(5)
      if (abuse === 'replayed packets') expect(link.stats.packetsDiscarded).toBeGreaterThan(500)
    })
    fc.assert(property, { numRuns: EFFORT, endOnFailure: true })
  })
})
