import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'

const COUNT = 20_000
const numbered = (number: number) => Uint8Array.of(number & 255, number >> 8)
const numberOf = (packet: Uint8Array) => packet[0]! | (packet[1]! << 8)

/** Sends one numbered packet a tick, and waits for the last. */
function run(options: NetworkOptions, transport?: 'reliable') {
  const network = simulatedNetwork(options)
  const channel = network.channel(transport)
  const order: number[] = []
  const ticks: number[] = []
  for (; network.now < COUNT || channel.inFlight > 0; network.tick()) {
    if (network.now < COUNT) channel.send(numbered(network.now))
    for (const number of channel.receive().map(numberOf)) {
      order.push(number)
      ticks.push(network.now - number)
    }
  }
  return { order, ticks, stats: channel.stats }
}

const distinct = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b)
const everyNumber = Array.from({ length: COUNT }, (_, number) => number)

function meanRunOfLosses(order: number[]) {
  const gaps = order.map((number, at) => number - (order[at - 1] ?? -1) - 1).filter((gap) => gap > 0)
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length
}

describe('an unreliable channel', () => {
  it('is perfect and immediate by default', () => {
    const { order, ticks, stats } = run({})
    expect(order).toEqual(everyNumber)
    expect(distinct(ticks)).toEqual([0])
    expect(stats).toEqual({ packets: COUNT, bytes: 2 * COUNT, lost: 0, repeated: 0 })
  })

  it('loses the given share, each packet by itself', () => {
    const { order, stats } = run({ loss: 0.3 })
    expect(stats.lost).toBe(COUNT - order.length)
    expect(stats.lost / COUNT).toBeCloseTo(0.3, 1.6)
    expect(meanRunOfLosses(order)).toBeCloseTo(1 / 0.7, 1)
    expect(run({ loss: 1 }).order).toEqual([])
  })

  it('loses the same share in bursts', () => {
    const { order, stats } = run({ loss: 0.3, burst: 5 })
    expect(stats.lost / COUNT).toBeCloseTo(0.3, 1.3)
    expect(meanRunOfLosses(order)).toBeCloseTo(5, 0)
  })

  it('delays, and adds jitter', () => {
    expect(distinct(run({ delay: 3 }).ticks)).toEqual([3])
    expect(distinct(run({ delay: 3, jitter: 2 }).ticks)).toEqual([3, 4, 5])
  })

  it('repeats', () => {
    const { order, stats } = run({ repeats: 0.2 })
    expect(order.length).toBe(COUNT + stats.repeated)
    expect(stats.repeated / COUNT).toBeCloseTo(0.2, 1.6)
  })

  it('holds packets back, so that others overtake them', () => {
    const { order, ticks } = run({ reordering: 0.25 })
    expect(order).not.toEqual(everyNumber)
    expect(distinct(order)).toEqual(everyNumber)
    expect(distinct(ticks)).toEqual([0, 1, 2, 3, 4])
    expect(ticks.filter((late) => late > 0).length / COUNT).toBeCloseTo(0.25, 1.6)
  })

  it('delivers copies, even of a Buffer', () => {
    const channel = simulatedNetwork({ repeats: 1 }).channel()
    const packet = Buffer.from([1, 2])
    channel.send(packet)
    packet.fill(0)
    const [first, second] = channel.receive()
    first!.fill(9)
    expect(second).toEqual(Uint8Array.of(1, 2))
  })
})

describe('a reliable channel', () => {
  it('delivers everything once and in order, late', () => {
    const { order, ticks } = run(
      { loss: 0.3, delay: 2, jitter: 2, repeats: 0.5, reordering: 0.2 },
      'reliable',
    )
    expect(order).toEqual(everyNumber)
    expect(distinct(ticks)[0]).toBe(2)
    expect(distinct(ticks).at(-1)).toBeGreaterThan(20)
  })

  it('outlasts a blackout', () => {
    const network = simulatedNetwork({ loss: 1 })
    const channel = network.channel('reliable')
    channel.send(numbered(5))
    for (; network.now < 50; network.tick()) expect(channel.receive()).toEqual([])
    network.configure({ loss: 0 })
    expect(channel.receive()).toEqual([numbered(5)])
  })
})

describe('the network', () => {
  const rough = { loss: 0.2, burst: 3, jitter: 3, repeats: 0.1, reordering: 0.1 }

  it('follows its seed', () => {
    expect(run({ ...rough, seed: 4 }).order).toEqual(run({ ...rough, seed: 4 }).order)
    expect(run({ ...rough, seed: 4 }).order).not.toEqual(run({ ...rough, seed: 5 }).order)
  })

  it('gives each channel its own dice', () => {
    const survivors = (withNeighbour: boolean) => {
      const network = simulatedNetwork({ loss: 0.5 })
      const [first, second] = [network.channel(), network.channel()]
      for (let number = 0; number < 100; number++) {
        first.send(numbered(number))
        if (withNeighbour) second.send(numbered(number))
      }
      return [first.receive(), second.receive()]
    }
    expect(survivors(true)[0]).toEqual(survivors(false)[0])
    expect(survivors(true)[0]).not.toEqual(survivors(true)[1])
  })

  it('changes only the named conditions, and not for packets under way', () => {
    const network = simulatedNetwork({ delay: 2, repeats: 1 })
    const channel = network.channel()
    channel.send(numbered(1))
    network.configure({ delay: 0 })
    channel.send(numbered(2))
    expect(channel.receive().map(numberOf)).toEqual([2, 2])
    network.tick()
    network.tick()
    expect(channel.receive().map(numberOf)).toEqual([1, 1])
  })

  it.each([
    [{ loss: 30 }, 'loss must be from 0 to 1, got 30'],
    [{ repeats: NaN }, 'repeats must be from 0 to 1'],
    [{ burst: 0 }, 'burst must be at least 1'],
    [{ delay: 1.5 }, 'delay'],
    [{ seed: 0.5 }, 'seed'],
    [{ latency: 3 }, 'there is no condition'],
  ])('refuses %o', (options, message) => {
    expect(() => simulatedNetwork(options as NetworkOptions)).toThrow(message)
  })
})
