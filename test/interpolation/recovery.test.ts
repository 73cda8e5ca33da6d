import { createServer } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { Game, rig, stepsOf, TRANSPORTS } from './rig.js'

const LENGTHS = [1, 2, 3, 5, 8, 12, 13, 15, 40, 300]

function moving(setup: Parameters<typeof rig>[0]) {
  const world = rig(setup)
  const cart = { x: 0 }
  const id = world.server.spawn('cart', cart)
  const step = () => void cart.x++
  world.play(50, step)
  function expectSteady(settling: number) {
    const shown: number[] = []
    world.play(settling, step)
    world.play(20, step, () => shown.push(world.x(id)!))
    for (const each of stepsOf(shown)) expect(Math.abs(each * 4 - 1)).toBeLessThan(0.1)
    expect(Math.abs(world.client.tick + 1 - world.playback.delay - shown.at(-1)!)).toBeLessThan(0.2)
  }
  function tickUnseen(ticks: number) {
    for (let count = 0; count < ticks; count++) {
      step()
      world.tick()
    }
  }
  return { world, id, step, tickUnseen, expectSteady }
}

describe.each([1, 2, 6])('a playback with a delay of %i', (delay) => {
  it.each(LENGTHS)('goes straight on after a frame of %i ticks', (length) => {
    const { world, tickUnseen, expectSteady } = moving({ delay })
    tickUnseen(length)
    world.playback.advance(length)
    expectSteady(0)
  })

  it.each(LENGTHS)('recovers from %i ticks that no frame reports', (length) => {
    const { tickUnseen, expectSteady } = moving({ delay })
    tickUnseen(length)
    expectSteady(10)
  })

  it.each(LENGTHS)('recovers from a frame of %i ticks whose packets come after it', (length) => {
    const { world, tickUnseen, expectSteady } = moving({ delay })
    world.playback.advance(length)
    tickUnseen(length)
    expectSteady(10)
  })

  it.each(LENGTHS)('recovers from a stall of the server for %i ticks', (length) => {
    const { world, expectSteady } = moving({ delay })
    for (let count = 0; count < length; count++) world.frames()
    expectSteady(10)
  })
})

describe('a playback', () => {
  it.each([0.8, 0.9, 0.98, 1.02, 1.1, 1.2])('follows when its frames report %f of the time', (rate) => {
    const { world, id, step } = moving({ delay: 3 })
    const shown: number[] = []
    for (let count = 0; count < 300; count++) {
      step()
      world.tick()
      world.frames(() => shown.push(world.x(id)!), rate)
      expect(Math.abs(world.client.tick - 2 - world.playback.shownTick)).toBeLessThan(2)
    }
    expect(Math.min(...stepsOf(shown))).toBeGreaterThan(0.15)
  })

  it('lets nothing pile up with no frames', () => {
    const { world, id, tickUnseen } = moving({})
    for (let count = 1; count <= 200; count++) {
      world.link.send('boom', count)
      tickUnseen(1)
    }
    expect([world.playback.shownTick, world.x(id), world.log.at(-1)]).toEqual([236, 236, 'boom 186'])
  })
})

describe.each(TRANSPORTS)('a reconnect over a %s link', (transport) => {
  const cases = [1, 2, 3].flatMap((seed) => [
    { seed, bytesPerTick: Infinity, isMoving: seed > 1 },
    { seed, bytesPerTick: 120, isMoving: seed > 1 },
  ])

  it.each(cases)('keeps what stays and drops what went: %o', ({ seed, bytesPerTick, isMoving }) => {
    const network = transport === 'reliable' ? {} : { seed, loss: 0.1, delay: 2, jitter: 2 }
    const world = rig({ transport, network, link: bytesPerTick < Infinity ? { bytesPerTick } : {} })
    const carts = Array.from({ length: 60 }, (_, x) => ({ x }))
    const [gone, ...ids] = carts.map((cart) => world.server.spawn('cart', cart))
    const step = () => isMoving && carts.forEach((cart) => cart.x++)
    world.play(80, step)
    const before = ids.map((id) => world.playback.entities.get(id))
    world.log.length = 0
    world.server.despawn(gone!)
    world.reconnect()
    world.exchange()
    world.play(120, step)
    expect(world.log).toEqual([`reconnected ${gone}`])
    ids.forEach((id, at) => expect(world.playback.entities.get(id)).toBe(before[at]))
  })

  it.each([0, 100])('follows a restarted server that has run for %i ticks', (age) => {
    const world = rig({ transport })
    for (const x of [1, 2, 3]) world.server.spawn('cart', { x })
    world.play(50, () => world.link.send('boom', 0))
    const server = createServer(Game)
    const ids = [server.spawn('cart', { x: 10 }), server.spawn('rock', { x: 20 })]
    for (let count = 0; count < age; count++) server.tick()
    world.reconnect(server)
    world.play(30, undefined, () => expect(ids.map(world.x)).not.toContain(undefined))
    const shown = [...world.playback.entities.values()].map(({ type, state }) => `${type} ${state.x}`)
    expect(shown.sort()).toEqual(['cart 10', 'rock 20'])
    expect(world.log.filter((line) => line === 'boom 0')).toHaveLength(50)
    expect(world.playback.shownTick).toBe(world.client.tick - 1)
  })
})
