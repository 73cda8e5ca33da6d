import { describe, expect, it } from 'vitest'
import { dice, rig, TRANSPORTS } from './rig.js'

const SEEDS = [1, 2, 3, 4, 5]

/** Carts that only go forwards, and start, stop, spawn and despawn at random. `path` has each one's x by tick. */
function traffic(world: ReturnType<typeof rig>, seed: number, count: number, turnover: number) {
  const random = dice(seed)
  const carts = new Map<number, { state: { x: number }; speed: number }>()
  const lives = new Map<number, { from: number; until: number; path: number[] }>()
  let tick = 0
  function step() {
    tick++
    for (const [id, cart] of carts) {
      if (random() < 0.15) cart.speed = cart.speed > 0 ? 0 : 1 + random()
      if (tick - lives.get(id)!.from > 8 && random() < turnover) {
        world.server.despawn(id)
        carts.delete(id)
        lives.get(id)!.until = tick
      } else cart.state.x += cart.speed
      lives.get(id)!.path[tick] = cart.state.x
    }
    while (carts.size < count) {
      const state = { x: 0 }
      const id = world.server.spawn(random() < 0.8 ? 'cart' : 'rock', state)
      carts.set(id, { state, speed: 0 })
      lives.set(id, { from: tick, until: Infinity, path: Object.assign([], { [tick]: 0 }) })
    }
  }
  function truth(id: number, time: number) {
    const { path, until } = lives.get(id)!
    const [early, late] = [Math.floor(time), Math.ceil(time)].map((at) => path[Math.min(at, until)]!)
    return early! + (late! - early!) * (time % 1)
  }
  return { step, lives, truth }
}

describe.each(TRANSPORTS)('a playback over a %s link', (transport) => {
  it.each(SEEDS)('shows exactly the world at shownTick, if the delay covers the jitter (seed %i)', (seed) => {
    const link = { maxPacketBytes: seed % 2 ? 1200 : 96 }
    const world = rig({ transport, link, delay: 6, network: { seed, delay: 2, jitter: 3 } })
    const { playback } = world
    const { step, lives, truth } = traffic(world, seed, seed === 1 ? 1 : 12, 0.02)
    world.play(40, step)
    let worst = 0
    world.play(200, step, () => {
      const time = playback.shownTick
      const alive = [...lives].filter(([, { from, until }]) => from <= time && time < until)
      expect([...playback.entities.keys()].sort()).toEqual(alive.map(([id]) => id).sort())
      for (const { id, state, tick } of playback.entities.values())
        worst = Math.max(worst, Math.abs(state.x - truth(id, time)), Math.abs(state.x - truth(id, tick)))
    })
    expect(worst).toBeLessThan(1e-9)
  })

  it.each(SEEDS)('never starts a motion early, under loss or a budget (seed %i)', (seed) => {
    const link = seed % 2 ? { bytesPerTick: 150 } : {}
    const world = rig({ transport, link, delay: 10, network: { seed, delay: 2, jitter: 2, loss: 0.1 } })
    const gates = Array.from({ length: 40 }, (_, at) => {
      const state = { x: 0 }
      return { state, id: world.server.spawn(at % 2 ? 'cart' : 'rock', state), start: 100 + 3 * at }
    })
    const random = dice(seed)
    const early: number[] = []
    let tick = 0
    world.play(
      260,
      () => {
        tick++
        for (const { state, start } of gates) if (tick >= start) state.x += 1 + random()
      },
      () => {
        for (const { id, start } of gates)
          if (world.x(id)! > 0 && world.playback.shownTick <= start - 1) early.push(id)
      },
    )
    expect([...new Set(early)]).toEqual([])
    expect(gates.filter(({ id }) => world.x(id)! > 0)).toHaveLength(40)
  })

  it.each(SEEDS)("gives each entity its state's tick, however short the delay (seed %i)", (seed) => {
    const link = seed % 2 ? { bytesPerTick: 100 } : {}
    const world = rig({ transport, link, delay: 2, network: { seed, delay: 3, jitter: 2, loss: 0.1 } })
    const carts = Array.from({ length: 40 }, () => ({ x: 0 }))
    for (const cart of carts) world.server.spawn('cart', cart)
    let [worst, last] = [0, -Infinity]
    const step = () => carts.forEach((cart) => cart.x++)
    world.play(100, step)
    world.play(200, step, () => {
      expect(world.playback.shownTick).toBeGreaterThanOrEqual(last)
      last = world.playback.shownTick
      for (const { state, tick } of world.playback.entities.values())
        worst = Math.max(worst, Math.abs(state.x - tick))
    })
    expect(world.playback.entities.size).toBe(40)
    expect(worst).toBeLessThan(1e-6)
  })

  it.each(SEEDS)('tells of everything once and in order, through loss and jumps (seed %i)', (seed) => {
    const world = rig({ transport, network: { seed, delay: 2, jitter: 3, loss: 0.1, repeats: 0.05 } })
    const { client, playback, log } = world
    const { step } = traffic(world, seed, 10, 0.05)
    const received: string[] = []
    for (const type of ['cart', 'rock'] as const) {
      client.onSpawn(type, ({ id }) => received.push(`spawn ${id}`))
      client.onRemove(type, ({ id }, reason) => received.push(`${reason} ${id}`))
    }
    client.onMessage('boom', (value) => received.push(`boom ${value}`))
    for (let tick = 1; tick <= 300; tick++) {
      step()
      world.link.send('boom', tick)
      world.tick()
      if (tick % 100 < 50) world.frames()
      else if (tick % 100 === 99) playback.advance(50)
    }
    world.play(80)
    const booms = (lines: string[]) => lines.filter((line) => line.startsWith('boom'))
    expect(booms(log)).toHaveLength(300)
    expect(booms(log)).toEqual(booms(received))
    expect(log.toSorted()).toEqual(received.toSorted())
    expect([...playback.entities.keys()].sort()).toEqual([...client.entities.keys()].sort())
  })
})

describe('a missing packet', () => {
  /** x is 0 up to tick 19 and then follows `path`. Gives what is shown at each whole tick from 19. */
  function shownWith(path: number[], lost: number, lateBy = Infinity) {
    const world = rig({ delay: 5 })
    const [cart, other] = [{ x: 0 }, { x: 0 }]
    const id = world.server.spawn('cart', cart)
    world.server.spawn('cart', other)
    const shown: number[] = []
    let held: Uint8Array[] = []
    for (let tick = 1; tick < 32; tick++) {
      cart.x = path[tick - 20] ?? cart.x
      other.x++
      world.tick((packets) => {
        if (tick === lost) held = packets.splice(0)
        return tick === lost + lateBy ? [...packets, ...held] : packets
      })
      world.playback.advance(1)
      shown[world.playback.shownTick] = world.x(id)!
    }
    return shown.slice(19, 20 + path.length)
  }

  it('is bridged in the middle of a motion', () => expect(shownWith([1, 2, 3], 21)).toEqual([0, 1, 2, 3]))
  it('is not bridged from rest', () => expect(shownWith([0, 0, 8], 21)).toEqual([0, 0, 0, 8]))
  it('gives its states if it comes late', () => expect(shownWith([1, 9, 3], 21, 2)).toEqual([0, 1, 9, 3]))
  it('proves a rest if it comes late', () => expect(shownWith([1, 1, 3], 21, 2)).toEqual([0, 1, 1, 3]))
})

describe("a playback's listeners", () => {
  it('run at the time shown, and a despawn ends in its last state', () => {
    const world = rig({ delay: 3 })
    const { playback, server } = world
    const cart = { x: 0 }
    const id = server.spawn('cart', cart)
    world.play(10)
    const told: unknown[] = []
    playback.onRemove('cart', ({ state }) => told.push([playback.shownTick, state.x, playback.entities.size]))
    playback.onSpawn('rock', ({ state }) => told.push([playback.shownTick, state.x]))
    playback.onMessage('boom', (value, { tick }) => told.push([playback.shownTick, value, tick]))
    cart.x = 8
    server.despawn(id)
    server.spawn('rock', { x: 5 })
    world.link.send('boom', 7)
    const shown = new Set()
    world.play(5, undefined, () => shown.add(world.x(id)))
    expect([...shown]).toEqual([0, 2, 4, 6, undefined])
    expect(told).toEqual([
      [11, 8, 0],
      [11, 5],
      [11, 7, 11],
    ])
  })

  it('hear a message sent between the ticks of a still world', () => {
    const world = rig()
    world.play(10)
    world.link.send('boom', 1)
    world.exchange()
    world.play(5)
    expect(world.log).toEqual(['boom 1'])
  })

  it('all run if one throws, and can be stopped', () => {
    const world = rig({ delay: 0 })
    const stop = world.playback.onSpawn('cart', () => {
      throw new Error('oops')
    })
    const ids = [1, 2].map((x) => world.server.spawn('cart', { x }))
    world.tick()
    expect(() => world.playback.advance(1)).toThrow('oops')
    expect(world.log).toEqual(ids.map((id) => `spawn ${id}`))
    stop()
    world.server.spawn('cart', { x: 3 })
    world.play(2)
    expect(world.log).toHaveLength(3)
  })

  it('must have a known name', () => {
    const { playback } = rig()
    // @ts-expect-error There is no such type.
    expect(() => playback.onSpawn('cube', () => {})).toThrow('"cube"')
    // @ts-expect-error There is no such message.
    expect(() => playback.onMessage('bang', () => {})).toThrow('"bang"')
  })
})

describe('a playback', () => {
  it('shows a change of owner, hiding and showing again at their ticks', () => {
    const world = rig({ delay: 3 })
    const { server, link, playback } = world
    const id = server.spawn('cart', { x: 1 })
    server.spawn('rock', { x: 0 })
    const owned: (boolean | undefined)[] = []
    for (let tick = 1; tick <= 20; tick++) {
      if (tick === 10) server.setOwner(id, 'ann')
      if (tick === 12) link.hide(id)
      if (tick === 15) link.show(id)
      world.tick()
      playback.advance(1)
      owned[playback.shownTick] = playback.entities.get(id)?.owned
    }
    expect(owned.slice(9, 16)).toEqual([false, true, true, undefined, undefined, undefined, true])
    expect(world.log.filter((line) => line.endsWith(` ${id}`))).toEqual(
      ['spawn', 'hidden', 'spawn'].map((what) => `${what} ${id}`),
    )
  })
})
