import { createClient, createPlayback, createPrediction, createServer } from 'bitloom/replication'
import { checkDeterminism, simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { afterEach, expect, it, vi } from 'vitest'
import { createGame } from '../../examples/arena/game.js'
import { createTally } from '../../examples/arena/page/tally.js'
import { Arena, transport } from '../../examples/arena/protocol.js'
import { flight, hasFired, trace } from '../../examples/arena/ship.js'

afterEach(() => void vi.restoreAllMocks())

/** A pilot who weaves and fires, from wall to wall. */
function play(rewind: boolean, conditions: NetworkOptions) {
  let seed = 1
  vi.spyOn(Math, 'random').mockImplementation(() => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff)
  const server = createServer(Arena)
  const stepGame = createGame(server)
  const link = server.connect('pilot', { transport, visible: 'none' })
  const client = createClient(Arena, { transport })
  const playback = createPlayback(client, { delay: 2, maxDelay: 8 })
  const me = createPrediction(client, flight, { playback })
  const tally = createTally(client)
  const network = simulatedNetwork(conditions)
  const [up, down] = [network.channel(), network.channel()]
  let corrections = 0
  me.onCorrection(() => corrections++)
  client.send('settings', { rewind, interest: false })

  for (let tick = 0; tick < 400; tick++) {
    for (const packet of up.receive()) link.receive(packet)
    stepGame()
    expect(server.tick()).toEqual([])
    for (let packet; (packet = link.nextPacket());) down.send(packet)
    for (const packet of down.receive()) client.receive(packet)
    playback.advance(1)
    const controls = {
      left: tick % 90 < 12,
      right: false,
      thrust: tick % 60 < 20,
      fire: tick > 40 && tick % 280 < 140,
    }
    if (me.push(controls) && hasFired(me.state!)) {
      const others = [...playback.entities.values()].filter(({ id }) => id !== me.id)
      tally.expect(me.state!.shotNumber, trace(me.state!, others).target)
    }
    for (let packet; (packet = client.nextPacket());) up.send(packet)
    network.tick()
  }
  expect(tally.aimed).toBeGreaterThan(10)
  return { corrections, shareOfHits: tally.hit / tally.aimed }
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
