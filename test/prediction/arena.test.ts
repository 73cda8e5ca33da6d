import { createClient, createPlayback, createPrediction, createServer } from 'bitloom/replication'
import { checkDeterminism, simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { afterEach, expect, it, vi } from 'vitest'
import { createGame } from '../../examples/arena/game.js'
import { createTally } from '../../examples/arena/page/tally.js'
import { Arena, transport, type Controls, type Ship } from '../../examples/arena/protocol.js'
import { flight, hasFired, trace } from '../../examples/arena/ship.js'

afterEach(() => void vi.restoreAllMocks())

const IDLE = { left: false, right: false, thrust: false, fire: false }

/** The arena's game, with seeded orbs and no sockets. */
function openArena(conditions: NetworkOptions) {
  let seed = 1
  vi.spyOn(Math, 'random').mockImplementation(() => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff)
  const server = createServer(Arena)
  const stepGame = createGame(server)
  const network = simulatedNetwork(conditions)
  const turns: ((tick: number) => void)[] = []

  function join(name: string, controlsAt: (tick: number) => Controls) {
    const link = server.connect(name, { transport, visible: 'none' })
    const client = createClient(Arena, { transport })
    const playback = createPlayback(client, { delay: 2, maxDelay: 8 })
    const me = createPrediction(client, flight, { playback })
    const pilot = { client, me, tally: createTally(client), corrections: 0 }
    me.onCorrection(() => pilot.corrections++)
    const [up, down] = [network.channel(), network.channel()]
    turns.push((tick) => {
      for (let packet; (packet = link.nextPacket());) down.send(packet)
      for (const packet of down.receive()) client.receive(packet)
      playback.advance(1)
      if (me.push(controlsAt(tick)) && hasFired(me.state!)) {
        const others = [...playback.entities.values()].filter(({ id }) => id !== me.id)
        pilot.tally.expect(me.state!.shotNumber, trace(me.state!, others).target)
      }
      for (let packet; (packet = client.nextPacket());) up.send(packet)
      for (const packet of up.receive()) link.receive(packet)
    })
    return pilot
  }

  function run(ticks: number) {
    for (let tick = 0; tick < ticks; tick++) {
      stepGame()
      expect(server.tick()).toEqual([])
      for (const turn of turns) turn(server.currentTick)
      network.tick()
    }
  }
  return { server, join, run }
}

/** One pilot weaves and fires. */
function play(rewind: boolean, conditions: NetworkOptions) {
  const { join, run } = openArena(conditions)
  const pilot = join('pilot', (tick) => ({
    ...IDLE,
    left: tick % 90 < 12,
    thrust: tick % 60 < 20,
    fire: tick > 40,
  }))
  pilot.client.send('settings', { rewind, interest: false })
  run(400)
  expect(pilot.tally.aimed).toBeGreaterThan(10)
  return { corrections: pilot.corrections, shareOfHits: pilot.tally.hit / pilot.tally.aimed }
}

it("the arena's step is deterministic", () => {
  expect(() => checkDeterminism(flight)).not.toThrow()
})

it('lands every aimed shot at 200 ms each way, and few without rewind', () => {
  expect(play(true, { delay: 6 })).toEqual({ corrections: 0, shareOfHits: 1 })
  expect(play(false, { delay: 6 }).shareOfHits).toBeLessThan(0.5)
})

it('needs no correction at 10% loss', () => {
  const { corrections, shareOfHits } = play(true, { delay: 6, loss: 0.1 })
  expect(corrections).toBe(0)
  expect(shareOfHits).toBeGreaterThan(0.8)
})

it('pushes a ship that is hit, with one correction for its pilot', () => {
  const { server, join, run } = openArena({ delay: 3 })
  const shooter = join('shooter', (tick) => ({ ...IDLE, fire: tick === 60 }))
  const victim = join('victim', () => IDLE)
  run(30)
  const { x, y } = shooter.me.state!.position
  Object.assign((server.entities.get(victim.me.id!)!.state as Ship).position, { x: x + 30, y })
  run(25)
  victim.corrections = 0
  run(80)
  expect([shooter.me.state!.score, shooter.corrections, victim.corrections]).toEqual([1, 0, 1])
  expect(victim.me.state!.position.x).toBeGreaterThan(x + 100)
})
