import { bytes, u16, u8 } from 'bitloom'
import { component, createClient, createServer, protocol, unreliable } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { describe, expect, it, vi } from 'vitest'
import { deliver, drain, Game, join, pair, transports, unit } from './pair.js'

const liveness = { heartbeatTicks: 5, timeoutTicks: 40 }

describe.each(transports)('on a %s transport', (transport) => {
  it.each(['link', 'client'])('heartbeats of the %s alone keep an idle connection up', (side) => {
    const server = createServer(Game)
    const link = server.connect('a', { transport, ...(side === 'link' && liveness) })
    const client = createClient(Game, { transport, ...(side === 'client' && liveness) })
    const ends: string[] = []
    client.onDisconnect((cause) => ends.push(cause))
    const network = simulatedNetwork({ seed: 1, loss: 0.1, delay: 2 })
    const [down, up] = [network.channel(transport), network.channel(transport)]
    for (let tick = 0; tick < 1000; tick++) {
      deliver(up.receive(), link)
      server.tick()
      for (const packet of drain(link)) down.send(packet)
      deliver(down.receive(), client)
      for (const packet of drain(client)) up.send(packet)
      network.tick()
    }
    expect([link.connected, client.connected, ends]).toEqual([true, true, []])
    expect(link.stats.packetsSent).toBeLessThan(300)
  })

  it('sends nothing while idle by default, and never times out', () => {
    const { run, link } = pair({ transport })
    run(10)
    expect([run(500), link.closed]).toEqual([[], false])
  })

  it('times out a silent peer once, at both ends', () => {
    const server = createServer(Game)
    const link = server.connect('a', { transport, ...liveness })
    const client = createClient(Game, { transport, ...liveness })
    const log: unknown[] = []
    server.onConnect(({ name }) => log.push(`${name} joined`))
    server.onDisconnect((_, cause) => log.push(`link ${cause} at ${server.currentTick}`))
    client.onConnect(() => log.push('connected'))
    client.onDisconnect((cause) => log.push(`client ${cause} after ${client.stats.silentTicks}`))
    server.tick()
    deliver(drain(link), client)
    deliver(drain(client), link)
    for (let tick = 0; tick < 200; tick++) void [drain(client), server.tick(), drain(link)]
    expect(log).toEqual(['connected', 'a joined', 'client timeout after 40', 'link timeout at 41'])
    expect([link.closeCause, server.links.size, client.connected]).toEqual(['timeout', 0, false])
  })

  it('times out an attempt that is never answered', () => {
    const client = createClient(Game, { transport, timeoutTicks: 10 })
    const causes: string[] = []
    client.onDisconnect((cause) => causes.push(cause))
    for (let tick = 0; tick < 50; tick++) drain(client)
    expect(causes).toEqual(['timeout'])
  })

  it('reports a replaced link once its successor is in place, whatever a listener throws', () => {
    const onError = vi.fn()
    const { server, client, run } = join(createServer(Game, { onError }), 'a', { transport })
    const log: unknown[] = []
    run(3)
    server.onDisconnect(() => JSON.parse('{'))
    server.onDisconnect((old, cause) => log.push(cause, server.links.get(old.name)?.closed))
    client.onDisconnect((cause) => log.push(cause))
    client.onConnect(() => log.push('connected'))
    const next = server.connect('a', { transport })
    server.tick()
    deliver(drain(next), client)
    expect(log).toEqual(['replaced', false, 'reconnected', 'connected'])
    expect(onError.mock.calls).toEqual([[expect.any(SyntaxError)]])
  })

  it("ends only its own connection with a closed link's disconnect packet", () => {
    const { server, link, client, run } = pair({ transport })
    const causes: string[] = []
    client.onDisconnect((cause) => causes.push(cause))
    run(3)
    expect(link.disconnectPacket()).toBeUndefined()
    const next = server.connect('alice', { transport })
    const packet = link.disconnectPacket()!
    expect([drain(link), packet.length, packet[19]]).toEqual([[], 24, 3])
    for (let bit = 0; bit < packet.length * 8; bit++)
      client.receive(packet.map((byte, at) => (at === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte)))
    expect(causes).toEqual([])
    expect(deliver([packet, packet], client)).toEqual(['accepted', 'ignored'])
    server.tick()
    deliver([...drain(next), packet], client)
    expect([causes, client.connected]).toEqual([['replaced'], true])
  })
})

describe.each(transports)('maxAge on a %s transport', (transport) => {
  const messages = {
    small: unreliable(u16, { maxAge: 3 }),
    large: unreliable(bytes(), { maxAge: 3 }),
    lasting: unreliable(u16),
    sure: u16,
  }
  const Aging = protocol({ components: { c: component({ t: u8 }) }, toServer: messages, toClient: messages })

  it('drops what a congested link, or a client with no connection, has held for too long', () => {
    const { server, link, client, run } = join(createServer(Aging), 'a', { transport })
    const [down, up]: [string[], string[]] = [[], []]
    for (const name of ['small', 'large', 'lasting', 'sure'] as const) {
      const show = (value: number | Uint8Array) => `${name} ${typeof value === 'number' ? value : value[0]}`
      client.onMessage(name, (value) => down.push(show(value)))
      server.onMessage(name, (value) => up.push(show(value)))
    }
    for (const end of [link, client]) void [end.send('lasting', 0), end.send('sure', 0)]
    for (let tick = 0; tick < 50; tick++) {
      for (const end of [link, client])
        void [end.send('small', tick), end.send('large', new Uint8Array(600).fill(tick))]
      server.tick()
      drain(client)
    }
    deliver(drain(link), client)
    deliver(drain(client), link)
    run(30)
    const expected = [
      'large 47',
      'large 48',
      'large 49',
      'lasting 0',
      'small 47',
      'small 48',
      'small 49',
      'sure 0',
    ]
    expect([down.sort(), up.sort(), link.stats.queuedBytes]).toEqual([expected, expected, 0])
  })

  it('finishes a large message that has started', () => {
    const { link, client, run } = join(createServer(Aging), 'a', { transport, bytesPerTick: 200 })
    const sizes: number[] = []
    client.onMessage('large', ({ length }) => sizes.push(length))
    run(3)
    for (const size of [3000, 3001]) link.send('large', new Uint8Array(size))
    run(60)
    expect([sizes, link.stats.queuedBytes]).toEqual([[3000], 0])
  })
})

describe('unreliable', () => {
  it('keeps maxAge out of the fingerprint, and refuses a bad one', () => {
    const print = (ping: never) => protocol({ components: {}, toServer: { ping } }).fingerprint
    expect(print(unreliable(u8, { maxAge: 1 }) as never)).toBe(print(unreliable(u8) as never))
    expect([u8, u8].map(unreliable)).toStrictEqual([{ unreliable: u8 }, { unreliable: u8 }])
    expect(() => unreliable(u8, { maxAge: 0 })).toThrow('maxAge must be an integer of at least 1')
    expect(() => unreliable(u8, { maxage: 1 } as never)).toThrow('"maxAge"')
  })
})

describe("a message's tick", () => {
  it('survives a resend, and goes only to a listener that declares it', () => {
    const { server, link, client, run, intercept } = pair({ transport: 'unreliable' })
    server.spawn('unit', unit())
    run(5)
    const heard: unknown[] = []
    const spy = vi.fn()
    client.onMessage('chat', (text, { tick }) => heard.push([text, tick, client.tick > tick]))
    client.onMessage('chat', heard.push.bind(heard))
    client.onMessage('chat', (...all: unknown[]) => heard.push(all))
    client.onMessage('chat', (_: string, other: unknown = 'default') => heard.push(other))
    client.onMessage('chat', spy)
    link.send('chat', 'boom')
    intercept()
    run(40)
    expect([heard, spy.mock.calls]).toEqual([[['boom', 6, true], 'boom', ['boom'], 'default'], [['boom']]])
  })
})
