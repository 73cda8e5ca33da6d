import { describe, expect, it } from 'vitest'
import { walkOver, wantOf } from './path.js'

/** Half a second, and two seconds, at 60 ticks a second. */
const [MAX_QUEUE, RECOVERY] = [30, 120]

describe('a path that is too slow', () => {
  it.each([
    [100, 2, 1, Infinity, {}],
    [100, 2, 8, 60, {}],
    [300, 2, 30, Infinity, {}],
    [600, 2, 1, 10, {}],
    [600, 2, 8, Infinity, { jitter: 4 }],
    [600, 2, 8, 60, { loss: 0.2, burst: 3, jitter: 2 }],
    [300, 10, 30, 60, {}],
  ])(
    '%i entities at 1/%i of their rate, delay %i, queue %d, %o',
    (count, share, delay, queue, conditions) => {
      const rate = Math.round(wantOf(count, delay) / share)
      const { run } = walkOver(count, { delay, rate, queue: queue * rate, ...conditions })
      run(run(100).queued / rate + 400)
      const { queued, sent, staleness } = run(300)
      expect(queued / rate).toBeLessThan(MAX_QUEUE)
      expect(Math.abs(sent / rate - 1)).toBeLessThan(0.2)
      expect(staleness).toBeLessThan(RECOVERY + delay)
    },
  )

  it.each([2, 30])(
    'is not sent spawns for more than 8 ticks before it has answered, at a delay of %i',
    (delay) => {
      const spawns = walkOver(200, {}).run(1).sent
      const { run } = walkOver(200, { delay, rate: wantOf(200, delay) >> 1 })
      expect(run(200).queued).toBeLessThan(9 * spawns)
    },
  )

  it('is followed when its rate falls and rises', () => {
    const want = wantOf(600, 2)
    const { run, downward } = walkOver(600, { delay: 2 })
    run(100)
    downward.configure({ rate: want >> 1 })
    run(RECOVERY)
    expect(run(200).queued / (want >> 1)).toBeLessThan(MAX_QUEUE)
    downward.configure({ rate: 3 * want })
    run(RECOVERY)
    expect(run(200).heldTicks).toBe(0)
  })

  it("limits a client's upload", () => {
    const { run, upward, client } = walkOver(5, { delay: 3 })
    upward.configure({ rate: 500 })
    const upload = () => client.send('upload', new Uint8Array(1000))
    run(200, upload)
    const before = client.stats.bytesSent
    expect(run(400, upload).queuedUp / 500).toBeLessThan(MAX_QUEUE)
    expect((client.stats.bytesSent - before) / 400).toBeGreaterThan(400)
  })
})

describe.each(['downward', 'upward'] as const)('a %s stall', (direction) => {
  describe.each([{ rate: 0 }, { loss: 1 }])('with %o', (stall) => {
    it.each([10, 100, 10_000].flatMap((ticks) => [0, 200].map((start) => [ticks, start])))(
      'of %i ticks from tick %i is over in two seconds',
      (ticks, start) => {
        const path = walkOver(40, { delay: 2, rate: 300 })
        path.run(start)
        path[direction].configure(stall)
        path.run(ticks)
        path[direction].configure({ loss: 0, rate: direction === 'upward' ? Infinity : 300 })
        path.run(RECOVERY)
        expect(path.run(100).staleness).toBeLessThan(8)
      },
    )
  })
})

describe('a path that keeps up holds nothing back', () => {
  it.each([
    {},
    { loss: 0.3 },
    { loss: 0.5 },
    { loss: 0.3, burst: 3, jitter: 3, reordering: 0.2, repeats: 0.1 },
    { jitter: 8 },
  ])('with %o', (conditions) => {
    for (const delay of [0, 3, 30]) {
      const { run } = walkOver(200, { delay, ...conditions })
      // Until the first acknowledgements, a far client looks like one on a slow path.
      run(2 * delay + 30)
      expect(run(400).heldTicks).toBe(0)
    }
  })

  it.each([
    [2000, 3],
    [5, 20],
  ])('from the first tick, with %i entities at a delay of %i', (count, delay) => {
    expect(walkOver(count, { delay }).run(60).heldTicks).toBe(0)
  })

  it.each([2, 5, 18])('when its delay changes by %i ticks', (change) => {
    const { run, downward, upward } = walkOver(200, { delay: 2 })
    for (const delay of [2, 2 + change, 2, 2 + change, 2 + 2 * change]) {
      for (const direction of [downward, upward]) direction.configure({ delay })
      expect(run(150).heldTicks).toBe(0)
    }
  })
})
