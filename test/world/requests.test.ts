import { bytes, refine, string, u16, u8 } from 'bitloom'
import { createClient, createServer, protocol, request, type RequestFailure } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import type { Either } from 'fp-ts/lib/Either.js'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { deliver, drain, join, transports } from './pair.js'

const shop = (max = 255) => {
  const small = u8.pipe(refine((n) => n <= max, 'too large'))
  return protocol({
    components: {},
    toServer: { chat: string() },
    requests: { buy: request(u16, string()), echo: request(small, small), upload: request(bytes(), bytes()) },
  })
}
const Shop = shop()
const shown = async <T>(promise: Promise<Either<RequestFailure, T>>) => {
  const outcome = await promise
  return outcome._tag === 'Right' ? outcome.right : outcome.left.code
}
const turn = () => new Promise((resolve) => setImmediate(resolve))

describe.each(transports)('requests on a %s transport', (transport) => {
  function open(options = {}) {
    const errors: unknown[] = []
    const server = createServer(Shop, { onError: (error) => errors.push(error) })
    return { ...join(server, 'a', { transport, ...options }), errors }
  }

  it('are answered by synchronous and asynchronous handlers', async () => {
    const { server, client, run } = open()
    server.onRequest('buy', (item, { name }) => (item === 1 ? Promise.resolve('later') : `${name} ${item}`))
    const asked = [client.request('buy', 1), client.request('buy', 2)]
    expectTypeOf(asked[0]!).toEqualTypeOf<Promise<Either<RequestFailure, string>>>()
    run(3)
    await turn()
    run(3)
    expect(await Promise.all(asked.map(shown))).toEqual(['later', 'a 2'])
  })

  it('fail for a handler that throws, rejects, answers wrongly or is missing', async () => {
    const { server, client, run, errors } = open()
    const ways = [() => JSON.parse('{'), () => Promise.reject(new Error('no')), () => 5, async () => 5]
    server.onRequest('buy', (way) => ways[way]!())
    server.onRequest('echo', (n) => n)()
    const asked = [
      ...ways.map((_, way) => shown(client.request('buy', way))),
      shown(client.request('echo', 1)),
    ]
    run(3)
    await turn()
    run(3)
    expect(await Promise.all(asked)).toEqual(['failed', 'failed', 'failed', 'failed', 'unhandled'])
    expect(errors).toHaveLength(4)
  })

  it('fail for a value that either end refuses', async () => {
    const server = createServer(shop(100))
    const link = server.connect('a', { transport })
    const client = createClient(shop(200), { transport })
    const strict = createClient(shop(10), { transport })
    const other = server.connect('b', { transport })
    server.onRequest('echo', () => 50)
    const asked = [
      client.request('echo', 250),
      client.request('echo', 150),
      strict.request('echo', 1),
      client.request('echo', 1),
    ]
    for (let tick = 0; tick < 3; tick++) {
      server.tick()
      for (const [from, to] of [
        [link, client],
        [client, link],
        [other, strict],
        [strict, other],
      ] as const)
        deliver(drain(from), to)
    }
    expect(await Promise.all(asked.map(shown))).toEqual([
      'request_refused',
      'request_refused',
      'response_refused',
      50,
    ])
    expect(await asked[0]).toMatchObject({ left: { issue: { path: ['echo'] } } })
  })

  it('fail where a queue is full', async () => {
    const { server, client, run } = open({ maxQueuedBytes: 100 })
    server.onRequest('upload', () => new Uint8Array(200))
    const asked = [0, 1].map(() => shown(client.request('upload', new Uint8Array(600_000))))
    run(20)
    expect(await Promise.all(asked)).toEqual(['failed', 'queue_full'])
  })

  it('are not sent after they have timed out or been abandoned', async () => {
    const { server, client, run } = open()
    const ran: number[] = []
    server.onRequest('buy', (item) => String(ran.push(item)))
    const asked = [client.request('buy', 1)]
    client.disconnect()
    asked.push(client.request('buy', 2, { timeoutTicks: 5 }), client.request('buy', 3))
    for (let tick = 0; tick < 6; tick++) drain(client)
    run(5)
    expect([await Promise.all(asked.map(shown)), ran]).toEqual([['disconnected', 'timeout', '1'], [3]])
  })

  it('hold a bounded number for a client that floods', async () => {
    const { server, client, run } = open()
    const held: ((answer: string) => void)[] = []
    server.onRequest('buy', () => new Promise<string>((resolve) => held.push(resolve)))
    const asked = Array.from({ length: 1000 }, () => shown(client.request('buy', 0)))
    run(10)
    expect(held).toHaveLength(64)
    for (const resolve of held) resolve('done')
    await turn()
    void client.request('buy', 0)
    run(10)
    expect(await Promise.all(asked)).toEqual([...Array(64).fill('done'), ...Array(936).fill('busy')])
    expect(held).toHaveLength(65)
  })
})

describe('requests', () => {
  it.each([1, 2, 3])('all settle and none runs twice, under loss and reconnects (seed %i)', async (seed) => {
    const transport = 'unreliable'
    const network = simulatedNetwork({ seed, loss: 0.4, delay: 2, jitter: 4, repeats: 0.3, reordering: 0.3 })
    const [down, up] = [network.channel(), network.channel()]
    const [server, client] = [createServer(Shop), createClient(Shop, { transport })]
    let link = server.connect('a', { transport })
    const [ran, outcomes]: [number[], string[]] = [[], []]
    server.onRequest('buy', (item) => (ran.push(item), `item ${item}`))
    for (let tick = 0; tick < 1200; tick++) {
      if (tick < 1000)
        void shown(client.request('buy', tick, { timeoutTicks: 40 })).then((got) => (outcomes[tick] = got))
      if (tick % 300 === 299) client.disconnect()
      if (tick % 150 === 149) link = server.connect('a', { transport })
      for (const packet of up.receive()) link.receive(packet)
      server.tick()
      for (const packet of drain(link)) down.send(packet)
      for (const packet of down.receive()) client.receive(packet)
      for (const packet of drain(client)) up.send(packet)
      network.tick()
    }
    await turn()
    expect([Object.keys(outcomes).length, new Set(ran).size]).toEqual([1000, ran.length])
    const kinds = outcomes.map((got, tick) => (got === `item ${tick}` ? 'answered' : got))
    expect(new Set(kinds)).toEqual(new Set(['answered', 'timeout', 'disconnected']))
  })

  it('are part of the fingerprint, and apart from messages', () => {
    const plain = protocol({ components: {}, toServer: { buy: u8 }, toClient: { buy: u8 } })
    const asking = protocol({ components: {}, requests: { buy: request(u8, u8) } })
    expect(asking.fingerprint).not.toBe(plain.fingerprint)
    const client = createClient(asking, { transport: 'reliable' })
    expect(() => client.send('buy' as never, 1 as never)).toThrow('no toServer message named "buy"')
    expect(() => createServer(plain).onRequest('buy' as never, () => 1 as never)).toThrow('no request named')
    expect(() =>
      protocol({ ...{ components: {}, toServer: { buy: u8 } }, requests: asking.requests }),
    ).toThrow('share a name')
    expect(() => protocol({ components: {}, requests: { buy: u8 as never } })).toThrow('result of request()')
    const server = createServer(asking)
    server.onRequest('buy', (n) => n)
    expect(() => server.onRequest('buy', (n) => n)).toThrow('has a handler already')
  })

  it('keep their bytes', () => {
    const { server, link, client, run } = join(createServer(Shop), 'a', { transport: 'reliable' })
    server.onRequest('buy', () => 'A')
    run(2)
    void client.request('buy', 0x0102)
    void client.request('echo', 7)
    const asked = drain(client)
    deliver(asked, link)
    expect([asked, drain(link)].map(([packet]) => Buffer.from(packet!).toString('hex')))
      .toMatchInlineSnapshot(`
      [
        "3610e07902000201b306100e00",
        "3610306bbe008080a079041400",
      ]
    `)
  })
})
