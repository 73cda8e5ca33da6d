import * as b from 'bitloom'
import * as fp from 'bitloom/fp-ts'
import { exact, lossy, type Definition, type Definitions } from '../definition.js'

class Wolf {
  health = 10
  pack = 0
}
class Crow {
  health = 2
}
class Spot {
  constructor(readonly row: number) {}
}
const wolf = Object.assign(new Wolf(), { health: 77, pack: 300 })
const crow = Object.assign(new Crow(), { health: 5 })
const beasts = {
  wolf: b.instance(Wolf, b.struct({ health: b.u8, pack: b.u16 })),
  crow: b.instance(Crow, b.struct({ health: b.u8 })),
}

const orders = { halt: b.struct({}), walk: b.struct({ steps: b.i8 }), say: b.struct({ text: b.string() }) }
const everyOrder = [{ type: 'halt' }, { type: 'walk', steps: -3 }, { type: 'say', text: 'ho' }] as const

interface Tree {
  id: number
  children: Tree[]
}

const Short = b.struct({ id: b.u8 })
const Long = b.struct({ id: b.u8, extra: b.u16 })

/** Written with one definition, and opened with another. */
const across = <T, U>(
  writer: b.Codec<T>,
  value: NoInfer<T>,
  reader: b.Codec<U>,
  sent: NoInfer<U>,
): Definition => ({
  write: () => [writer.encode(value)],
  read: ([bytes]) => reader.decodeOrThrow(bytes!),
  sent,
})

export const combinators: Definitions = {
  'struct and extend': exact(b.struct({ z: b.bits(3), a: Short }).pipe(b.extend({ m: b.bool })), [
    { z: 5, a: { id: 250 }, m: true },
  ]),
  'bind and presentIf': exact(
    b.struct({ width: b.ranged(1, 16), lit: b.bool }).pipe(
      b.bind('level', ({ width }) => b.bits(width)),
      b.bind('glow', ({ lit }) => b.presentIf(lit, b.u8)),
    ),
    [
      { width: 3, lit: false, level: 6 },
      { width: 12, lit: true, level: 3000, glow: 99 },
    ],
  ),
  'vec2, vec3, vec4, quat': exact(
    b.tuple([b.vec2(b.u8), b.vec3(b.int(4)), b.vec4(b.bits(3)), b.quat(b.half)]),
    [
      [
        { x: 1, y: 2 },
        { x: -1, y: 3, z: -8 },
        { x: 4, y: 5, z: 6, w: 7 },
        { x: 0.5, y: -0.25, z: 0, w: 1 },
      ],
    ],
  ),
  'flags and bitSet': exact(b.tuple([b.flags(['wet', 'cold', 'dark']), b.bitSet(6)]), [
    [{ wet: true, cold: false, dark: false }, [true, true, false, false, false, true]],
  ]),
  optional: exact(b.struct({ pet: b.optional(b.u8), age: b.bits(4) }), [{ age: 9 }, { pet: 130, age: 9 }]),
  nullable: exact(b.nullable(b.u16), [null, 513]),
  sparse: exact(b.sparse({ hue: b.u8, id: b.u8, name: b.string() }, { defaults: { name: 'none', hue: 4 } }), [
    { hue: 4, id: 1, name: 'none' },
    { hue: 5, id: 2, name: 'none' },
    { hue: 4, id: 3, name: 'rye' },
  ]),
  'sparse with a wide mask': exact(
    b.sparse({ x: b.f32, y: b.f32 }, { defaults: { x: 0, y: 0 }, maskBits: 16 }),
    [{ x: 0, y: -0 }],
  ),
  recursive: exact(
    b.recursive<Tree>((self) => b.struct({ id: b.u8, children: b.array(self) })),
    [
      {
        id: 1,
        children: [
          { id: 2, children: [{ id: 3, children: [] }] },
          { id: 4, children: [] },
        ],
      },
    ],
  ),
  'imap and refine': exact(
    b.u16.pipe(
      b.refine((code) => code !== 0, 'is zero'),
      b.imap(
        (code) => `#${code}`,
        (text) => Number(text.slice(1)),
      ),
    ),
    ['#4660'],
  ),

  array: exact(b.array(b.bits(5)), [[], [1, 30, 17]]),
  'array of each length rule': exact(
    b.tuple([
      b.array(b.bool, { length: 3 }),
      b.array(b.u8, { length: b.ranged(1, 4) }),
      b.array(b.u16, { length: 'rest' }),
    ]),
    [
      [
        [true, false, true],
        [8, 9],
        [1000, 2000],
      ],
    ],
  ),
  setOf: exact(b.setOf(b.u8), [new Set([9, 2, 5])]),
  mapOf: exact(b.mapOf(b.string(), b.i16, { length: b.u8 }), [
    new Map([
      ['tin', -2],
      ['ore', 700],
    ]),
  ]),
  recordOf: exact(b.recordOf(b.bool), [{}, { b: true, ['__proto__']: false, a: true }]),
  'recordOf with a key': exact(b.recordOf(b.u8, { key: b.string({ length: 2 }), length: b.u16 }), [
    { hp: 3, mp: 4 },
  ]),
  'arrayUntil a value': exact(b.arrayUntil(b.u16, 0xffff), [[], [7, 256]]),
  'arrayUntil a filler': exact(b.arrayUntil(b.u8, b.magic('\r\n')), [[13, 65]]),
  arrayThrough: exact(
    b.arrayThrough(b.bits(6), (item) => item > 31),
    [[3, 20, 40]],
  ),

  tagged: exact(b.tagged('type', orders), [...everyOrder]),
  'tagged with codes': exact(
    b.tagged('type', orders, { tag: b.varuint, codes: { halt: 900, walk: 0, say: 7 } }),
    [...everyOrder],
  ),
  'tagged by name': exact(b.tagged('type', orders, { tag: b.string() }), [...everyOrder]),
  'tagged with a fallback': exact(
    b.tagged('type', { other: b.struct({ data: b.bytes() }), ...orders }, { tag: b.u8, fallback: 'other' }),
    [...everyOrder, { type: 'other', code: 88, data: Uint8Array.of(1, 2) }],
  ),
  instance: exact(beasts.wolf, [wolf]),
  'instance with create': exact(
    b.instance(Spot, b.struct({ row: b.u8 }), ({ row }) => new Spot(row)),
    [new Spot(6)],
  ),
  classUnion: exact(b.classUnion(beasts, { codes: { wolf: 20, crow: 3 } }), [wolf, crow]),
  'classUnion with a tag and a fallback': across(
    b.tuple([b.u16, b.u8]),
    [999, 5],
    b.classUnion(beasts, { codes: { wolf: 20, crow: 3 }, tag: b.u16, fallback: 'crow' }),
    crow,
  ),
  interfaceUnion: lossy(
    b.interfaceUnion(b.struct({ health: b.u8 }), { Wolf, Crow }, { codes: { Wolf: 1, Crow: 2 } }),
    [wolf, crow],
  ),

  lengthPrefixed: exact(
    b.tuple([b.bits(3), b.lengthPrefixed(b.struct({ a: b.bool, gap: b.align(), c: b.bits(2) })), b.bool]),
    [[2, { a: true, c: 3 }, true]],
  ),
  'lengthPrefixed, with a length of two bytes': exact(b.lengthPrefixed(b.string({ length: 'rest' })), [
    'x'.repeat(130),
  ]),
  'lengthPrefixed in bits': exact(
    b.tuple([b.lengthPrefixed(b.bits(11), { length: b.bits(6), unit: 'bits' }), b.bool]),
    [[1500, true]],
  ),
  'lengthPrefixed, skipping': across(
    b.lengthPrefixed(Long),
    { id: 4, extra: 600 },
    b.lengthPrefixed(Short, { trailing: 'skip' }),
    { id: 4 },
  ),
  fixedSize: exact(b.tuple([b.fixedSize(b.string(), 5), b.u8]), [['ab', 9]]),
  'fixedSize, skipping': across(
    b.fixedSize(Long, 4),
    { id: 4, extra: 600 },
    b.fixedSize(Short, 4, { trailing: 'skip' }),
    { id: 4 },
  ),
  'bigEndian and littleEndian': exact(
    b.bigEndian(
      b.tuple([
        b.u16,
        b.littleEndian(b.u16),
        b.bits(16),
        b.half,
        b.f64,
        b.i64,
        b.array(b.i32, { length: b.u16 }),
      ]),
    ),
    [[0x0102, 0x0304, 0x0506, 1.5, -2.25, -2n, [-70_000]]],
  ),
  msbFirst: exact(
    b.msbFirst(b.struct({ kind: b.bits(3), on: b.bool, gap: b.padding(2), at: b.int(10), port: b.u16 })),
    [{ kind: 6, on: true, at: -300, port: 0x1f90 }],
  ),
  withLengths: exact(
    b.withLengths({ count: b.u8, size: b.u16 }, ({ count, size }) =>
      b.struct({
        size: size.slot,
        count: count.slot,
        ids: b.array(b.u8, { length: count }),
        body: b.lengthPrefixed(Long, { length: size }),
      }),
    ),
    [{ ids: [7, 8], body: { id: 1, extra: 515 } }],
  ),
  checksummed: exact(b.checksummed(b.tuple([b.string(), b.bits(3)])), [['yarn', 5]]),
  'checksummed with options': exact(
    b.checksummed(b.u32, {
      compute: (bytes) => b.crc32(bytes, 1) & 0xffff,
      sum: b.bigEndian(b.u16),
      position: 'before',
      name: 'short',
    }),
    [123_456_789],
  ),

  'fp-ts option': exact(fp.option(fp.option(b.u8)), [
    { _tag: 'None' },
    { _tag: 'Some', value: { _tag: 'None' } },
    { _tag: 'Some', value: { _tag: 'Some', value: 33 } },
  ]),
  'fp-ts either': exact(fp.either(b.string(), b.u16), [
    { _tag: 'Left', left: 'no' },
    { _tag: 'Right', right: 404 },
  ]),
  'fp-ts nonEmptyArray': exact(fp.nonEmptyArray(b.u8), [[1], [4, 5, 6]]),
}
