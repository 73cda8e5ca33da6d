import * as b from 'bitloom'
import {
  atVersion,
  byVersion,
  describeLayout,
  fingerprint,
  removed,
  since,
  versioned,
} from 'bitloom/replication'
import { describe, expect, it } from 'vitest'

const { array, bigEndian, f32, imap, recursive, sparse, string, struct, tagged, u16, u8 } = b
const U8 = { type: 'uint', bits: 8 }
const U16 = { type: 'uint', bits: 16 }
const VARUINT = { type: 'varuint' }
const fields = (shape: Record<string, unknown>) => ({
  type: 'struct',
  fields: Object.entries(shape).map(([key, layout]) => ({ key, layout })),
})
const same = <T>(codec: b.Codec<T>) =>
  codec.pipe(
    imap(
      (value) => value,
      (value) => value,
    ),
  )
const empty = struct({})
const opaque = (name: string) => b.custom({ name, read: () => 0, write: () => {} })
const tree = () => recursive<unknown>((self) => array(self) as b.Codec<unknown>)

// Users store fingerprints. A row here may be added, but never changed.
const pinned: [b.AnyCodec, unknown][] = [
  [u8, U8],
  [b.int(5), { type: 'int', bits: 5 }],
  [b.uint(16, { endian: 'big' }), { ...U16, endian: 'big' }],
  [b.ranged(1, 100), { type: 'uint', bits: 7, min: 1, max: 100 }],
  [b.varuint, VARUINT],
  [b.varint, { type: 'varint' }],
  [b.u64, { type: 'bigint', bits: 64, signed: false, min: '0', max: '18446744073709551615' }],
  [b.half, { type: 'float', bits: 16 }],
  [b.quantized({ min: -1, max: 1, bits: 8 }), { type: 'quantized', bits: 8, min: -1, max: 1, steps: 254 }],
  [b.quantized({ min: 0, max: 1, step: 0.01 }), { type: 'quantized', bits: 7, min: 0, max: 1, step: 0.01 }],
  [b.angle({ bits: 8 }), { type: 'angle', bits: 8, turn: 360 }],
  [b.quatSmallest3(), { type: 'quatSmallest3', bits: 10 }],
  [b.unitVec3({ bits: 9 }), { type: 'unitVec3', bits: 9 }],
  [b.bool, { type: 'bool' }],
  [b.literal('a'), { type: 'literal', value: 'a' }],
  [b.literal(1n), { type: 'literal', value: { bigint: '1' } }],
  [b.literal(undefined), { type: 'literal', value: { undefined: 'undefined' } }],
  [b.literal(Infinity), { type: 'literal', value: { number: 'Infinity' } }],
  [
    b.enumeration(['a', 'b'], { tag: u8, codes: { a: 7, b: 3 } }),
    {
      type: 'enumeration',
      tag: U8,
      values: [
        { code: 3, value: 'b' },
        { code: 7, value: 'a' },
      ],
    },
  ],
  [b.padding(3), { type: 'padding', bits: 3, strict: true }],
  [b.padding(64), { type: 'padding', bits: 64, strict: true }],
  [b.align(), { type: 'align', bits: 8, strict: true }],
  [b.magic('AB'), { type: 'magic', hex: '41 42' }],
  [string({ maxLength: 9 }), { type: 'string', encoding: 'utf8', length: VARUINT, maxLength: 9 }],
  [string({ length: 'terminated' }), { type: 'string', encoding: 'utf8', length: 'terminated' }],
  [string({ length: 4, pad: ' ' }), { type: 'string', encoding: 'utf8', length: 4, pad: ' ' }],
  [b.bytes({ length: 'rest' }), { type: 'bytes', length: 'rest' }],
  [opaque('percent'), { type: 'custom', name: 'percent', minBits: 0 }],
  [struct({ b: u8, a: u16 }), fields({ b: U8, a: U16 })],
  [empty.pipe(b.bind('late', () => u8)), fields({ late: { type: 'bind' } })],
  [b.tuple([u8, u16]), { type: 'tuple', items: [U8, U16] }],
  [
    sparse({ a: u16 }, { defaults: { a: 258 } }),
    { type: 'struct', maskBits: 1, fields: [{ key: 'a', layout: U16, default: '0201' }] },
  ],
  [array(u8, { length: u16, maxLength: 9 }), { type: 'array', length: U16, maxLength: 9, item: U8 }],
  [array(u8, { length: 3 }), { type: 'array', length: 3, item: U8 }],
  [array(u8, { length: 'rest' }), { type: 'array', length: { type: 'rest' }, item: U8 }],
  [b.mapOf(u8, u16), { type: 'array', length: VARUINT, item: fields({ key: U8, value: U16 }), uniqueBy: U8 }],
  [b.optional(u8), { type: 'optional', layout: U8 }],
  [b.nullable(u8), { type: 'nullable', layout: U8 }],
  [
    tagged('t', { rest: struct({ n: u16 }), one: empty }, { tag: u8, fallback: 'rest' }),
    {
      type: 'union',
      key: 't',
      tag: U8,
      cases: [
        { case: 'one', code: 0, layout: fields({}) },
        { case: 'rest', layout: fields({ n: U16 }) },
      ],
      fallback: 'rest',
    },
  ],
  [
    b.lengthPrefixed(u8),
    { type: 'lengthPrefixed', length: VARUINT, unit: 'bytes', skipsTrailing: false, layout: U8 },
  ],
  [b.msbFirst(u16), { type: 'msbFirst', layout: U16 }],
  [bigEndian(b.msbFirst(u16)), { type: 'msbFirst', endian: 'big', layout: U16 }],
  [
    b.checksummed(u8),
    { type: 'checksummed', name: 'crc32', position: 'after', sum: { type: 'uint', bits: 32 }, layout: U8 },
  ],
  [b.arrayUntil(u8, 255), { type: 'array', length: { type: 'terminator', bits: 8, bytes: [255] }, item: U8 }],
  [b.arrayThrough(u8, (n) => n === 0), { type: 'array', length: { type: 'lastItem' }, item: U8 }],
  [
    b.withLengths({ n: u8 }, ({ n }) => struct({ count: n.slot, items: array(u16, { length: n }) })),
    {
      type: 'withLengths',
      layout: fields({
        count: { type: 'lengthSlot', name: 'n', length: U8 },
        items: { type: 'array', length: { type: 'detachedLength', name: 'n' }, item: U16 },
      }),
    },
  ],
  [b.fixedSize(u8, 4), { type: 'fixedSize', byteLength: 4, skipsTrailing: false, layout: U8 }],
  [
    tree(),
    { type: 'recursive', id: 0, layout: { type: 'array', length: VARUINT, item: { type: 'self', id: 0 } } },
  ],
  [
    since(2, u8, { default: 0 }),
    { type: 'byVersion', branches: [{ layout: { type: 'absent' } }, { from: 2, layout: U8 }] },
  ],
  [
    versioned([1, 2], u16, { header: u8 }),
    { type: 'versioned', versions: [1, 2], acceptsNewer: false, header: U8, layout: U16 },
  ],
]

it.each(pinned)('describes layout %# as it always has', (codec, layout) => {
  expect(describeLayout(codec)).toStrictEqual(layout)
  expect(JSON.parse(JSON.stringify(describeLayout(codec)))).toStrictEqual(layout)
})

it('hashes the JSON with sorted keys by FNV-1a', () => {
  // Worked out with another implementation, from {"bits":8,"type":"uint"} and so on.
  expect(fingerprint(u8)).toBe('7099c66d26b54339')
  expect(fingerprint(struct({ é: u8, a: b.bool }))).toBe('031ef3fea4fb0dd4')
})

it('tells layouts apart', () => {
  const nested = (pick: (outer: b.AnyCodec, inner: b.AnyCodec) => b.AnyCodec) =>
    recursive<unknown>(
      (outer) =>
        array(
          recursive<unknown>((inner) => b.tuple([array(outer), array(inner), pick(outer, inner)]) as never),
        ) as b.Codec<unknown>,
    )
  const codecs = [
    ...pinned.map(([codec]) => codec),
    u16,
    b.i8,
    b.ranged(0, 100),
    b.ranged(1, 101),
    b.angle({ bits: 8, unit: 'radians' }),
    b.enumeration(['a', 'b']),
    b.enumeration(['b', 'a']),
    b.enumeration([0, 1]),
    b.enumeration(['0', '1']),
    struct({ hp: u8, ammo: u8 }),
    struct({ ammo: u8, hp: u8 }),
    struct({ mp: u8, ammo: u8 }),
    sparse({ a: f32 }, { defaults: { a: 0 } }),
    sparse({ a: f32 }, { defaults: { a: -0 } }),
    sparse({ a: f32 }, { defaults: { a: 0 }, maskBits: 8 }),
    tagged('t', { a: empty, b: empty }),
    tagged('t', { b: empty, a: empty }),
    tagged('u', { a: empty, b: empty }),
    tagged('t', { a: empty, b: empty }, { codes: { a: 0, b: 2 } }),
    bigEndian(f32),
    bigEndian(b.u64),
    bigEndian(opaque('percent')),
    bigEndian(array(u8, { length: u16, maxLength: 9 })),
    opaque('other'),
    since(3, u8, { default: 0 }),
    nested((outer) => outer),
    nested((_, inner) => inner),
  ]
  expect(new Set(codecs.map((codec) => fingerprint(codec))).size).toBe(codecs.length)
})

const shared = tree()
const point = struct({ x: u8 })
const named = (name: string) =>
  b.instance(
    Object.defineProperty(
      class {
        x = 0
      },
      'name',
      { value: name },
    ),
    point,
  )
const codes = { a: 5, b: 1 }

it.each<[string, b.AnyCodec, b.AnyCodec]>([
  ['a conversion', same(u8), u8],
  ['a refinement', u8.pipe(b.refine((n) => n > 0, 'no')), u8],
  ['a conversion of a case', tagged('t', { a: same(point) }), tagged('t', { a: point })],
  [
    'a conversion of a default',
    sparse({ a: u8.pipe(imap(String, Number)) }, { defaults: { a: '1' } }),
    sparse({ a: u8 }, { defaults: { a: 1 } }),
  ],
  [
    'the name of a class',
    b.classUnion({ a: named('Point') }, { codes: { a: 1 } }),
    b.classUnion({ a: named('e') }, { codes: { a: 1 } }),
  ],
  [
    'the source order of coded cases',
    tagged('t', { a: point, b: empty }, { codes }),
    tagged('t', { b: empty, a: point }, { codes }),
  ],
  ['the spelling of a width', b.ranged(0, 65535), u16],
  [
    'the spelling of a byte order',
    bigEndian(struct({ a: u16, b: u8 })),
    struct({ a: b.uint(16, { endian: 'big' }), b: u8 }),
  ],
  ['a byte order that is undone', bigEndian(b.littleEndian(array(u16))), array(u16)],
  [
    'clamping',
    b.quantized({ min: 0, max: 1, bits: 4, clamp: true }),
    b.quantized({ min: 0, max: 1, bits: 4 }),
  ],
  ['sharing', b.tuple([shared, shared]), b.tuple([tree(), tree()])],
  ['a pinned version', atVersion(1, byVersion(u8, { 2: u16 })), u8],
])('ignores %s', (_, one, other) => expect(fingerprint(one)).toBe(fingerprint(other)))

it('follows a byte order that changes within a recursion', () => {
  const Tree = recursive<unknown>((self) => struct({ n: u16, next: b.optional(bigEndian(self)) }) as never)
  const next = (layout: unknown) => ({ type: 'optional', layout })
  const big = fields({ n: { ...U16, endian: 'big' }, next: next({ type: 'self', id: 0 }) })
  expect(describeLayout(Tree)).toEqual(
    fields({ n: U16, next: next({ type: 'recursive', id: 0, layout: big }) }),
  )
})

describe('one version', () => {
  const Released = versioned(1, struct({ gold: u8, lives: u8 }), { header: u8 })
  const Today = versioned(
    [1, 2],
    struct({
      gold: byVersion(u8, { 2: u16 }),
      mana: since(2, u8, { default: 0 }),
      lives: removed(2, u8, { default: 0 }),
    }),
    { header: u8 },
  ).migrate(3, u16, { up: ({ gold }) => gold })

  it('stays as it was released when others are added', () => {
    const released = { type: 'versioned', version: 1, header: U8, layout: fields({ gold: U8, lives: U8 }) }
    expect(describeLayout(Released, { version: 1 })).toEqual(released)
    expect(describeLayout(Today, { version: 1 })).toEqual(released)
    expect(describeLayout(Today, { version: 2 }).layout).toEqual(fields({ gold: U16, mana: U8 }))
    expect(describeLayout(Today, { version: 3 }).layout).toEqual(U16)
    expect(fingerprint(Today)).not.toBe(fingerprint(Released))
  })

  it('shows every version of a nested part with a header', () => {
    expect(describeLayout(versioned(9, Today), { version: 9 })).toEqual(describeLayout(Today))
  })

  it('shows a mask bit that a later field takes from it', () => {
    const Later = sparse({ a: since(2, u8, { default: 0 }) }, { defaults: { a: 5 }, maskBits: 8 })
    const field = { key: 'a', layout: { type: 'absent' }, default: '05' }
    expect(describeLayout(Later, { version: 1 }).fields).toEqual([field])
  })

  it('must be known', () => {
    expect(() => fingerprint(Today, { version: 4 })).toThrow('version 4 is unknown (known versions: 1, 2, 3)')
    expect(() => fingerprint(Today, { version: NaN })).toThrow('fingerprint: version must be a number')
    expect(() => fingerprint(Today, 1 as never)).toThrow('fingerprint: expected an object of options')
  })
})
