import { bool, f32, optional, quantized, recursive, struct, varuint } from 'bitloom'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { toHex } from '../support/bytes.js'
import { takeFallbacks } from '../support/fallbacks.js'

const compiles = process.env.BITLOOM_EXPECTED_BACKEND === 'compiler'

/** A copy of the library that has generated nothing yet, on a host whose generated functions pass through `host`. */
async function freshLibrary(host: (generate: () => (linked: unknown) => unknown, source: string) => unknown) {
  vi.resetModules()
  const library = {
    ...(await import('bitloom')),
    ...(await import('bitloom/replication')),
    ...(await import('../world/pair.js')),
    ...(await import('../support/fallbacks.js')),
  }
  const construct = (target: FunctionConstructor, parts: string[]) =>
    host(() => new target(...parts) as never, parts.at(-1)!) as object
  vi.stubGlobal('Function', new Proxy(Function, { construct }))
  return library
}

type Library = Awaited<ReturnType<typeof freshLibrary>>

afterEach(() => vi.unstubAllGlobals())

describe.runIf(compiles)('code generation may be refused at any moment', () => {
  function codecs({ array, bigEndian, bind, BitReader, BitWriter, string, struct, u16, u8 }: Library) {
    const Unit = struct({ id: u16, name: string() })
    const Units = array(Unit)
    const Bound = struct({ n: u8 }).pipe(bind('unit', () => Unit))
    const unit = { id: 1, name: 'a' }
    const results: unknown[] = []
    for (const codec of [Units, bigEndian(Units), Units.with({ maxItems: 500 })]) {
      for (const units of [[unit], Array(200).fill(unit)]) {
        const [data, target] = [codec.encode(units), new Uint8Array(900)]
        results.push(
          toHex(data),
          codec.encodeInto(units, target),
          codec.decode(data),
          codec.decodePrefix(data),
        )
        results.push(codec.decode(data.subarray(0, 3)), codec.tryEncode([{ id: -1, name: '' }]))
      }
    }
    const Other = struct({ unit: Unit })
    for (let use = 0; use < 40; use++) {
      const writer = new BitWriter()
      writer.writeBool(true)
      writer.write(Other, { unit })
      const reader = new BitReader(writer.toBytes())
      results.push(reader.readBool(), reader.read(Other), Bound.decode(Bound.encode({ n: use, unit })))
    }
    return results
  }

  function world({ pair, unit }: Library) {
    const { server, client, link, run, stateOf } = pair({ transport: 'unreliable' })
    const results: unknown[] = []
    client.onMessage('chat', (text) => results.push(text))
    const [hero, sign] = [unit(), { text: 'north', about: 0 }]
    const ids = [server.spawn('unit', hero)]
    for (let tick = 0; tick < 8; tick++) {
      if (tick === 3) ids.push(server.spawn('sign', sign))
      if (tick === 5) link.send('chat', 'hello')
      hero.x += tick
      sign.text += tick
      results.push(run().length, structuredClone(ids.map(stateOf)))
    }
    expect(results.at(-1)).toMatchObject([{ x: 28 }, { text: 'north01234567' }])
    return results
  }

  test.each([
    ['codecs', codecs],
    ['a running world', world],
  ])('by %s', async (_, scenario) => {
    async function allowing(allowed: number) {
      let attempts = 0
      const library = await freshLibrary((generate) => {
        if (attempts++ >= allowed) throw new EvalError('Code generation from strings disallowed')
        return generate()
      })
      const results = scenario(library)
      vi.unstubAllGlobals()
      return { results, attempts, backend: library.activeBackend(), fallbacks: library.takeFallbacks() }
    }
    const { results, attempts, backend } = await allowing(Infinity)
    expect([backend, attempts > 5]).toEqual(['compiler', true])
    for (let allowed = 1; allowed < attempts; allowed++) {
      // The refused attempt, and a trivial one that confirms it.
      const expected = { results, attempts: allowed + 2, backend: 'interpreter', fallbacks: 0 }
      expect(await allowing(allowed), `after ${allowed} functions`).toEqual(expected)
    }
  })
})

test.runIf(compiles).each([
  [
    'gives up',
    () => () => () => {
      throw 0
    },
  ],
  [
    'does not parse',
    () => {
      throw new SyntaxError('Unexpected token')
    },
  ],
])('generated code that %s is counted, and changes no result', async (_, broken) => {
  const library = await freshLibrary((generate, source) =>
    source.includes('bitloom') ? broken() : generate(),
  )
  const codec = library.struct({ id: library.u8 })
  const data = Uint8Array.of(7)
  for (const options of [undefined, {}]) {
    const calls = [
      () => expect(codec.encode({ id: 7 }, options)).toEqual(data),
      () => expect(codec.encodeInto({ id: 7 }, new Uint8Array(1), 0, options)).toBe(1),
      () => expect(codec.decodeOrThrow(data, options)).toEqual({ id: 7 }),
      () => expect(codec.tryEncode({ id: -1 }, options)._tag).toBe('Left'),
    ]
    expect(calls.map((call) => (call(), library.takeFallbacks()))).toEqual([1, 1, 1, 0])
  }
  expect(library.activeBackend()).toBe('compiler')
})

test.each([
  [30, 999],
  [100, 300],
])('a value %i fields wide and %i deep is within the limits', (width, depth) => {
  const kinds = [f32, quantized({ min: 0, max: 9, step: 1 }), varuint, bool]
  const fields = <T>(of: (at: number) => T) =>
    Object.fromEntries(Array.from({ length: width }, (_, at) => [`f${at}`, of(at)]))
  const codec = recursive<object>((self) =>
    struct({ ...fields((at) => kinds[at % 4]!), next: optional(self) }),
  )
  let value = {}
  for (let level = 0; level < depth; level++)
    value = { ...fields((at) => (at % 4 === 3 ? true : 1)), ...(level > 0 && { next: value }) }
  expect(JSON.stringify(codec.decodeOrThrow(codec.encode(value)))).toBe(JSON.stringify(value))
  // Generated functions have larger frames, so they may run out of stack where the interpreter does not.
  expect(takeFallbacks()).toBeLessThanOrEqual(compiles ? 2 : 0)
})
