import { array, bytes, refine, u16 } from 'bitloom'
import { createClient, createServer, protocol } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { issueOf } from '../support/bytes.js'
import { deliver, drain, Game, join, pair, transports, unit } from './pair.js'

describe.each(transports)('on a %s transport', (transport) => {
  it('a server that restarts at any moment is never mixed with the one before', () => {
    for (let seed = 0; seed < 320; seed++) {
      const [life, delay, isBusy] = [1 + (seed % 20), (seed / 20) & 3, ((seed / 80) & 1) === 1]
      const network = simulatedNetwork({ seed, delay, ...(seed >= 160 && { loss: 0.25, jitter: 2 }) })
      const [down, up] = [network.channel(transport), network.channel(transport)]
      const client = createClient(Game, { transport })
      const heard: string[] = []
      client.onMessage('chat', (text) => heard.push(text))
      const live = (name: string, count: number, ticks: number) => {
        const server = createServer(Game)
        const link = server.connect('alice', { transport })
        const states = Array.from({ length: count }, () => ({ ...unit(name), hp: count }))
        const uploads: string[] = []
        for (const state of states) server.spawn('unit', state)
        server.onMessage('chat', (text) => uploads.push(text))
        for (let tick = 0; tick < ticks; tick++) {
          if (isBusy && tick < 100) states[0]!.x++
          if (tick < (isBusy ? 3 : 1)) link.send('chat', `${name} ${tick}`)
          if (tick === 150) client.send('chat', 'last')
          // A reliable transport ends with its server, so nothing that was meant for one reaches the next.
          if (tick === 0 && transport === 'reliable') for (; up.inFlight > 0; up.receive()) network.tick()
          if (tick === 0 && transport === 'reliable' && name === 'new') {
            for (; down.inFlight > 0; down.receive()) network.tick()
            client.disconnect()
          }
          for (const packet of up.receive()) link.receive(packet)
          server.tick()
          drain(link).forEach(down.send)
          for (const packet of down.receive()) client.receive(packet)
          drain(client).forEach(up.send)
          network.tick()
          const held = [...client.entities.values()].map(({ state }) => state as ReturnType<typeof unit>)
          if (new Set(held.flatMap(({ name, hp }) => [name, hp])).size > 2) expect.fail(`mixed, seed ${seed}`)
        }
        return { uploads, x: states[0]!.x, queued: link.stats.queuedBytes }
      }
      live('old', 3, life)
      const { uploads, x, queued } = live('new', 2, 400)
      expect(
        [
          [...client.entities.values()].map(({ state }) => state),
          heard.filter((text) => text.startsWith('new')),
          uploads,
          queued,
        ],
        `seed ${seed}`,
      ).toEqual([
        [x, 0].map((x) => ({ name: 'new', x, hp: 2 })),
        isBusy ? ['new 0', 'new 1', 'new 2'] : ['new 0'],
        ['last'],
        0,
      ])
    }
  })

  it('a refused message is decoded once, however often its last packet is repeated', () => {
    let checks = 0
    const checked = u16.pipe(refine((n) => (checks++, n < 1000), 'too large'))
    const server = createServer(protocol({ components: {}, toServer: { upload: array(checked) } }))
    const link = server.connect('alice', { transport })
    const client = createClient(protocol({ components: {}, toServer: { upload: array(u16) } }), { transport })
    const codes: string[] = []
    server.onIssue(({ path }) => codes.push(path.join('.')))
    client.send('upload', [...Array<number>(5000).fill(1), 1000])
    for (let tick = 0; tick < 5; tick++) {
      server.tick()
      deliver(drain(link), client)
      for (const packet of drain(client)) for (let repeat = 0; repeat < 10; repeat++) link.receive(packet)
    }
    expect(codes).toEqual(['upload.5000'])
    expect(checks).toBeLessThan(2 * 5001 + 1)
  })
})

describe('a reliable link', () => {
  it('syncs a client that missed its first packets, and loses no message', () => {
    for (const [missed, isBusy, delay] of [1, 2, 9, 300].flatMap((missed) =>
      [0, 1, 2, 3].map((kind) => [missed, kind % 2 === 1, kind & 2] as const),
    )) {
      const { server, link, client, stateOf } = pair({ transport: 'reliable' })
      const network = simulatedNetwork({ delay })
      const [down, up] = [network.channel('reliable'), network.channel('reliable')]
      const [state, sent, heard, uploads] = [unit(), [] as string[], [] as string[], [] as string[]]
      const id = server.spawn('unit', state)
      client.onMessage('chat', (text) => heard.push(text))
      server.onMessage('chat', (text) => uploads.push(text))
      client.send('chat', 'hello')
      for (let tick = 0; tick < missed + delay + 40; tick++) {
        if (tick === 0 || (isBusy && tick < missed + 20)) link.send('chat', (sent[state.x++] = `${tick}`))
        deliver(up.receive(), link)
        server.tick()
        drain(link).forEach(down.send)
        const arrived = down.receive()
        if (tick >= missed + delay) {
          deliver(arrived, client)
          drain(client).forEach(up.send)
        }
        network.tick()
      }
      expect([stateOf(id), heard, uploads]).toMatchObject([{ x: state.x }, sent, ['hello']])
    }
  })

  it.each([0, 3])('calls garbage an error at either end, after %i ticks', (ticks) => {
    const { link, client, run } = pair({ transport: 'reliable' })
    run(ticks)
    const garbage = fc.sample(fc.noBias(fc.uint8Array({ minLength: 20, maxLength: 40 })), {
      seed: 1,
      numRuns: 2000,
    })
    for (const end of [link, client]) {
      const passed = garbage.filter((packet) => end.receive(packet)._tag === 'Right')
      // Before it is connected, an end takes whatever starts with the header's five bits for another connection's.
      expect(passed.filter(([first]) => ticks > 0 || first! % 32 !== 0b10110)).toEqual([])
      expect(issueOf(end.receive(new Uint8Array(0)))).toBeDefined()
    }
  })
})

describe('an unreliable link', () => {
  const Uploads = protocol({ components: {}, toServer: { data: bytes() }, toClient: { data: bytes() } })

  it.each([20, 30, 60].flatMap((ticks) => [20, 60, 144, 240].map((frames) => [ticks, frames])))(
    'at %i ticks and %i frames a second repeats and holds back next to nothing, and counts in ticks',
    (ticks, frames) => {
      const { server, link, client } = join(createServer(Uploads), 'alice', { transport: 'unreliable' })
      // The network counts in 720ths of a second.
      const network = simulatedNetwork({ delay: 54 })
      const [down, up] = [network.channel(), network.channel()]
      let [payload, mostQueued] = [0, 0]
      for (let time = 0; time < 7200; time++) {
        deliver(up.receive(), link)
        deliver(down.receive(), client)
        if (time % (720 / ticks) === 0) {
          server.tick()
          drain(link).forEach(down.send)
        }
        if (time % (720 / frames) === 0) {
          client.send('data', new Uint8Array(200))
          payload += 200
          drain(client).forEach(up.send)
        }
        mostQueued = Math.max(mostQueued, client.stats.queuedBytes)
        network.tick()
      }
      expect(up.stats.bytes / payload).toBeLessThan(1.15)
      expect(mostQueued / (payload / 10)).toBeLessThan(0.5)
      expect(Math.abs(client.stats.roundTripTicks! - 0.15 * ticks)).toBeLessThan(2 + ticks / frames)
    },
  )

  it('sends no packet that UDP cannot carry', () => {
    const options = { transport: 'unreliable', maxPacketBytes: 65_536 } as const
    const link = createServer(Uploads).connect('alice', options)
    const client = createClient(Uploads, options)
    for (const [from, to] of [
      [link, client],
      [client, link],
    ] as const) {
      from.send('data', new Uint8Array(200_000))
      const packets = drain(from)
      deliver(packets, to)
      expect(65_507 - Math.max(...packets.map(({ length }) => length))).toSatisfy(
        (room: number) => room >= 0 && room < 29,
      )
    }
  })

  it.each([{ maxPacketBytes: 64 }, { bytesPerTick: 64 }])('makes progress with %o at 60% loss', (limit) => {
    const { server, link } = pair({ transport: 'unreliable', ...limit })
    const client = createClient(Game, { transport: 'unreliable', maxPacketBytes: 64 })
    const network = simulatedNetwork({ loss: 0.6, delay: 3, jitter: 2 })
    const [down, up] = [network.channel(), network.channel()]
    const [text, heard] = ['x'.repeat(400), [] as string[]]
    for (let count = 0; count < 30; count++) server.spawn('unit', unit())
    server.spawn('sign', { text, about: 1 })
    for (const end of [server, client]) end.onMessage('chat', (text: string) => void heard.push(text))
    for (const end of [link, client]) end.send('chat', text)
    for (let tick = 0; tick < 2000; tick++) {
      deliver(up.receive(), link)
      server.tick()
      for (const packet of drain(link)) down.send(packet.length > 64 ? expect.fail('too large') : packet)
      deliver(down.receive(), client)
      for (const packet of drain(client)) up.send(packet.length > 64 ? expect.fail('too large') : packet)
      network.tick()
    }
    expect([client.entities.size, heard]).toEqual([31, [text, text]])
  })
})
