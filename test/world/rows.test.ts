import * as b from 'bitloom'
import { atVersion, byVersion, entityId, since, until, versioned } from 'bitloom/replication'
import { describe, expect, test, vi } from 'vitest'
import { READING } from '../../src/bits/ambient.js'
import { alwaysDecodes } from '../../src/schema/decodable.js'
import { RowValues, UNCHANGED } from '../../src/replication/world/rows/values.js'
import { takeFallbacks } from '../support/fallbacks.js'
import { lanesOf, nodeFor, rig } from './rows-rig.js'

const { u8, u16, u32, bool, optional, struct, array, imap, refine } = b
const IDENTITY = { x: 0, y: 0, z: 0, w: 1 }
const TURNED = { x: 1, y: 0, z: 0, w: 0 }
const Order = b.tagged('type', { stop: struct({}), go: struct({ speed: u8 }), aim: struct({ at: u16 }) })
const Open = b.tagged('type', { a: struct({}), other: struct({ n: u8 }) }, { tag: u8, fallback: 'other' })
const Sparse = b.sparse({ x: u8, y: u8 }, { defaults: { x: 7, y: 0 }, maskBits: 8 })
const Versions = byVersion(u8, { 2: u16 })
const nibble = b.custom<number>({
  minBits: 4,
  maxBits: 4,
  write: (writer, value) => writer.writeBits(value, 4),
  read: (reader) => reader.readBits(4),
})
const whole = b.quantized({ min: 0, max: 15, bits: 4 })
/** 0.2 is above 0, but arrives as 0. */
const Positive = struct({ n: whole }).pipe(refine(({ n }) => n > 0, 'must be positive'))

/** Each lane's bits, then `q` for a quantity and `s` if it is often small. */
const spelled = (codec: b.AnyCodec) =>
  lanesOf(codec)
    ?.map(({ bits, isQuantity, isOftenSmall }) => `${bits}${isQuantity ? 'q' : ''}${isOftenSmall ? 's' : ''}`)
    .join(' ')

test.each<[string, b.AnyCodec, unknown, string, number[]]>([
  ['a signed integer', b.i8, -1, '8q', [255]],
  ['a word', u32, 2 ** 32 - 1, '32q', [-1]],
  ['a range', b.ranged(10, 13), 12, '2q', [2]],
  ['a big-endian number', b.bigEndian(u16), 0x1234, '16q', [0x1234]],
  [
    'a big-endian part',
    b.bigEndian(b.tuple([b.uint(40), b.f32])),
    [2 ** 32 + 2, 1],
    '32q 8q 32q',
    [2, 1, 0x3f800000],
  ],
  ['a float64', b.bigEndian(b.f64), 1, '32 32q', [0, 0x3ff00000]],
  ['a bigint', b.bigEndian(b.u64), 2n ** 32n + 2n, '32q 32q', [2, 1]],
  ['an enumeration', b.enumeration(['a', 'b', 'c']), 'c', '2', [2]],
  ['a literal', b.literal('a'), 'a', '', []],
  ['a rotation', b.quatSmallest3(), IDENTITY, '2 10q 10q 10q', [3, 511, 511, 511]],
  ['a fine rotation', b.quatSmallest3({ bits: 20 }), IDENTITY, '2 20q 20q 20q', [3, 524287, 524287, 524287]],
  ['a direction', b.unitVec3({ bits: 24 }), { x: 1, y: 0, z: 0 }, '24q 24q', [2 ** 24 - 2, 2 ** 23 - 1]],
  ['a varuint', b.varuint, 2 ** 53 - 1, '32qs 21qs', [-1, 2 ** 21 - 1]],
  ['a varint', b.varint, -2, '32qs 22qs', [3, 0]],
  ['the least varint', b.varint, 1 - 2 ** 53, '32qs 22qs', [-3, 2 ** 22 - 1]],
  ['an optional id', optional(entityId), 5, '1 32s 21s', [1, 5, 0]],
  ['a null', b.nullable(u8), null, '1 8qs', [0, 0]],
  ['a union', Order, { type: 'aim', at: 9 }, '2 8qs 16qs', [2, 0, 9]],
  ['a fallback', Open, { type: 'other', code: 77, n: 3 }, '1 8qs 8qs', [1, 77, 3]],
  ['a sparse struct', Sparse, { x: 7, y: 3 }, '1 1 8qs 8qs', [0, 1, 0, 3]],
  ['a new field', since(2, u8, { default: 0 }), 4, '8q', [4]],
  ['a past field', until(2, b.string(), { default: '' }), '', '', []],
  ['the newest layout', Versions, 300, '16q', [300]],
  ['a pinned layout', atVersion(1, Versions), 3, '8q', [3]],
  ['a built-in version', Versions.with({ version: 1 }), 3, '8q', [3]],
  ['a versioned part', versioned([1, 2], Versions, { header: u8 }), 300, '16q', [300]],
  ['frames', b.checksummed(b.fixedSize(b.lengthPrefixed(optional(u8)), 8)), 6, '1 8qs', [1, 6]],
  ['a list', array(bool, { length: 3 }), [true, false, true], '1 1 1', [1, 0, 1]],
  ['fixed bytes', b.bytes({ length: 5 }), Uint8Array.of(1, 2, 3, 4, 5), '32 8', [0x04030201, 5]],
  ['a custom codec', nibble, 9, '4', [9]],
])('the lanes of %s', (_, field, value, widths, lanes) => {
  expect(spelled(field)).toBe(widths)
  const { spawn, takeFaults } = rig({ field })
  const entity = spawn({ field: value })
  expect(takeFaults()).toEqual([])
  expect(entity.lanes()).toEqual(lanes)
  expect(entity.shown()).toEqual({ field: value })
})

test.each<[string, b.AnyCodec]>([
  ['text', b.string()],
  ['a list of any length', array(u8)],
  ['a union with text', optional(b.string())],
  ['one bit too many', array(bool, { length: 2049 })],
  ['a huge list', array(array(u8, { length: 2 ** 25 }), { length: 2 ** 25 })],
  ['a huge list of headers', array(versioned(1, b.literal(1), { header: u8 }), { length: 2 ** 25 })],
  ['huge bytes', b.bytes({ length: 2 ** 30 })],
  ['a huge block', b.fixedSize(u8, 2 ** 30)],
  ['an unknown version', atVersion(9, versioned(1, u8))],
])('%s has no lanes', (_, codec) => expect(lanesOf(codec)).toBeUndefined())

test.each<[string, b.AnyCodec, boolean]>([
  ['numbers', struct({ at: b.vec3(whole), turn: b.quatSmallest3(), order: optional(Order) }), true],
  ['a new field', since(2, array(b.string()), { default: [] }), true],
  ['exact keys', b.mapOf(u8, bool), true],
  ['rounded keys', b.setOf(whole), false],
  ['a refinement', array(Positive), false],
  ['a conversion', u8.pipe(imap(String, Number)), false],
  ['a custom codec', nibble, false],
])('whether %s will always decode', (_, codec, expected) =>
  expect(alwaysDecodes(nodeFor(codec))).toBe(expected),
)

describe('capture', () => {
  test('gives the flags of the fields whose codes changed, and leaves nothing of a past case', () => {
    const entity = rig({ a: whole, order: Order }).spawn({ a: 1, order: { type: 'go', speed: 5 } })
    expect(entity.capture({ a: 1.2, order: { type: 'go', speed: 5 } })).toBe(0)
    expect(entity.capture({ a: 1, order: { type: 'stop' } })).toBe(2)
    expect(entity.lanes()).toEqual([1, 0, 0, 0])
    expect(entity.capture({ a: 2, order: { type: 'aim', at: 1 } })).toBe(3)
  })

  test('reads each property once', () => {
    const reads: PropertyKey[] = []
    const state = new Proxy(
      { a: 1, b: 2n, c: 3 },
      { get: (own, key) => (reads.push(key), Reflect.get(own, key)) },
    )
    rig({ a: u8, b: b.u64, c: u8 }).spawn(state).capture(state)
    expect(reads.join('')).toBe('abcabc')
  })

  test('a field that fails after its rotation has packed keeps all its lanes, and later sends the rotation', () => {
    const { spawn, takeFaults } = rig({ pose: struct({ turn: b.quatSmallest3(), n: u8 }), other: u8 })
    const entity = spawn({ pose: { turn: IDENTITY, n: 1 }, other: 1 })
    expect(entity.capture({ pose: { turn: TURNED, n: 256 }, other: 2 })).toBe(2)
    expect(takeFaults()).toMatchObject([{ key: 'pose', code: 'out_of_range', path: ['n'] }])
    expect(entity.shown()).toEqual({ pose: { turn: IDENTITY, n: 1 }, other: 2 })
    expect(entity.capture({ pose: { turn: TURNED, n: 1 }, other: 2 })).toBe(1)
    expect(entity.shown().pose).toEqual({ turn: TURNED, n: 1 })
  })

  test('a rotation comes back after it was absent, and one with NaN is refused every time', () => {
    const { spawn, takeFaults } = rig({ turn: optional(b.quatSmallest3()) })
    const entity = spawn({ turn: TURNED })
    const bad = { turn: { ...TURNED, y: NaN } }
    expect([{}, { turn: TURNED }, bad, bad].map(entity.capture)).toEqual([1, 1, 0, 0])
    expect(takeFaults()).toHaveLength(2)
    expect(entity.shown()).toEqual({ turn: TURNED })
  })

  test('-0 is a change for a float, and packs as 0 does', () => {
    const { spawn } = rig({ float: b.f32, turn: b.quatSmallest3(), way: b.unitVec3() })
    const stateOf = (o: number) => ({
      float: o,
      turn: { x: o, y: o, z: -1, w: o },
      way: { x: o, y: -1, z: o },
    })
    const entity = spawn(stateOf(0))
    expect(entity.capture(stateOf(-0))).toBe(1)
    expect(entity.lanes()).toEqual(spawn(stateOf(-0)).lanes())
  })

  test.each([Positive, b.lengthPrefixed(Positive)])(
    'refuses a value that would not decode, while it stays',
    (field) => {
      const { spawn, takeFaults } = rig({ field })
      const bad = { field: { n: 0.2 } }
      const entity = spawn({ field: { n: 3 } })
      expect([bad, bad].map(entity.capture)).toEqual([0, 0])
      expect(entity.lanes()).toEqual([3])
      // Its lanes are the very zeros that the failed spawn leaves.
      expect(spawn(bad).capture(bad)).toBe(0)
      expect(takeFaults()).toMatchObject(
        Array(4).fill({ code: 'invalid_value', message: 'must be positive' }),
      )
    },
  )

  test('lets a value go whose conversion runs only on a client, and decodes only a change', () => {
    const decode = vi.fn((): number => {
      throw new Error('no renderer')
    })
    const { spawn, takeFaults } = rig({ mesh: u8.pipe(imap(decode, (mesh: number) => mesh)) })
    const entity = spawn({ mesh: 1 })
    expect(entity.capture({ mesh: 2 })).toBe(1)
    decode.mockClear()
    expect(entity.capture({ mesh: 2 })).toBe(0)
    expect([decode.mock.calls, takeFaults(), entity.lanes()]).toEqual([[], [], [2]])
  })

  test('reports a getter that throws', () => {
    const { spawn, takeFaults } = rig({ a: u8, b: u8 })
    const state = Object.defineProperty({ b: 2 }, 'a', { get: () => JSON.parse('') })
    expect(spawn(state).lanes()).toEqual([0, 2])
    expect(takeFaults()).toMatchObject([{ key: 'a', code: 'invalid_value' }])
  })

  test.each([u8, b.lengthPrefixed(u8)])(
    'a conversion may capture another entity into the same scratch row',
    (inner) => {
      let during = () => {}
      const encode = (n: number) => (n === 9 && during(), n)
      const { spawn } = rig({ turn: b.quatSmallest3(), n: inner.pipe(imap((n) => n, encode)) })
      const [one, two] = [spawn({ turn: IDENTITY, n: 1 }), spawn({ turn: TURNED, n: 1 })]
      during = () => void two.capture({ turn: IDENTITY, n: 2 })
      expect(one.capture({ turn: TURNED, n: 9 })).toBe(3)
      expect([one.shown(), two.shown()]).toEqual([
        { turn: TURNED, n: 9 },
        { turn: IDENTITY, n: 2 },
      ])
    },
  )

  test('counts generated code that fails for nothing', () => {
    const entity = rig({ a: u8 }).spawn({ a: 1 })
    let reads = 0
    entity.capture(Object.defineProperty({}, 'a', { get: () => (reads++ === 0 ? -1 : 2) }))
    expect(takeFallbacks()).toBe(b.activeBackend() === 'compiler' ? 1 : 0)
  })
})

describe('values', () => {
  test('only changed fields are staged, and an absent optional loses its key', () => {
    const { spawn, values, cells, onFault } = rig({ a: u8, name: b.string(), target: optional(u8) })
    const [before, after] = [spawn({ a: 1, target: 2 }), spawn({ a: 1 })]
    const staged: unknown[] = []
    expect(values.stage(cells, before.row, before.row, staged, 0, onFault)).toBe(false)
    expect(values.stage(cells, after.row, before.row, staged, 0, onFault)).toBe(true)
    expect(staged).toEqual([UNCHANGED, UNCHANGED, undefined])
    const state = before.shown()
    values.apply(state, [UNCHANGED, 'Ann', undefined], 0)
    expect(state).toStrictEqual({ a: 1, name: 'Ann' })
  })

  test.each<[string, b.AnyCodec, unknown, number[], string]>([
    ['a code out of range', b.ranged(0, 2), 0, [3], 'out_of_range'],
    ['an unknown case', Order, { type: 'stop' }, [3], 'unknown_tag'],
    ['a fallback with a known tag', Open, { type: 'a' }, [1, 0], 'unknown_tag'],
    ['an unsafe varint', b.varint, 0, [-1, 2 ** 22 - 1], 'out_of_range'],
    ['no rotation', b.quatSmallest3(), IDENTITY, [0, 0, 0, 0], 'out_of_range'],
  ])('%s is a fault, and the other fields arrive', (_, field, value, lanes, code) => {
    const { spawn, cells, takeFaults } = rig({ field, other: u8 })
    const entity = spawn({ field: value, other: 1 })
    cells.set(lanes, entity.row + 1)
    expect(entity.shown()).toStrictEqual({ other: 1 })
    expect(takeFaults()).toMatchObject([{ key: 'field', code }])
  })

  test.each(['__proto__', 'toString'])('%s becomes a field of its own', (key) => {
    const field = {
      key,
      node: nodeFor(u8),
      presence: 'required' as const,
      isLaned: false,
      firstLane: 0,
      endLane: 0,
    }
    const state = {}
    new RowValues([field], READING).apply(state, [{ a: 1 }], 0)
    expect(Object.entries(state)).toEqual([[key, { a: 1 }]])
  })
})

test('hundreds of fields, some of them long, survive changes of back end', () => {
  const kinds = [u16, optional(u16), b.asNumber(b.u64), u16, u16, u16]
  const keys = Array.from({ length: 600 }, (_, at) => `f${at}`)
  const shape = Object.fromEntries(keys.map((key, at) => [key, at < 400 ? u16 : kinds[at % 6]!]))
  const stateOf = (step: number) => ({
    ...Object.fromEntries(keys.map((key, at) => [key, at + step])),
    long: Array.from({ length: 2048 }, (_, at) => at % 5 === step),
  })
  const entity = rig({ ...shape, long: array(bool, { length: 2048 }) }).spawn(stateOf(0))
  for (const [step, backend] of (['interpreter', 'compiler', 'interpreter', 'compiler'] as const).entries()) {
    b.setBackend(backend)
    expect(entity.capture(stateOf(step + 1))).toBe(255)
    expect(entity.capture({ ...stateOf(step + 1), f599: 0 })).toBe(128)
    expect(entity.shown()).toEqual({ ...stateOf(step + 1), f599: 0 })
  }
})

// It stays the last, because the refusal is remembered.
test('a host may begin to refuse code generation', () => {
  const { spawn, takeFaults } = rig({ turn: b.quatSmallest3(), n: u8 })
  vi.stubGlobal('Function', function () {
    throw new EvalError('refused')
  })
  try {
    const entity = spawn({ turn: IDENTITY, n: 1 })
    expect(entity.capture({ turn: TURNED, n: 1 })).toBe(1)
    expect([entity.shown(), takeFaults()]).toEqual([{ turn: TURNED, n: 1 }, []])
  } finally {
    vi.unstubAllGlobals()
  }
})
