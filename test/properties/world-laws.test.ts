import type { LinkOptions } from 'bitloom/replication'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { forge, seal } from '../world/forge.js'
import { CHANGES, isPermitted, KEYS } from '../world/model/game.js'
import { ACTIONS, Simulation, type Setup, type Step } from '../world/model/simulation.js'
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
  visible: fc.constantFrom('all', 'all', 'all', 'none'),
  priority: fc.constantFrom(undefined, (id: number) => 1 + (id % 3)),
})
const network = fc.record({
  seed: number,
  loss: fc.constantFrom(0, 0.1, 0.3, 0.6),
  burst: fc.constantFrom(1, 6),
  delay: fc.constantFrom(0, 1, 3, 20),
  jitter: fc.constantFrom(0, 2, 9),
  repeats: fc.constantFrom(0, 0.3),
  reordering: fc.constantFrom(0, 0.3),
})
const setup = fc.noBias(fc.record<Setup>({ network, links: fc.array(link, { minLength: 1, maxLength: 3 }) }))

/** A world that is under way, so that no run is spent on an empty one. */
function started(given: Setup): Simulation {
  const simulation = new Simulation(given)
  for (let seed = 1; seed <= 5; seed++) simulation.run(['spawn', seed, seed])
  return simulation
}

/** The packets of the first link, tick by tick. */
function packetsOf(simulation: Simulation, script: readonly Step[], afterStep = () => {}): string[] {
  const packets: string[] = []
  simulation.peers[0]!.onPacket = (packet) =>
    packets.push(`${simulation.server.currentTick}: ${Buffer.from(packet).toString('hex')}`)
  for (const step of [...script, ['tick', 0, 3] as const]) {
    simulation.run(step)
    afterStep()
  }
  return packets
}

/** Has every tick read other values in all the places that the first client cannot see. */
function scrambleHidden(simulation: Simulation): void {
  const { serve, server, peers } = simulation
  simulation.serve = () => {
    const truth = simulation.entities.map(({ state }) => ({ ...state }))
    for (const { id, type, state, owner, isDormant } of simulation.entities) {
      // What a dormant entity is last read as may come into view later.
      if (isDormant) continue
      for (const [at, key] of KEYS[type].entries()) {
        const isHidden = !peers[0]!.sees(id) || !isPermitted(key, owner === peers[0]!.name)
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
    const property = fc.property(setup, steps, (given, script) => {
      const simulation = started(given)
      for (const step of script) simulation.run(step)
      simulation.settle()
    })
    fc.assert(property, { numRuns: 50 * EFFORT })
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

  it('sends a client the same bytes whatever the hidden values are (law 3)', () => {
    const property = fc.property(setup, steps, (given, script) => {
      const scrambled = started(given)
      scrambleHidden(scrambled)
      expect(packetsOf(scrambled, script)).toEqual(packetsOf(started(given), script))
    })
    fc.assert(property, { numRuns: 25 * EFFORT })
  })

  it('gives a link that copies the shared stream the bytes that it would encode for itself', () => {
    const calm = stepsOf([...ACTIONS.filter((action) => action !== 'setVisible'), ...Array(20).fill('tick')])
    const property = fc.property(fc.constantFrom(undefined, 100, 200), calm, (maxPacketBytes, script) => {
      const given: Setup = { network: {}, links: [{ transport: 'reliable', maxPacketBytes }] }
      // A link that is measured never follows the stream.
      const measured = started(given)
      const measure = () => measured.peers[0]!.link.measureBandwidth(true)
      expect(packetsOf(started(given), script)).toEqual(packetsOf(measured, script, measure))
    })
    fc.assert(property, { numRuns: 20 * EFFORT })
  })

  const noise = fc.uint8Array({ minLength: 40, maxLength: 40 })

  it.each(['silence', 'garbage', 'false acknowledgements'])(
    'keeps its memory bounded under %s (law 5)',
    (abuse) => {
      const property = fc.property(
        link,
        fc.array(number, { minLength: 50, maxLength: 50 }),
        noise,
        (options, seeds, bytes) => {
          const simulation = started({
            network: {},
            links: [{ ...options, transport: 'unreliable', maxQueuedBytes: 4000 }],
          })
          const peer = simulation.peers[0]!
          const { link } = peer
          peer.exchange = () => {
            while (link.nextPacket());
            const now = simulation.server.currentTick
            link.send(now % 2 === 0 ? 'note' : 'ping', { serial: now, body: bytes })
            if (abuse === 'garbage') {
              link.receive(seal(bytes.map((byte, at) => byte * now + at)))
              link.receive(
                forge()
                  .bits('0 0 1')
                  .count(now)
                  .piece(1 + (now % 50), false, bytes)
                  .bits('0')
                  .sealed(),
              )
            } else if (abuse !== 'silence') {
              const newest = Math.max(link.stats.packetsSent + 5 - (seeds[now % 50]! % 60), 0)
              link.receive(
                forge()
                  .bits('0 1')
                  .count(newest)
                  .bits('1')
                  .uint(seeds[now % 49]! * 4095, 32)
                  .bits('0')
                  .sealed(),
              )
            }
          }
          const churn = ['tick', 'spawn', 'change', 'despawn', 'toggleSight', 'setOwner']
          const peakOver = (ticks: number): number => {
            let peak = 0
            for (let tick = 0; tick < ticks; tick++) {
              churn.forEach((action, at) =>
                simulation.run([action, seeds[(tick + at) % 50]!, seeds[(tick * at) % 50]! * 4]),
              )
              if (tick % 250 === 249) peak = Math.max(peak, weigh(link))
            }
            return peak
          }
          const early = peakOver(1250)
          expect(peakOver(1250)).toBeLessThan(early * 1.25)
        },
      )
      fc.assert(property, { numRuns: EFFORT, endOnFailure: true })
    },
  )
})
