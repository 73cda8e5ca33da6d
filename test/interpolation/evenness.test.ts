import { custom, f64, quantized, u8 } from 'bitloom'
import { component, createPlayback, interpolator } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { extrapolating } from '../../src/replication/interpolation/interpolator.js'
import { Cart, dice, rig, stepsOf } from './rig.js'

/** Carts at speeds that waver a little. `uneven` is the share of frames in which one is over 25% off its speed. */
function measure(setup: Parameters<typeof rig>[0], count: number) {
  const world = rig(setup)
  const random = dice(1)
  const carts = Array.from({ length: count }, () => ({ x: 0 }))
  const ids = carts.map((cart) => world.server.spawn('cart', cart))
  const step = () => carts.forEach((cart) => (cart.x += 0.99 + random() / 50))
  const paths = ids.map((): number[] => [])
  world.play(150, step)
  world.play(200, step, () => ids.forEach((id, at) => paths[at]!.push(world.x(id)!)))
  const steps = paths.flatMap(stepsOf)
  const uneven = steps.filter((each) => !(Math.abs(each * 4 - 1) <= 0.25)).length / steps.length
  return { world, carts, ids, step, uneven }
}

describe('under a tight budget', () => {
  const tight = { link: { bytesPerTick: 150 }, network: { delay: 2 } }

  it('a short delay is uneven', () => expect(measure(tight, 100).uneven).toBeGreaterThan(0.5))

  it.each([{ maxDelay: 20 }, { extrapolationTicks: 12 }])('%o evens the motion out', (options) => {
    expect(measure({ ...tight, ...options }, 100).uneven).toBeLessThan(0.02)
  })

  it('extrapolation is bounded, and ends at the true state', () => {
    const { world, carts, ids } = measure({ ...tight, extrapolationTicks: 3 }, 100)
    let overshoot = 0
    world.play(40, undefined, () =>
      ids.forEach((id, at) => (overshoot = Math.max(overshoot, world.x(id)! - carts[at]!.x))),
    )
    expect(overshoot).toBeGreaterThan(0)
    expect(overshoot).toBeLessThan(3.1)
    expect(ids.map(world.x)).toEqual(carts.map(({ x }) => x))
  })
})

describe('a delay that adapts', () => {
  const network = { seed: 3, delay: 2, jitter: 6, loss: 0.05 }

  it('covers jitter, and shrinks again', () => {
    expect(measure({ network }, 3).uneven).toBeGreaterThan(0.1)
    const { world, step, uneven } = measure({ network, maxDelay: 20 }, 3)
    expect(uneven).toBeLessThan(0.05)
    expect(world.playback.delay).toBeLessThan(10)
    world.network.configure({ jitter: 0, loss: 0 })
    world.play(400, step)
    expect(world.playback.delay).toBe(2)
  })

  it('keeps to its bounds', () => {
    const { world } = measure({ network, maxDelay: 4 }, 3)
    expect(world.playback.delay).toBe(4)
    expect(() => createPlayback(world.client, { maxDelay: 1 })).toThrow('at least the delay, 2')
    expect(() => createPlayback(world.client, { extrapolationTicks: -1 })).toThrow(
      'extrapolationTicks must be 0 or more',
    )
  })
})

describe('extrapolation', () => {
  it('leaves an entity alone that is known to have stopped', () => {
    const world = rig({ delay: 1, extrapolationTicks: 5 })
    const [cart, other] = [{ x: 0 }, { x: 0 }]
    const [id] = [cart, other].map((each) => world.server.spawn('cart', each))
    const step = () => ((cart.x = Math.min(cart.x + 1, 10)), other.x++)
    world.play(10, step)
    world.play(10, step, () => expect(world.x(id!)).toBe(10))
  })

  it("holds steps and a user's blends, and keeps to a range", () => {
    const own = custom<number>({
      write: (writer, value) => writer.write(f64, value),
      read: (reader) => reader.read(f64),
      blend: () => NaN,
    })
    const Mixed = component({ x: f64, n: u8, own, ruled: f64, q: quantized({ min: 0, max: 3, bits: 2 }) })
    const blend = extrapolating(interpolator(Mixed, { fields: { ruled: () => NaN } }) as never)
    const all = (value: number) => ({ x: value, n: value, own: value, ruled: value, q: value })
    expect(blend(all(2), all(1), -2)).toEqual({ x: 4, n: 2, own: 2, ruled: 2, q: 3 })
    expect(extrapolating(() => NaN)(2, 1, -1)).toBe(2)
  })

  it('does not carry a teleport on', () => {
    const blend = extrapolating(interpolator(Cart, { teleports: (from, to) => to.x - from.x > 50 }) as never)
    expect(blend({ x: 100 }, { x: 0 }, -1)).toEqual({ x: 100 })
  })
})
