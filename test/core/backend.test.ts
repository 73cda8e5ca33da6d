import { afterEach, expect, test, vi } from 'vitest'
import { issueOf, toHex } from '../support/bytes.js'

const compiles = process.env.BITLOOM_EXPECTED_BACKEND === 'compiler'

/** A copy of the library that has tried nothing yet, and a count of its attempts to generate code. */
async function freshLibrary() {
  vi.resetModules()
  const library = await import('bitloom')
  const attempts = { count: 0 }
  const construct = (target: FunctionConstructor, parts: string[]) => {
    attempts.count++
    return new target(...parts)
  }
  vi.stubGlobal('Function', new Proxy(Function, { construct }))
  return { ...library, attempts }
}

afterEach(() => vi.unstubAllGlobals())

test("'interpreter' never tries to generate code", async () => {
  const { activeBackend, array, attempts, BitWriter, setBackend, sparse, u8 } = await freshLibrary()
  setBackend('interpreter')
  const codec = array(sparse({ hp: u8 }, { defaults: { hp: 0 } }))
  const writer = new BitWriter()
  for (let use = 0; use < 100; use++) {
    writer.write(codec, codec.decodeOrThrow(codec.encode([{ hp: use }])))
    codec.encodeInto([{ hp: use }], new Uint8Array(3))
  }
  expect([activeBackend(), attempts.count]).toEqual(['interpreter', 0])
})

test('defining a codec generates nothing', async () => {
  const { attempts, enumeration, sizeBounds, sparse, varuint } = await freshLibrary()
  const codec = sparse({ kind: enumeration(['a'], { tag: varuint }) }, { defaults: { kind: 'a' } })
  expect([sizeBounds(codec).minBits, attempts.count]).toEqual([1, 0])
})

test
  .runIf(compiles)
  .each([
    new RangeError('Maximum call stack size exceeded'),
    Object.assign(new Error('too much recursion'), { name: 'InternalError' }),
  ])('a full stack is not taken for a refusal: %s', async (overflow) => {
  const { activeBackend } = await freshLibrary()
  vi.stubGlobal('Function', function () {
    throw overflow
  })
  const whileFull = activeBackend()
  vi.unstubAllGlobals()
  expect([whileFull, activeBackend()]).toEqual(['interpreter', 'compiler'])
})

test.runIf(!compiles)('a refused attempt is not repeated', async () => {
  const { activeBackend, attempts, u16, u8 } = await freshLibrary()
  expect([toHex(u8.encode(1)), toHex(u16.encode(2))]).toEqual(['01', '02 00'])
  expect([activeBackend(), attempts.count]).toEqual(['interpreter', 1])
})

test.runIf(compiles)('a codec is compiled once, and the setting can change between calls', async () => {
  const { activeBackend, attempts, imap, setBackend, struct, u8 } = await freshLibrary()
  const isGenerated = () => /bitloom\d+ \(eval/.test(new Error().stack!)
  const probe = struct({ generated: u8.pipe(imap(isGenerated, Number)) })
  const run = () => probe.decodeOrThrow(Uint8Array.of(0)).generated
  expect(run()).toBe(true)
  const { count } = attempts
  setBackend('interpreter')
  expect([activeBackend(), run()]).toEqual(['interpreter', false])
  setBackend('compiler')
  expect([activeBackend(), run(), attempts.count]).toEqual(['compiler', true, count])
})

test.runIf(compiles)('a codec with built-in options is compiled once', async () => {
  const { array, attempts, u8 } = await freshLibrary()
  const codec = array(u8).with({ maxItems: 1000, version: 2 })
  const use = (size: number) => codec.decodeOrThrow(codec.encode(Array(size).fill(1)))
  const counts = [1, 2, 3].map(() => ([1, 600, 1, 1].forEach(use), attempts.count))
  expect(counts[0]).toBeGreaterThan(2)
  expect(counts).toEqual(Array(3).fill(counts[0]))
})

test.runIf(compiles).each(['bind', 'custom', 'BitWriter'] as const)(
  'a codec built afresh for each use in %s is not compiled each time',
  async (place) => {
    const { array, attempts, bind, BitWriter, custom, struct, u8 } = await freshLibrary()
    const fresh = () => array(struct({ hp: u8 }), { length: 50 })
    const units = Array(50).fill({ hp: 1 })
    const bound = struct({}).pipe(bind('units', fresh))
    const wrapped = custom<typeof units>({
      write: (writer, value) => writer.write(fresh(), value),
      read: (reader) => reader.read(fresh()),
    })
    const use = {
      bind: () => bound.decodeOrThrow(bound.encode({ units })),
      custom: () => wrapped.decodeOrThrow(wrapped.encode(units)),
      BitWriter: () => new BitWriter().write(fresh(), units),
    }[place]
    for (let call = 0; call < 300; call++) use()
    expect(attempts.count).toBeLessThan(10)
  },
)

test.runIf(compiles)('a function that fails only once is reported as not pure', async () => {
  const { refine, u8 } = await freshLibrary()
  let calls = 0
  const flaky = u8.pipe(refine(() => calls++ > 0, 'too early'))
  expect(issueOf(flaky.tryEncode(1, {}))).toMatchObject({
    code: 'invalid_value',
    message: expect.stringContaining('not pure'),
  })
})

test('an unknown back end is refused', async () => {
  const { setBackend } = await freshLibrary()
  expect(() => setBackend('jit' as never)).toThrow('setBackend: there is no back end "jit"')
})
