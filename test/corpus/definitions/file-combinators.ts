import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { exact, lossy, type Definitions } from '../definition.js'

const rest = b.bytes({ length: 'rest' })

const Packet = b
  .struct({ kind: b.u8, tinted: b.bool })
  .pipe(
    b.switchOn('body', 'kind', { 1: b.struct({ x: b.u16 }), 2: b.string() }, { otherwise: b.bytes() }),
    b.when('tint', 'tinted', b.u16),
  )
const Sized = b
  .struct({ version: b.u8 })
  .pipe(b.switchOn('size', ({ version }) => version >= 5, { true: b.u32, false: b.u16 }))

const wide = b.context('wide', { default: false })
const Points = b.array(b.struct({ x: b.withContext(wide, (isWide) => (isWide ? b.f64 : b.f32)) }))
const Track = b.struct({ narrow: Points, wide: b.provide(Points, wide, true) })
const Rising = b.arrayWithState((last: number) => (last < 200 ? b.u8 : b.u16), {
  initial: () => 0,
  next: (_, item) => item,
})

const name = b.pointer(b.string(), { offset: b.varuint })
const Archive = b.struct({
  entries: b.pointer(
    b.array(b.struct({ name, data: b.pointer(rest, { offset: b.u16, size: b.u8, align: 4 }) })),
    { offset: b.u16 },
  ),
  sector: b.pointer(b.u16, { offset: b.u8, size: b.u8, unit: 8, absent: 0, trailing: 'skip' }),
  flags: b.placedAt(b.u8, 6),
  footer: b.placedAt(b.u16, -2),
})
const archive = {
  entries: [
    { name: 'a', data: new Uint8Array(130).fill(7) },
    { name: 'b', data: new Uint8Array(0) },
  ],
  flags: 1,
  footer: 513,
}
const Names = b.addressSpace(b.array(name), { keep: true })
const layout = {
  targets: [{ pointer: 2, gap: 'ee' }, { pointer: 0 }, { pointer: 1, overlap: 2 }],
  tail: 'dd',
}

/** Pairs of a count and a byte. */
const runLength: b.ByteTransform = {
  name: 'run-length',
  decode: (pairs) =>
    Uint8Array.from(
      [...pairs].flatMap((byte, at) => (at % 2 ? Array<number>(pairs[at - 1]!).fill(byte) : [])),
    ),
  encode(data) {
    const pairs: number[] = []
    for (const byte of data)
      if (pairs.at(-1) === byte && pairs.at(-2)! < 255) pairs[pairs.length - 2]!++
      else pairs.push(1, byte)
    return Uint8Array.from(pairs)
  },
}
const Packed = b.struct({
  title: b.transformed(b.string(), { ...runLength, length: b.u8 }),
  count: b.transformed(b.u32, runLength),
})
const Kept = b.transformed(b.u16, { ...runLength, keep: true })

const all: b.AnyCodec[] = [Packet, Sized, Track, Rising, b.addressSpace(Archive), Names, Packed, Kept]

export const fileCombinators: Definitions = {
  'switch by a field': exact(Packet, [
    { kind: 1, tinted: true, body: { x: 258 }, tint: 7 },
    { kind: 2, tinted: false, body: 'hi' },
    { kind: 9, tinted: false, body: Uint8Array.of(1, 2) },
  ]),
  'switch by a function': exact(Sized, [
    { version: 4, size: 1 },
    { version: 5, size: 1 },
  ]),
  context: exact(Track, [{ narrow: [{ x: 0.5 }], wide: [{ x: 0.1 }] }]),
  'list with state': exact(Rising, [[], [1, 200, 300, 4, 5]]),
  pointers: exact(b.addressSpace(Archive), [archive, { ...archive, sector: 9 }]),
  'pointers in big-endian': exact(b.bigEndian(b.addressSpace(Archive)), [archive]),
  'kept layout': exact(Names, [{ value: ['a', 'a', 'b'], layout }]),
  'stale layout': lossy(Names, [{ value: ['a', 'c', 'b', 'd'], layout }]),
  transforms: exact(Packed, [{ title: 'aaaab', count: 1 }]),
  'kept stored bytes': lossy(Kept, [{ value: 0, stored: Uint8Array.of(1, 0, 1, 0) }, { value: 0 }]),
  descriptions: {
    write: () => [],
    read: () =>
      all.map((codec) => ({
        fingerprint: r.fingerprint(codec),
        layout: r.describeLayout(codec),
        big: r.fingerprint(b.bigEndian(codec)),
      })),
  },
}
