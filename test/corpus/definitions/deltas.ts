import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { orThrow, type Definition, type Definitions } from '../definition.js'

/** The first value whole, then a delta to each later one from the one before it. */
export function lossyChain<T>(codec: b.Codec<T>, values: NoInfer<T>[], options?: b.CodecOptions): Definition {
  const { diff, patch } = r.delta(codec)
  return {
    subject: codec,
    write: () =>
      values.map((value, index) =>
        index ? diff(values[index - 1]!, value, options) : codec.encode(value, options),
      ),
    read([whole, ...changes]) {
      const states = [codec.decodeOrThrow(whole!, options)]
      for (const bytes of changes) states.push(orThrow(patch(states.at(-1)!, bytes, options)))
      return states
    },
    writerMayImprove: true,
  }
}

export const chain: typeof lossyChain = (codec, values, options) => ({
  ...lossyChain(codec, values, options),
  sent: values,
})

const Crate = b.struct({ id: b.u8, load: b.u16 })
const crates = (...ids: number[]) => ids.map((id) => ({ id, load: id * 100 }))
const ramp = Array.from({ length: 20 }, (_, index) => index * 3)

class Cart {
  load = 0
}
const cart = (load: number) => Object.assign(new Cart(), { load })

interface Link {
  id: number
  next: Link | null
}

export const deltas: Definitions = {
  'integers, by each size of difference': chain(b.u16, [5000, 5000, 4993, 5100, 3100, 60_000]),
  'wide integers': chain(b.tuple([b.i32, b.bits(53), b.ranged(-500, 500)]), [
    [-9, 2 ** 52, 0],
    [20, 2 ** 52 - 2000, -200],
    [2e9, 1, 500],
  ]),
  varints: chain(b.tuple([b.varuint, b.varint]), [
    [1000, -5],
    [1007, -100],
    [3000, 2 ** 40],
  ]),
  'values sent whole': chain(
    b.tuple([b.bits(7), b.bool, b.f32, b.enumeration(['a', 'b', 'c']), b.string(), b.bytes(), b.u64]),
    [
      [1, false, 0.5, 'a', 'old', Uint8Array.of(1), 5n],
      [2, true, -8, 'c', 'new', Uint8Array.of(1, 2), 6n],
    ],
  ),
  grids: lossyChain(b.vec2(b.quantized({ min: -200, max: 200, step: 0.01 })), [
    { x: 1, y: 2 },
    { x: 1.05, y: 2.001 },
    { x: 0.2, y: 15 },
    { x: -199, y: 15 },
  ]),
  'angles, the short way round': lossyChain(b.angle({ bits: 12 }), [359.8, 0.2, 355, 170]),
  quaternions: lossyChain(b.quatSmallest3(), [
    { x: 0, y: 0, z: 0, w: 1 },
    { x: 0.004, y: -0.03, z: 0, w: 0.9995 },
    { x: 0.8, y: 0, z: -0.6, w: 0 },
  ]),
  'quaternions with narrow lanes': lossyChain(b.quatSmallest3({ bits: 6 }), [
    { x: 0, y: 0, z: 0, w: 1 },
    { x: 0, y: 0.28, z: 0, w: 0.96 },
  ]),
  directions: lossyChain(b.unitVec3(), [
    { x: 0, y: 0, z: 1 },
    { x: 0.01, y: 0, z: 1 },
    { x: -0.6, y: 0, z: -0.8 },
  ]),
  'nested structs': chain(
    b.struct({ mark: b.magic('S'), kind: b.literal(1), crate: Crate, at: b.vec2(b.i16) }),
    [
      { kind: 1, crate: { id: 1, load: 40 }, at: { x: 0, y: 0 } },
      { kind: 1, crate: { id: 1, load: 42 }, at: { x: 0, y: 0 } },
      { kind: 1, crate: { id: 1, load: 42 }, at: { x: 0, y: -1 } },
    ],
  ),
  sparse: chain(b.sparse({ a: b.u8, c: b.u8 }, { defaults: { a: 0 } }), [
    { a: 0, c: 1 },
    { a: 90, c: 1 },
    { a: 0, c: 2 },
  ]),
  unions: chain(b.tagged('type', { idle: b.struct({}), haul: Crate, wait: b.struct({ ticks: b.u8 }) }), [
    { type: 'idle' },
    { type: 'haul', id: 3, load: 10 },
    { type: 'haul', id: 3, load: 11 },
    { type: 'wait', ticks: 4 },
  ]),
  'unions with a fallback': chain(
    b.tagged('type', { haul: Crate, other: b.struct({ size: b.u8 }) }, { tag: b.u8, fallback: 'other' }),
    [
      { type: 'other', code: 7, size: 1 },
      { type: 'other', code: 7, size: 2 },
      { type: 'other', code: 8, size: 2 },
    ],
  ),
  optionals: chain(b.struct({ a: b.optional(b.u16) }), [{}, { a: 900 }, { a: 901 }, {}]),
  recursion: chain(
    b.recursive<Link>((self) => b.struct({ id: b.u8, next: b.nullable(self) })),
    [
      { id: 1, next: { id: 2, next: null } },
      { id: 1, next: { id: 3, next: { id: 4, next: null } } },
    ],
  ),
  lists: chain(b.array(b.u16), [
    ramp,
    ramp.with(13, 41),
    [...ramp.slice(0, 5), 999, ...ramp.slice(5).with(8, 41)],
    ramp.slice(0, 4),
    [],
    [7],
  ]),
  'lists of a fixed length': chain(b.array(b.u8, { length: 3 }), [
    [1, 2, 3],
    [1, 2, 4],
  ]),
  'lists of bits': chain(b.bitSet(4), [
    [true, false, false, true],
    [true, true, false, true],
  ]),
  'lists without a count': chain(b.arrayUntil(b.u8, 0), [
    [1, 2, 3],
    [1, 2, 9, 3],
  ]),
  'keyed lists': chain(r.keyedList(Crate, 'id'), [
    crates(1, 2, 3, 4, 5),
    crates(1, 2, 4, 5),
    crates(5, 1, 2, 4),
    crates(5, 1, 9, 2, 4),
    [...crates(5, 1, 9), { id: 2, load: 203 }],
  ]),
  'keyed lists with a computed key': chain(
    r.keyedList(b.tuple([b.u8, b.string()]), { codec: b.u8, of: ([slot]) => slot }, { length: b.u8 }),
    [
      [
        [1, 'axe'],
        [2, 'bow'],
      ],
      [
        [2, 'bow'],
        [1, 'awl'],
      ],
    ],
  ),
  maps: chain(b.mapOf(b.string(), b.u16), [
    new Map([
      ['a', 1],
      ['c', 2],
      ['d', 3],
    ]),
    new Map([
      ['d', 3],
      ['a', 5],
      ['e', 700],
    ]),
  ]),
  sets: chain(b.setOf(b.u8), [new Set([4, 5, 6]), new Set([4, 6, 7]), new Set([7, 4])]),
  records: chain(b.recordOf(b.u8), [
    { a: 1, c: 2 },
    { c: 3, d: 4 },
  ]),
  bind: chain(b.struct({ wide: b.bool }).pipe(b.bind('size', ({ wide }) => (wide ? b.u32 : b.u8))), [
    { wide: false, size: 9 },
    { wide: false, size: 10 },
    { wide: true, size: 10 },
  ]),
  conversions: chain(
    b.u16.pipe(
      b.imap(
        (code) => -code,
        (value) => -value,
      ),
    ),
    [-400, -401],
  ),
  instances: chain(b.instance(Cart, b.struct({ load: b.u16 })), [cart(70), cart(72)]),
  blocks: chain(b.tuple([b.lengthPrefixed(Crate), b.fixedSize(Crate, 4), b.checksummed(Crate)]), [
    [
      { id: 1, load: 1 },
      { id: 2, load: 2 },
      { id: 3, load: 3 },
    ],
    [
      { id: 1, load: 2 },
      { id: 2, load: 3 },
      { id: 3, load: 4 },
    ],
  ]),
  'byte and bit order': chain(b.tuple([b.bigEndian(b.u16), b.msbFirst(b.vec2(b.bits(4)))]), [
    [1, { x: 1, y: 2 }],
    [0xabcd, { x: 1, y: 3 }],
  ]),
  versioned: chain(
    r.versioned([1, 2], b.struct({ load: r.byVersion(b.u8, { 2: b.u16 }) }), { header: b.u8 }),
    [{ load: 300 }, { load: 305 }],
  ),
  'an older version': chain(
    b.struct({ load: r.byVersion(b.u8, { 2: b.u16 }) }),
    [{ load: 3 }, { load: 200 }],
    { version: 1 },
  ),
  references: chain(r.reference(), [new r.Unresolved(400), new r.Unresolved(401)]),
  'class unions': chain(
    b.classUnion({ cart: b.instance(Cart, b.struct({ load: b.u16 })) }, { codes: { cart: 5 } }),
    [cart(70), cart(72)],
  ),
  'a block that is read to its end': chain(
    b.lengthPrefixed(b.struct({ id: b.u8, text: b.string({ length: 'rest' }) })),
    [
      { id: 1, text: 'a' },
      { id: 2, text: 'a' },
    ],
  ),
  withLengths: chain(
    b.withLengths({ count: b.u8 }, ({ count }) =>
      b.struct({ count: count.slot, ids: b.array(b.u8, { length: count }) }),
    ),
    [{ ids: [1] }, { ids: [1, 2] }],
  ),
}
