import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'

function open(options: NetworkOptions, transport?: 'reliable' | 'unreliable') {
  const network = simulatedNetwork(options)
  const channel = network.channel(transport)
  const send = (...sizes: number[]) => sizes.forEach((size) => channel.send(new Uint8Array(size)))
  const sizes = () => channel.receive().map(({ length }) => length)
  /** The sizes that arrive in this tick and the following ones. */
  const arrivals = (ticks: number) =>
    Array.from({ length: ticks }, () => {
      const arrived = sizes()
      network.tick()
      return arrived
    })
  return { network, channel, send, sizes, arrivals }
}

describe.each(['unreliable', 'reliable'] as const)('the rate of a channel that is %s', (transport) => {
  it('lets that many bytes through in a tick, in order', () => {
    const { channel, send, arrivals } = open({ rate: 100 }, transport)
    send(60, 40, 70, 50, 80)
    expect([channel.queuedBytes, channel.inFlight]).toEqual([200, 5])
    expect(arrivals(3)).toEqual([[60, 40], [70], [50, 80]])
    expect([channel.queuedBytes, channel.inFlight]).toEqual([0, 0])
  })

  it('spreads a large packet over several ticks, and then delays it', () => {
    const { send, arrivals } = open({ rate: 100, delay: 2 }, transport)
    send(250)
    expect(arrivals(5)).toEqual([[], [], [], [], [250]])
  })

  it('saves up nothing while idle', () => {
    const { send, arrivals } = open({ rate: 100 }, transport)
    send(10)
    arrivals(50)
    send(100, 1)
    expect(arrivals(2)).toEqual([[100], [1]])
  })

  it('drains while nobody receives', () => {
    const { network, channel, send } = open({ rate: 100 }, transport)
    send(450)
    network.tick()
    network.tick()
    expect(channel.queuedBytes).toBe(150)
  })

  it('holds everything in a stall, and releases it when the limit goes', () => {
    const { network, channel, send, sizes, arrivals } = open({}, transport)
    network.configure({ rate: 0 })
    send(0, 30, 20)
    expect(arrivals(100).flat()).toEqual([])
    expect(channel.queuedBytes).toBe(50)
    network.configure({ rate: Infinity })
    expect(sizes()).toEqual([0, 30, 20])
  })

  it('grants no second allowance when configured within a tick', () => {
    const { network, channel, send } = open({ rate: 100 }, transport)
    send(500)
    const queued = [100, 50, 130].map((rate) => (network.configure({ rate }), channel.queuedBytes))
    expect(queued).toEqual([400, 400, 370])
  })

  it('is not shared with other channels', () => {
    const { network, send } = open({ rate: 100 }, transport)
    send(1000)
    const other = network.channel(transport)
    other.send(new Uint8Array(100))
    expect(other.receive()).toHaveLength(1)
  })

  it('queues a copy of the packet', () => {
    const { network, channel } = open({ rate: 1 }, transport)
    const packet = Uint8Array.of(1, 2)
    channel.send(packet)
    packet.fill(0)
    network.tick()
    expect(channel.receive()).toEqual([Uint8Array.of(1, 2)])
  })
})

describe('the queue', () => {
  it('drops the packets that do not fit, and counts them apart from losses', () => {
    const { channel, send, arrivals } = open({ rate: 100, queue: 100 })
    send(150, 51, 50, 1)
    expect([channel.queuedBytes, channel.dropped]).toEqual([100, 2])
    expect(channel.stats).toEqual({ packets: 4, bytes: 252, lost: 0, repeated: 0 })
    expect(arrivals(3)).toEqual([[], [150, 50], []])
  })

  it('is not needed by what goes through at once', () => {
    const { network, send, sizes } = open({ rate: 100, queue: 0 })
    send(101, 100, 1)
    network.configure({ rate: Infinity })
    send(5000)
    expect(sizes()).toEqual([100, 5000])
  })

  it('keeps what waits when it shrinks', () => {
    const { network, send, arrivals } = open({ rate: 10 })
    send(20, 10)
    network.configure({ queue: 5 })
    send(1)
    expect(arrivals(4).flat()).toEqual([20, 10])
  })

  it('never drops on a reliable channel', () => {
    const { channel, send, arrivals } = open({ rate: 10, queue: 0, loss: 0.3, delay: 1 }, 'reliable')
    send(30, 20, 10, 40)
    expect(arrivals(100).flat()).toEqual([30, 20, 10, 40])
    expect(channel.dropped).toBe(0)
  })

  it('comes before the loss, so a lost packet uses up the rate', () => {
    const { network, channel, send, arrivals } = open({ rate: 100, loss: 1 })
    send(100, 50)
    network.configure({ loss: 0 })
    expect(arrivals(2)).toEqual([[], [50]])
    expect(channel.stats.lost).toBe(1)
  })
})

it.each([
  ['unreliable', '0@2 1@3 2@3 3@4 5@6 7@10 11@12 10@13'],
  ['reliable', '0@3 1@3 2@4 3@4 4@7 5@11 6@11 7@11 8@13 9@15 10@15 11@15'],
] as const)('without a rate, a seed gives its pinned fates when %s', (transport, pinned) => {
  const rough = { seed: 7, loss: 0.3, burst: 2, delay: 1, jitter: 2, repeats: 0.2, reordering: 0.2 }
  const { network, channel } = open(rough, transport)
  const arrivals: string[] = []
  for (; network.now < 12 || channel.inFlight > 0; network.tick()) {
    if (network.now < 12) channel.send(Uint8Array.of(network.now))
    for (const [sentAt] of channel.receive()) arrivals.push(`${sentAt}@${network.now}`)
  }
  expect(arrivals.join(' ')).toBe(pinned)
})

describe.each(['rate', 'queue'])('%s', (name) => {
  it.each([-1, 1.5, NaN, -Infinity, '100', null])('refuses %o', (value) => {
    const message = `${name} must be an integer of at least 0, or Infinity`
    expect(() => simulatedNetwork({ [name]: value })).toThrow(message)
    expect(() => simulatedNetwork().configure({ [name]: value })).toThrow(message)
  })
})
