import {
  array,
  asReceived,
  BitReader,
  BitWriter,
  bytes,
  decodeStream,
  equals,
  literal,
  optional,
  padding,
  recursive,
  sizeBounds,
  string,
  struct,
  tagged,
  u16,
  u8,
  type Codec,
  type CodecOptions,
} from 'bitloom'
import { describeLayout, fingerprint, sizeReport, trace } from 'bitloom/inspect'
import { toBytesType, toType } from 'bitloom/io-ts'
import {
  component,
  createServer,
  decodeVersioned,
  protocol,
  reference,
  since,
  versioned,
} from 'bitloom/replication'
import { arbitrary, checkLaws, checkVersions } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'
import { join } from '../world/pair.js'

const Hero = struct({ id: u8, mana: since(2, u16, { default: 9, onLoss: 'drop' }) })
const Old = Hero.with({ version: 1 })
const Party = array(u8).with({ maxItems: 2 })

test.each([
  [undefined, 'expected an object of options'],
  [u8, 'got a codec'],
  [{ maxItem: 1 }, 'not "maxItem"'],
  [{ maxItems: -1 }, 'maxItems must be an integer of at least 0, got -1'],
  [{ maxBytes: NaN }, 'maxBytes must be an integer'],
  [{ maxDepth: '3' }, 'maxDepth must be an integer'],
  [{ maxEmptyItems: null }, 'maxEmptyItems must be an integer'],
  [{ version: 1.5 }, 'version must be an integer'],
  [{ references: {} }, 'references is no resolver'],
])('bad options are refused at once (%#)', (options, message) => {
  for (const codec of [u8, Party]) expect(() => codec.with(options as never)).toThrow(message)
})

describe('built-in options do what those of a call do', () => {
  type Chain = { next?: Chain }
  const Chain = recursive<Chain>((self) => struct({ next: optional(self) }))
  const outcome = (run: () => unknown) => {
    try {
      return run()
    } catch (thrown) {
      return { ...(thrown as object), thrown: String(thrown) }
    }
  }
  const everyCall = <T>(codec: Codec<T>, value: NoInfer<T>, data: Uint8Array, options?: CodecOptions) => {
    const target = new Uint8Array(2000)
    return [
      () => codec.encode(value, options),
      () => codec.tryEncode(value, options),
      () => target.slice(0, 3 + codec.encodeInto(value, target, 3, options)),
      () => codec.decode(data, options),
      () => codec.decodeOrThrow(data, options),
      () => codec.decodePrefix(data, options),
    ].map(outcome)
  }

  describe.each([0, 600])('behind %i bytes', (size) => {
    test.each([
      ['maxItems', array(u8), [1, 2, 3], 3],
      ['maxEmptyItems', array(literal(0)), [0, 0, 0], 3],
      ['maxDepth', Chain, { next: { next: {} } }, 2],
      ['maxBytes', string(), 'abc', size + 4],
      ['maxBytes', u16, 1, size + 2],
    ] as [string, Codec<unknown>, unknown, number][])('%s', (name, part, item, least) => {
      const codec = struct({ lead: bytes({ length: size }), part })
      const value = { lead: new Uint8Array(size), part: item }
      const data = codec.encode(value)
      const [enough, tooLow] = [{ [name]: least }, { [name]: least - 1 }]
      expect(codec.with(enough).encode(value)).toEqual(data)
      expect(issueOf(codec.with(tooLow).tryEncode(value)).message).toContain(name)
      expect(issueOf(codec.with(tooLow).decode(data)).message).toContain(name)
      for (const [own, other] of [
        [enough, tooLow],
        [tooLow, enough],
      ] as const) {
        const expected = everyCall(codec, value, data, own)
        expect(everyCall(codec.with(own), value, data)).toEqual(expected)
        expect(everyCall(codec.with(own), value, data, { [name]: undefined })).toEqual(expected)
        expect(everyCall(codec.with(other), value, data, own)).toEqual(expected)
        expect(everyCall(codec.with(other).with(own), value, data)).toEqual(expected)
      }
    })

    test.each([1, 2, 3])('version %i', (version) => {
      const codec = struct({ lead: bytes({ length: size }), hero: versioned([1, 2], Hero) })
      const value = { lead: new Uint8Array(size), hero: { id: 1, mana: 9 } }
      const data = codec.encode(value, { version: Math.min(version, 2) })
      const expected = everyCall(codec, value, data, { version })
      expect(everyCall(codec.with({ version }), value, data)).toEqual(expected)
      expect(everyCall(codec.with({ version: 7 }), value, data, { version })).toEqual(expected)
    })
  })

  test('references', () => {
    const boss = { name: 'boss' }
    const references = { idOf: () => 7, resolve: () => boss }
    const codec = reference(u8) as Codec<unknown>
    const expected = everyCall(codec, boss, fromHex('07'), { references })
    expect(toHex(expected[0] as Uint8Array)).toBe('07')
    expect(everyCall(codec.with({ references }), boss, fromHex('07'))).toEqual(expected)
  })
})

test('a later with keeps the options that it does not state', () => {
  const codec = array(Hero).with({ version: 1 }).with({ maxItems: 1, version: undefined })
  expectBytes(codec, [{ id: 5, mana: 9 }], '01 05')
  expect(issueOf(codec.decode(fromHex('02 05 06'))).code).toBe('limit_exceeded')
})

test('changing the options afterwards changes nothing', () => {
  const options = { version: 1 }
  const codec = Hero.with(options)
  options.version = 2
  expectBytes(codec, { id: 5, mana: 9 }, '05')
  expectBytes(struct({ codec }), { codec: { id: 5, mana: 9 } }, '05')
})

describe('as a part', () => {
  const hero = { id: 5, mana: 9 }

  test('optional codecs and fillers stay so', () => {
    const codec = struct({ gap: padding(7).with({}), hp: optional(u8).with({ maxBytes: 2 }) })
    expectBytes(codec, {}, '00')
    expectBytes(codec, { hp: 3 }, '80 03')
  })

  test("the options hold for that part alone, whatever the call's", () => {
    expectBytes(struct({ old: Old, now: Hero }), { old: hero, now: hero }, '05 05 09 00', { version: 2 })
    const Lists = struct({ party: Party, others: array(u8) })
    expectBytes(Lists, { party: [1], others: [1, 2, 3] }, '01 01 03 01 02 03')
    const issue = { code: 'limit_exceeded', path: ['party'] }
    expect(issueOf(Lists.tryEncode({ party: [1, 2, 3], others: [] }, { maxItems: 9 }))).toMatchObject(issue)
    expect(issueOf(Lists.decode(fromHex('03 01 02 03 00')))).toMatchObject(issue)
  })

  test('maxBytes is the size of the part', () => {
    const codec = struct({ id: u16, name: string().with({ maxBytes: 3 }), hp: u16 })
    expectBytes(codec, { id: 1, name: 'ab', hp: 2 }, '01 00 02 61 62 02 00')
    const issue = { code: 'limit_exceeded', path: ['name'], bitOffset: 16 }
    expect(issueOf(codec.tryEncode({ id: 1, name: 'abc', hp: 2 }))).toMatchObject(issue)
    expect(issueOf(codec.decode(fromHex('01 00 03 61 62 63 02 00')))).toMatchObject(issue)
  })

  test('a case of a union', () => {
    expectBytes(tagged('type', { old: Old, now: Hero }, { tag: u8 }), { type: 'old', ...hero }, '00 05')
  })

  test('on a writer and a reader', () => {
    const writer = new BitWriter()
    writer.write(Old, hero)
    expect([toHex(writer.toBytes()), new BitReader(fromHex('05')).read(Old)]).toEqual(['05', hero])
  })

  test("a component's field", () => {
    const squad = component({ party: Party, hero: Old, hp: u8.with({ maxBytes: 1 }) })
    const world = join(createServer(protocol({ components: { squad } })), 'alice', { transport: 'reliable' })
    const state = { party: [1], hero: { id: 5, mana: 100 }, hp: 1 }
    const id = world.server.spawn('squad', state)
    world.run()
    Object.assign(state, { party: [1, 2], hero: { id: 6, mana: 100 }, hp: 2 })
    world.run()
    expect(world.stateOf(id)).toEqual({ party: [1, 2], hero: { id: 6, mana: 9 }, hp: 2 })
  })
})

describe('built-in options reach', () => {
  const [weak, strong] = [
    { id: 1, mana: 2 },
    { id: 1, mana: 3 },
  ]

  test('asReceived and equals', () => {
    expect([asReceived(Old)(weak), asReceived(Old, { version: 2 })(weak)]).toEqual([{ id: 1, mana: 9 }, weak])
    expect([equals(Old)(weak, strong), equals(Old, { version: 2 })(weak, strong)]).toEqual([true, false])
    expect(() => asReceived(Party)([1, 2, 3])).toThrow('maxItems')
  })

  test('sizeBounds, which hold for any version that a call may ask for', () => {
    const { minBits, maxBits } = sizeBounds(Old)
    expect(minBits).toBe(8)
    expect(maxBits).toBeGreaterThanOrEqual(Old.encode(weak, { version: 2 }).length * 8)
  })

  test('layouts, where a version counts and a limit does not', () => {
    expect(describeLayout(Party)).toEqual(describeLayout(array(u8)))
    expect(fingerprint(struct({ party: Party }))).toBe(fingerprint(struct({ party: array(u8) })))
    expect(fingerprint(Old)).toBe(fingerprint(Hero, { version: 1 }))
    expect(fingerprint(Old, { version: 2 })).toBe(fingerprint(Hero, { version: 2 }))
    expect(fingerprint(struct({ hero: Old }))).not.toBe(fingerprint(struct({ hero: Hero })))
  })

  test('decodeStream', async () => {
    const firstOf = <T>(codec: Codec<T>, hex: string, options?: CodecOptions) =>
      new Blob([fromHex(hex)]).stream().pipeThrough(decodeStream(codec, options)).getReader().read()
    expect((await firstOf(Old, '01 02 00')).value).toEqual({ id: 1, mana: 9 })
    expect((await firstOf(Old, '01 02 00', { version: 2 })).value).toEqual(weak)
    await expect(firstOf(bytes().with({ maxBytes: 4 }), '7f')).rejects.toThrow('maxBytes')
  })

  test('decodeVersioned', () => {
    expect(valueOf(decodeVersioned(Old, fromHex('01'))).version).toBe(1)
    expect(valueOf(decodeVersioned(Old, fromHex('01 02 00'), { version: 2 }))).toEqual({
      value: weak,
      version: 2,
    })
  })

  test('trace and sizeReport', () => {
    expect(trace(Old, fromHex('01'))).toEqual(trace(Hero, fromHex('01'), { version: 1 }))
    expect(trace(Old, fromHex('01 02 00'), { version: 2 })).toEqual(
      trace(Hero, fromHex('01 02 00'), { version: 2 }),
    )
    expect(trace(Party, fromHex('03 01 02 03'))).toEqual(
      trace(array(u8), fromHex('03 01 02 03'), { maxItems: 2 }),
    )
    expect(sizeReport(Old, [weak])).toEqual(sizeReport(Hero, [weak], { version: 1 }))
  })

  test.each([
    ['a limit', Party],
    ['a limit in a part', struct({ party: Party })],
    ['a size', string().with({ maxBytes: 4 })],
    ['a size of a part', struct({ name: string().with({ maxBytes: 4 }) })],
    ['a version', Old],
    ['a version in a part', array(Old)],
  ] as [string, Codec<unknown>][])('arbitrary and checkLaws, with %s', (_, codec) => {
    for (const value of fc.sample(arbitrary(codec), 100)) expect(asReceived(codec)(value)).toEqual(value)
    checkLaws(codec, { runs: 30 })
  })

  test('checkVersions, which still tries every version', () => {
    const seen = new Set()
    const Save = versioned([1, 2], struct({ hero: Hero, party: array(u8) }), { header: u8 })
    checkVersions(Save.with({ version: 1, maxItems: 2 }), {
      runs: 20,
      valid: ({ party }, version) => seen.add(version) && party.length <= 2,
    })
    expect([...seen]).toEqual([1, 2])
  })

  test('io-ts', () => {
    expect([toType(Party).is([1, 2]), toType(Party).is([1, 2, 3])]).toEqual([true, false])
    expect(toHex(toBytesType(Old).encode(weak))).toBe('01')
    expect(toBytesType(Old).decode(fromHex('01'))).toEqual({ _tag: 'Right', right: { id: 1, mana: 9 } })
    expect(toHex(toBytesType(Old, { version: 2 }).encode(weak))).toBe('01 02 00')
  })
})
