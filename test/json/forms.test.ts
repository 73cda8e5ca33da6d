import { deflateSync, inflateSync } from 'node:zlib'
import * as b from 'bitloom'
import { either, option } from 'bitloom/fp-ts'
import { validated } from 'bitloom/io-ts'
import { toJson } from 'bitloom/json'
import * as r from 'bitloom/replication'
import * as t from 'io-ts'
import { describe, expect, test } from 'vitest'
import { expectForm, parsed } from './support.js'

class Sword {
  damage = 1
}
class Shield {
  armour = 2
}
class Point {
  constructor(readonly at: number) {}
}

const zlib = { name: 'zlib', decode: (bytes: Uint8Array) => inflateSync(bytes), encode: deflateSync }
const floatsOf = (...words: number[]) => new Float32Array(Uint32Array.from(words).buffer)
/** A codec whose one value is `value`, or rather any copy of it. */
const constant = (make: () => unknown) => b.literal(0).pipe(b.imap(make, () => 0 as const))

type Row = [name: string, codec: b.AnyCodec, value: unknown, json: unknown]

// prettier-ignore
const exactRows: Row[] = [
  ['integers', b.tuple([b.u8, b.varint, b.asNumber(b.u64)]), [7, -3, 2 ** 53 - 1], [7, -3, 2 ** 53 - 1]],
  ['bigints', b.tuple([b.u64, b.varint64]), [2n ** 64n - 1n, -1n], ['18446744073709551615', '-1']],
  ['odd doubles', b.array(b.f64), [NaN, Infinity, -Infinity, -0, 0.1], ['NaN', 'Infinity', '-Infinity', '-0', 0.1]],
  ['floats', b.array(b.f32), [0.1, 2 ** -149, 3.4028235e38, 1 / 3, -0].map(Math.fround), [0.1, 1e-45, 3.4028235e38, 0.33333334, '-0']],
  ['halves', b.array(b.half), [0.0999755859375, 65504], [0.1, 65504]],
  ['text', b.tuple([b.string(), b.charArray(4), b.stringUntil(';')]), ['é😀', 'NaN', ''], ['é😀', 'NaN', '']],
  ['junk', b.charArray(4, { junk: 'keep' }), { text: 'a', junk: Uint8Array.of(9, 0) }, { text: 'a', junk: '0900' }],
  ['bytes', b.tuple([b.bytes(), b.typedArray('u8')]), [Uint8Array.of(0, 255), Uint8Array.of(26)], ['00ff', '1a']],
  ['typed arrays', b.tuple([b.typedArray('i8'), b.typedArray('i64')]), [Int8Array.of(-1), BigInt64Array.of(-2n)], [[-1], ['-2']]],
  ['NaNs in a block', b.typedArray('f32'), floatsOf(0x7fc00000, 0xff800001, 0x3dcccccd), ['NaN', 'NaN:ff800001', 0.1]],
  ['tables', b.tuple([b.bool, b.enumeration(['a', 'b']), b.literal(5n), b.literal(undefined)]), [true, 'b', 5n, undefined], [true, 'b', '5', null]],
  ['an open enumeration', b.array(b.enumeration(['dog'], { tag: b.u8, open: true })), ['dog', 9], ['dog', 9]],
  ['fillers', b.struct({ magic: b.magic('A'), gap: b.padding(8), pair: b.tuple([b.padding(8)]) }), { pair: [undefined] }, { pair: [null] }],
  ['optional fields', b.struct({ a: b.optional(b.u8), n: b.optional(b.nullable(b.u8)) }), { n: null }, { n: null }],
  ['undefined and null', b.array(b.optional(b.nullable(b.u8))), [undefined, null, 1], [null, { $present: null }, 1]],
  ['null and undefined', b.array(b.nullable(b.optional(b.u8))), [null, undefined, 1], [null, { $present: null }, 1]],
  ['optional in optional', b.array(b.optional(b.optional(b.u8))), [undefined, 1], [null, 1]],
  ['a map', b.mapOf(b.vec2(b.u8), b.u64), new Map([[{ x: 1, y: 2 }, 3n]]), [{ key: { x: 1, y: 2 }, value: '3' }]],
  ['a set', b.setOf(b.f64), new Set([NaN, 2]), ['NaN', 2]],
  ['a record', b.recordOf(b.u64), Object.fromEntries([['__proto__', 1n], ['$inner', 2n]]), JSON.parse('{"__proto__":"1","$inner":"2"}')],
  ['a field that objects inherit', b.struct({ constructor: b.u8 }), { constructor: 1 }, { constructor: 1 }],
  ['a tagged union', b.tagged('type', { a: b.struct({ id: b.u64 }) }), { type: 'a', id: 1n }, { type: 'a', id: '1' }],
  ['an unknown tag', b.tagged('type', { a: b.struct({}), other: b.struct({ data: b.bytes() }) }, { tag: b.u8, fallback: 'other' }),
    { type: 'other', data: Uint8Array.of(1), code: 9 }, { type: 'other', code: 9, data: '01' }],
  ['a converted case', b.tagged('type', { a: b.u8.pipe(b.imap((n) => ({ n }), ({ n }) => n)) }), { type: 'a', n: 1 }, { type: 'a', n: 1 }],
  ['firstOf', b.firstOf('kind', { a: b.struct({ m: b.magic('A') }), z: b.struct({ n: b.u8 }) }), { kind: 'z', n: 1 }, { kind: 'z', n: 1 }],
  ['an instance', b.instance(Sword, b.struct({ damage: b.u8 })), new Sword(), { damage: 1 }],
  ['a union of classes', b.classUnion({ sword: b.instance(Sword, b.struct({ damage: b.u8 })), shield: b.instance(Shield, b.struct({ armour: b.u8 })) }, { codes: { sword: 1, shield: 2 } }),
    new Shield(), { shield: { armour: 2 } }],
  ['arrayWhile', b.arrayWhile(b.u64), [1n], ['1']],
  ['switchOn', b.struct({ kind: b.u8 }).pipe(b.switchOn('body', 'kind', { 1: b.u64, 2: b.bytes() })), { kind: 2, body: Uint8Array.of(1) }, { kind: 2, body: '01' }],
  ['withRest', b.withRest(b.u8), { value: 1, rest: Uint8Array.of(2) }, { value: 1, rest: '02' }],
  ['a reference', r.reference(b.u8), new r.Unresolved(4), 4],
  ['fp-ts', b.tuple([option(b.optional(b.u64)), either(b.u8, b.u64)]), [{ _tag: 'Some', value: undefined }, { _tag: 'Right', right: 1n }],
    [{ _tag: 'Some', value: null }, { _tag: 'Right', right: '1' }]],
  ['io-ts', b.vec2(b.f32).pipe(validated(t.type({ x: t.number, y: t.number }))), { x: Math.fround(0.1), y: 1 }, { x: 0.1, y: 1 }],
  ['the outer value of imap', b.u8.pipe(b.imap((n) => ({ level: n + 1 }), ({ level }) => level - 1)), { level: 3 }, { level: 3 }],
  ['a date', b.f64.pipe(b.imap((ms) => new Date(ms), (date) => date.getTime())), new Date(5), { $date: '1970-01-01T00:00:00.005Z' }],
  ['a class from imap', b.u64.pipe(b.imap((n) => new Point(Number(n)), ({ at }) => BigInt(at))), new Point(2), { $inner: '2' }],
  ['a class from custom', b.custom({ read: (reader) => new Point(reader.readBits(12)), write: (writer, { at }) => writer.writeBits(at, 12) }),
    new Point(0x123), { $encoded: '2301' }],
  ['a lone surrogate', b.u16.pipe(b.imap((unit) => String.fromCharCode(unit), (text) => text.charCodeAt(0))), '\ud800', '\ud800'],
]

describe('the form of', () => {
  test.each(exactRows)('%s', (_, codec, value, json) => {
    expect(expectForm(codec as b.Codec<unknown>, value, json)).toEqual(value)
  })

  test('plain data of every kind', () => {
    const make = () => [
      [undefined, -0, NaN, 7n, Uint8Array.of(1), Float64Array.of(0.5)],
      new Map([[1n, new Set(['a'])]]),
      Object.fromEntries([
        ['$map', 1],
        ['$$map', 2],
        ['$other', 3],
        ['__proto__', 4],
      ]),
    ]
    const json = [
      [
        { $undefined: null },
        { $number: '-0' },
        { $number: 'NaN' },
        { $bigint: '7' },
        { $bytes: '01' },
        { $f64: [0.5] },
      ],
      { $map: [[{ $bigint: '1' }, { $set: ['a'] }]] },
      JSON.parse('{"$$map":1,"$$$map":2,"$other":3,"__proto__":4}'),
    ]
    expect(expectForm(constant(make), make(), json)).toEqual(make())
  })

  test('values that only the inner value can stand for', () => {
    const items = [{ name: 'axe' }, Symbol('x'), () => 1, {} as { self?: unknown }] as const
    items[3].self = items[3]
    const codec = b.u8.pipe(
      b.imap(
        (id): unknown => items[id],
        (item) => items.indexOf(item as never),
      ),
    )
    items.forEach((item, id) => expect(expectForm(codec, item, { $inner: id })).toBe(item))
  })

  test('a double in an imap is not shortened as a float', () => {
    const boxed = b.f64.pipe(
      b.imap(
        (x) => ({ x }),
        ({ x }) => x,
      ),
    )
    expectForm(boxed, { x: Math.fround(0.1) }, { x: 0.10000000149011612 })
    expectForm(boxed, { x: 1, note: 'not stored' } as { x: number }, { x: 1 })
  })

  test('every float is as short as printing makes it', () => {
    const words = Array.from({ length: 5000 }, (_, index) => Math.imul(index, 0x9e3779b1) >>> 0)
    const floats = floatsOf(...words).filter(Number.isFinite)
    const digitsOf = (value: number) => value.toExponential().replace(/e.*|\D/g, '').length
    const fewest = (value: number) =>
      [1, 2, 3, 4, 5, 6, 7, 8, 9].find((n) => Math.fround(+value.toPrecision(n)) === value)
    const json = toJson(b.typedArray('f32'), floats) as number[]
    expect(json.map(digitsOf)).toEqual(Array.from(floats, fewest))
    expect(parsed(b.typedArray('f32'), json)).toEqual(floats)
  })

  test('a custom codec that gives its own', () => {
    const bits = {
      read: (reader: b.BitReader) => reader.read(b.u64),
      write: (writer: b.BitWriter, id: bigint) => writer.write(b.u64, id),
    }
    expectForm(b.custom({ ...bits, json: b.u64 }), 7n, '7')
    const json = {
      to: (id: bigint, { toJson }: b.JsonParts) => ({ id: toJson(b.u64, id) }),
      from: (json: unknown, { fromJson }: b.JsonParts) => fromJson(b.u64, (json as { id: unknown }).id, 'id'),
    }
    expectForm(b.custom({ ...bits, json }), 7n, { id: '7' })
    expect(() => parsed(b.custom({ ...bits, json }), { id: true })).toThrow(/^id: expected an integer/)
    expect(() => b.custom({ ...bits, json: { to: json.to } as never })).toThrow(TypeError)
  })

  test('what keep adds', () => {
    const Packed = b.transformed(b.u8, { ...zlib, keep: true })
    const stored = deflateSync(Uint8Array.of(7), { level: 0 })
    expectForm(Packed, Packed.decodeOrThrow(stored), { value: 7, stored: stored.toString('hex') })
    const File = b.addressSpace(b.pointer(b.u8, { offset: b.u8 }), { keep: true })
    const layout = { targets: [{ pointer: 0, gap: 'aa' }], tail: 'bb' }
    expectForm(File, File.decodeOrThrow(Uint8Array.of(2, 0xaa, 7, 0xbb)), { value: 7, layout })
  })

  test('a block that is decoded on demand', () => {
    const codec = b.struct({ block: b.onDemand(b.u64) })
    expectForm(codec, codec.decodeOrThrow(codec.encode({ block: { value: 1n } })), { block: { value: '1' } })
    expect(() => toJson(codec, codec.decodeOrThrow(Uint8Array.of(1, 0)))).toThrow(/^block\.value: /)
  })
})

describe('a codec that is chosen on the way', () => {
  test('bind sees an earlier field as it will arrive', () => {
    const codec = b
      .struct({ sizes: b.array(b.struct({ n: b.quantized({ min: 0, max: 3, step: 1 }) })) })
      .pipe(b.bind('body', ({ sizes }) => (sizes[0]!.n === 1 ? b.u64 : b.bytes())))
    expectForm(codec, { sizes: [{ n: 1.2 }], body: 5n }, { sizes: [{ n: 1.2 }], body: '5' })
  })

  test('a context reaches its user', () => {
    const wide = b.context<boolean>('wide')
    const id = b.withContext(wide, (isWide) => (isWide ? b.u64 : b.u8))
    expectForm(b.tuple([b.provide(id, wide, true), b.provide(id, wide, false)]), [1n, 2], ['1', 2])
  })

  test('a list carries its state', () => {
    const codec = b.arrayWithState((count: number) => (count % 2 ? b.u64 : b.u8), {
      initial: () => 0,
      next: (count) => count + 1,
    })
    expectForm(codec, [1, 2n, 3], [1, '2', 3])
  })
})

describe('with versions', () => {
  const Hero = b.struct({
    id: r.since(2, b.u64, { default: 9n }),
    luck: r.until(2, b.bytes(), { default: Uint8Array.of(1) }),
  })

  test.each([1, 2])('a field that version %i lacks looks as it does in the others', (version) => {
    const hero = { id: 9n, luck: Uint8Array.of(7) }
    expect(expectForm(Hero, hero, { id: '9', luck: '07' }, { version })).toEqual(hero)
  })

  test('and may be left out', () => {
    expect(parsed(Hero, { luck: '' }, { version: 1 }).id).toBe(9n)
    expect(() => parsed(Hero, { luck: '' })).toThrow('id: the key is missing')
  })

  const old = r.versioned(1, b.struct({ gold: b.f64 }))
  const up = ({ gold }: { gold: number }) => ({ coins: gold })

  test('a migrated value has the newest layout, even if it cannot be written back', () => {
    const Save = old.migrate(2, b.struct({ coins: b.f32 }), { up })
    expect(toJson(Save, { coins: 3 }, { version: 1 })).toEqual({ coins: 3 })
    expect(parsed(Save, { coins: 3 }, { version: 1 })).toEqual({ coins: 3 })
    expect(() => toJson(Save, { coins: 3 }, { version: 7 })).toThrow('version 7 is unknown')
  })

  test('unless that would lose what the old one holds', () => {
    const Save = old.migrate(2, b.struct({ coins: b.f32 }), { up, down: ({ coins }) => ({ gold: coins }) })
    expectForm(Save, { coins: 0.5 }, { coins: 0.5 }, { version: 1 })
    expectForm(Save, { coins: 0.1 }, { $old: { gold: 0.1 } }, { version: 1 })
  })
})
