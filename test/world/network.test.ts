import { u8 } from 'bitloom'
import { component, createClient, createServer, onChange, priority, protocol } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'
import { issueOf } from '../support/bytes.js'
import { weigh } from './model/weigh.js'
import { deliver, drain, Game, join, pair, transports, unit } from './pair.js'

function started(transport: 'reliable' | 'unreliable') {
  const world = pair({ transport })
  const state = unit()
  const id = world.server.spawn('unit', state)
  world.run(5)
  return { ...world, state, id }
}

describe('an unreliable link', () => {
  it('repairs a lost field although a later packet was acknowledged', () => {
    const { server, state, id, intercept, run, stateOf } = started('unreliable')
    const other = unit()
    server.spawn('unit', other)
    run()
    state.hp = 1
    intercept()
    other.x = 2
    run(10)
    expect(stateOf(id)).toMatchObject({ hp: 1 })
  })

  it('times out the last packet before silence', () => {
    const { link, state, id, intercept, run, stateOf } = started('unreliable')
    state.hp = 1
    intercept()
    expect(run(50)).toHaveLength(1)
    expect(stateOf(id)).toMatchObject({ hp: 1 })
    expect(link.stats.packetsLost).toBe(1)
  })

  it('takes packet 3 and then packet 2, and decodes the next', () => {
    const { client, state, id, intercept, run, stateOf } = started('unreliable')
    const [second, third] = [2, 3].map((x) => ((state.x = x), intercept()[0]!))
    expect(deliver([third!, second!, third!], client)).toEqual(['accepted', 'accepted', 'ignored'])
    expect(stateOf(id)).toMatchObject({ x: 3 })
    state.x = 4
    run()
    expect(stateOf(id)).toMatchObject({ x: 4 })
  })

  it('undoes a change that the client holds, but never acknowledged', () => {
    const { client, state, id, intercept, stateOf } = started('unreliable')
    for (const hp of [1, 100]) {
      state.hp = hp
      deliver(intercept(), client)
      expect(stateOf(id)).toMatchObject({ hp })
    }
  })

  it('does not bring an entity back for a spawn that comes after its removal', () => {
    const { server, client, intercept, run } = started('unreliable')
    const id = server.spawn('unit', unit())
    const spawn = intercept()
    server.despawn(id)
    run()
    expect(deliver(spawn, client)).toEqual(['ignored'])
    expect(client.entities.has(id)).toBe(false)
  })

  it.each(['change', 'removal'])(
    'lets a large record win over an older %s in the packet that completes it',
    (kind) => {
      const { server, link, client, intercept, run, stateOf } = started('unreliable')
      const sign = { text: '', about: 0 }
      const id = server.spawn('sign', sign)
      run(5)
      sign.about = 1
      if (kind === 'removal') link.hide(id)
      link.send('chat', 'holds up the ordered stream')
      const first = intercept()
      Object.assign(sign, { text: 'x'.repeat(700), about: 0 })
      link.show(id)
      deliver([...intercept(), ...first], client)
      run(50)
      expect(stateOf(id)).toEqual(sign)
    },
  )

  it('acknowledges all of a burst, so nothing is sent twice', () => {
    const { server, link, client, run } = pair({ transport: 'unreliable', maxPacketBytes: 100 })
    for (let count = 0; count < 1500; count++) server.spawn('unit', unit())
    expect(run().length).toBeGreaterThan(100)
    expect([client.entities.size, run(50), link.stats.packetsLost]).toEqual([1500, [], 0])
  })

  it.each([6, 120])(
    'measures a round trip of %i ticks and the loss, and gets large things through',
    (roundTrip) => {
      const { server, link, client, stateOf } = pair({ transport: 'unreliable' })
      const network = simulatedNetwork({ delay: roundTrip / 2, loss: 0.2 })
      const [down, up] = [network.channel(), network.channel()]
      const [state, sign, heard] = [unit(), { text: 'x'.repeat(50_000), about: 1 }, [] as string[]]
      server.spawn('unit', state)
      const id = server.spawn('sign', sign)
      server.onMessage('chat', (text) => heard.push(text))
      client.send('chat', sign.text)
      for (let tick = 0; tick < 3000; tick++) {
        state.x = tick % 1000
        server.tick()
        deliver(up.receive(), link)
        drain(link).forEach(down.send)
        deliver(down.receive(), client)
        drain(client).forEach(up.send)
        network.tick()
      }
      expect([stateOf(id), heard]).toEqual([sign, [sign.text]])
      expect(link.stats).toMatchObject({
        bytesSent: down.stats.bytes,
        packetsSent: down.stats.packets,
        queuedBytes: 0,
      })
      expect(link.stats.roundTripTicks).toBeCloseTo(roundTrip, 0)
      expect(Math.abs(link.stats.loss - 0.2)).toBeLessThan(0.08)
    },
  )
})

describe('a reliable link', () => {
  it('survives a refused send and 200 ticks of congestion in bounded memory', () => {
    const { server, link, state, id, exchange, stateOf } = started('reliable')
    state.hp = 1
    server.tick()
    const refused = link.nextPacket()!
    link.handBack(refused)
    expect(() => link.handBack(refused)).toThrow('handBack: only the latest')
    const weights = [100, 100].map((ticks) => {
      for (let tick = 0; tick < ticks; tick++) {
        state.x++
        server.tick()
      }
      return weigh(server)
    })
    expect(weights[1]).toBe(weights[0])
    expect(exchange()).toEqual([refused, expect.any(Uint8Array)])
    expect(stateOf(id)).toMatchObject({ hp: 1, x: 200 })
    expect(link.stats.roundTripTicks).toBe(0)
  })

  it('detects a gap', () => {
    const { client, state, intercept } = started('reliable')
    const [, later] = [1, 2].map((x) => ((state.x = x), intercept()[0]!))
    expect(issueOf(client.receive(later!))).toMatchObject({
      code: 'protocol_violation',
      message: expect.stringContaining('expected packet 1, got 2'),
    })
  })

  it('starves no entity when the socket takes one packet a tick', () => {
    const { server, link, client, run } = pair({ transport: 'reliable', maxPacketBytes: 64 })
    const states = Array.from({ length: 200 }, () => unit())
    for (const state of states) server.spawn('unit', state)
    run(5)
    for (let tick = 0; tick < 40; tick++) {
      for (const state of states) state.x++
      server.tick()
      deliver([link.nextPacket()!], client)
    }
    expect(Math.min(...[...client.entities.values()].map(({ tick }) => tick))).toBeGreaterThan(25)
  })
})

describe.each(transports)('a %s link', (transport) => {
  it('fails the handshake at both ends when fields are swapped', () => {
    const [ours, theirs] = [component({ hp: u8, ammo: u8 }), component({ ammo: u8, hp: u8 })].map((unit) =>
      protocol({ components: { unit } }),
    )
    const link = createServer(ours!).connect('alice', { transport })
    const client = createClient(theirs!, { transport })
    for (const result of [client.receive(link.nextPacket()!), link.receive(client.nextPacket()!)]) {
      expect(issueOf(result)).toMatchObject({
        code: 'protocol_mismatch',
        message: expect.stringContaining('other definitions'),
      })
    }
    expect([link.connected, client.connected]).toEqual([false, false])
  })

  it('drops what vanished during a reconnect, and ignores the earlier connection', () => {
    const { server, link: old, client, state, id, intercept } = started(transport)
    state.x = 1
    const stale = intercept()
    client.send('chat', 'for the old link')
    const staleChat = drain(client)
    server.despawn(id)
    const next = server.spawn('unit', unit())
    const reasons: string[] = []
    client.onRemove('unit', (_, reason) => reasons.push(reason))
    const link = server.connect('alice', { transport })
    server.tick()
    deliver(drain(link), client)
    expect([deliver(stale, client), deliver(staleChat, link)]).toEqual([['ignored'], ['ignored']])
    expect([[...client.entities.keys()], reasons]).toEqual([[next], ['reconnected']])
    expect([old.closed, old.nextPacket(), old.send('chat', ''), server.links.get('alice')]).toEqual([
      true,
      undefined,
      false,
      link,
    ])
  })

  it('shares a budget by priority, and starves nothing', () => {
    const server = createServer(
      protocol({
        components: {
          high: component({ n: priority(255, onChange(u8)) }),
          low: component({ n: priority(31, onChange(u8)) }),
        },
      }),
    )
    const { client, run } = join(server, 'alice', {
      transport,
      bytesPerTick: 64,
      priority: (id) => (id === 1 ? 0.25 : 1),
    })
    const states = Array.from({ length: 400 }, () => ({ n: 0 }))
    states.forEach((state, at) => server.spawn(at < 200 ? 'high' : 'low', state))
    run(100)
    const counts = new Map<number, number>()
    for (const type of ['high', 'low'] as const)
      client.onChange(type, ({ id }) => counts.set(id, (counts.get(id) ?? 0) + 1))
    for (let tick = 0; tick < 600; tick++) {
      for (const state of states) state.n = (state.n + 1) & 255
      run()
    }
    expect(counts.size).toBe(400)
    expect(counts.get(100)! / counts.get(300)!).toBeGreaterThan(5)
    expect(counts.get(100)! / counts.get(1)!).toBeGreaterThan(3)
  })

  it('refuses reliable messages past the limits, and drops the oldest unreliable ones', () => {
    const { server, link, client, run } = pair({ transport, maxQueuedBytes: 25 })
    const heard: unknown[] = []
    client.onMessage('ping', (value) => heard.push(value))
    expect([1, 2, 3].map(() => link.send('chat', '12345678'))).toEqual([true, true, false])
    expect([server.broadcast('chat', '12345678'), link.stats.queuedBytes]).toEqual([[link], 20])
    for (let count = 0; count < 1030; count++) link.send('ping', count % 256)
    run()
    expect([heard.length, heard[0], server.broadcast('chat', '12345678')]).toEqual([1024, 6, []])
    expect(() => link.send('chat', 'x'.repeat(2 ** 20))).toThrow('more than 1048576 bytes')
    const roomy = createClient(Game, { transport })
    expect(Array.from({ length: 16_385 }, () => roomy.send('chat', '')).indexOf(false)).toBe(16_384)
  })

  it('counts its bits by component, field and message while asked to', () => {
    const { server, link, state, run } = started(transport)
    expect(link.bandwidth()).toBeUndefined()
    link.measureBandwidth(true)
    server.spawn('unit', unit('bob'))
    state.hp = 99
    link.send('chat', 'hi')
    const [packet] = run()
    const report = link.bandwidth()!
    expect(report).toMatchObject({ ticks: 1, packets: 1, totalBits: packet!.length * 8 })
    expect(report.messages[0]).toEqual({ name: 'chat', count: 1, bits: 32 })
    // The name has a length of 8 bits. The change of hp is a symbol of 3 bits.
    expect(report.components[0]!.fields.map(({ count, bits }) => [count, bits])).toEqual([
      [1, 40],
      [1, 10],
      [2, 11],
      [0, 0],
    ])
    expect(report.overheadBits).toBe(report.totalBits - 32 - 61 - report.components[0]!.overheadBits)
    link.measureBandwidth(false)
    expect(link.bandwidth()).toBeUndefined()
  })
})
