import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import * as r from 'bitloom/replication'
import type { Definition, Definitions } from '../definition.js'
import { chain, lossyChain } from './deltas.js'
import { converted, customByte, refined, Spot, spots } from './parts.js'

// A delta keeps a frame around a change, or leaves it out, or sends the framed value whole. For a block that
// depends on whether its content may read to the end. Each of these decisions is part of the format.

/** The last step is too far for a difference, so it shows the byte order in force. */
const withLeap = [...spots, { x: 0xabcd, y: 1990 }]

const Widened = r.byVersion(b.struct({ x: b.bits(11), y: b.bits(11) }), { 2: Spot })
const fixedCustom = customByte({ minBits: 8, maxBits: 8 })
const varyingCustom = customByte()
const Bound = b.struct({ wide: b.bool }).pipe(b.bind('size', ({ wide }) => (wide ? b.u16 : b.u8)))
const bound = { wide: true, size: 300 }

interface Chain {
  next: Chain | null
}
const Chain = b.recursive<Chain>((self) => b.struct({ next: b.nullable(self) }))

/** A block of a spot that changes, and then a part that does not. */
const blockWith = <T>(
  part: b.Codec<T>,
  value: NoInfer<T>,
  block: <V>(content: b.Codec<V>) => b.Codec<V> = b.lengthPrefixed,
): Definition =>
  lossyChain(
    block(b.tuple([Spot, part])),
    spots.map((spot): [Spot, T] => [spot, value]),
    { version: 23 },
  )

const blockWithFiller = (filler: b.FillerCodec): Definition =>
  chain(
    b.lengthPrefixed(b.struct({ at: Spot, filler })),
    spots.map((at) => ({ at })),
    { version: 1 },
  )

const floatIn = (wrap: (codec: b.Codec<number>) => b.Codec<number>): Definition =>
  chain(wrap(b.f32), [0.5, -8.25])

const frames: Definitions = {
  lengthPrefixed: chain(b.lengthPrefixed(Spot), spots),
  'lengthPrefixed in bits, skipping': chain(
    b.lengthPrefixed(Spot, { unit: 'bits', trailing: 'skip' }),
    spots,
  ),
  fixedSize: chain(b.fixedSize(Spot, 6), spots),
  checksummed: chain(b.checksummed(Spot), spots),
  'checksummed in front': chain(b.checksummed(Spot, { position: 'before' }), spots),
  'a block within a block': chain(b.checksummed(b.lengthPrefixed(Spot)), spots),
  bigEndian: chain(b.bigEndian(Spot), withLeap),
  littleEndian: chain(b.bigEndian(b.littleEndian(Spot)), withLeap),
  'a block within bigEndian': chain(b.bigEndian(b.lengthPrefixed(Spot, { length: b.u16 })), withLeap),
  msbFirst: chain(b.msbFirst(Spot), spots),
  withLengths: chain(
    b.withLengths({ count: b.u8 }, ({ count }) =>
      b.struct({ count: count.slot, path: b.array(Spot, { length: count }) }),
    ),
    spots.map((spot) => ({ path: [spot] })),
  ),
  atVersion: chain(r.atVersion(1, Widened), [...spots, { x: 5, y: 1990 }], { version: 2 }),
  'versioned with a header': chain(r.versioned([1, 2], Widened, { header: b.u8 }), withLeap),
  'versioned with a header, in an older version': chain(
    r.versioned([1, 2], Widened, { header: b.u8 }),
    spots,
    {
      version: 1,
    },
  ),
  'versioned without a header': chain(r.versioned([1, 2], Widened), withLeap, { version: 2 }),
  'versioned within versioned': chain(
    r.versioned(7, r.versioned([1, 2], Widened, { header: b.u8 }), { header: b.u16 }),
    withLeap,
  ),

  'a float in lengthPrefixed': floatIn(b.lengthPrefixed),
  'a float in fixedSize': floatIn((float) => b.fixedSize(float, 6)),
  'a float in checksummed': floatIn(b.checksummed),
  'a float in bigEndian, within imap': floatIn((float) => converted(b.bigEndian(float))),
  'a float in versioned, within imap': floatIn((float) => converted(r.versioned(1, float, { header: b.u8 }))),
  'a float in byVersion, within a block': floatIn((float) =>
    r.atVersion(2, b.lengthPrefixed(r.byVersion(b.half, { 2: float }))),
  ),
  'msbFirst within imap': chain(converted(b.msbFirst(Spot)), spots),
  'a block within imap': chain(converted(b.lengthPrefixed(Spot)), spots),
}

const m = gridmate.marshalers({ endian: 'big' })
const rest = { length: 'rest' } as const
const twoBytes = Uint8Array.of(1, 2)

const contents: Definitions = {
  'a string to the end': blockWith(b.string(rest), 'ab'),
  'a string to the end, of a fixed size': blockWith(b.string(rest), 'ab', (content) =>
    b.fixedSize(content, 6),
  ),
  'a string to the end, checksummed': blockWith(b.string(rest), 'ab', b.checksummed),
  'bytes to the end': blockWith(b.bytes(rest), twoBytes),
  'an array to the end': blockWith(b.array(b.u8, rest), [1, 2]),
  'a block that is read to its end': blockWith(b.lengthPrefixed(b.string(rest)), 'ab'),
  'a list of blocks that are read to their end': blockWith(b.array(b.lengthPrefixed(b.string(rest))), ['ab']),
  bind: blockWith(Bound, bound),
  'bind, of a fixed size': blockWith(Bound, bound, (content) => b.fixedSize(content, 9)),
  'bind, checksummed': blockWith(Bound, bound, b.checksummed),
  recursive: blockWith(Chain, { next: null }),
  'a custom codec of a fixed size': blockWith(fixedCustom, 5),
  'a custom codec of any size': blockWith(varyingCustom, 5),
  'a custom codec of a bounded size': blockWith(customByte({ minBits: 8, maxBits: 16 }), 5),
  'an optional custom codec': blockWith(b.optional(varyingCustom), 5),
  'a custom codec in a case': blockWith(
    b.tagged('type', { idle: b.struct({}), odd: b.struct({ size: varyingCustom }) }),
    { type: 'idle' },
  ),
  'a custom codec in another version': blockWith(r.byVersion(varyingCustom, { 2: b.u8 }), 5),
  'a custom codec in imap': blockWith(converted(varyingCustom), 5),
  'a custom codec in refine': blockWith(refined(varyingCustom), 5),
  'a custom codec in bigEndian': blockWith(b.bigEndian(varyingCustom), 5),
  'a custom codec in a block': blockWith(b.fixedSize(varyingCustom, 2), 5),
  'a custom codec as a count': blockWith(b.array(b.u8, { length: varyingCustom }), [5]),
  'a custom codec as the length of a string': blockWith(b.string({ length: varyingCustom }), 'ab'),
  'a custom codec as the length of a block': blockWith(b.lengthPrefixed(b.u8, { length: varyingCustom }), 5),
  'a custom codec as a tag': blockWith(b.tagged('type', { idle: b.struct({}) }, { tag: varyingCustom }), {
    type: 'idle',
  }),
  'a custom codec as a header': blockWith(r.versioned(23, b.u8, { header: varyingCustom }), 5),
  'a list of custom codecs': blockWith(b.array(varyingCustom), [5]),
  'a list of binds': blockWith(b.array(Bound), [bound]),
  'a list of recursive items': blockWith(b.array(Chain), [{ next: null }]),
  'a map of custom codecs': blockWith(b.mapOf(b.u8, varyingCustom), new Map([[1, 5]])),
  arrayUntil: blockWith(b.arrayUntil(b.u8, 0), [5]),
  arrayThrough: blockWith(
    b.arrayThrough(b.u8, (item) => item > 4),
    [5],
  ),
  'a string': blockWith(b.string(), 'ab'),
  'a terminated string': blockWith(b.string({ length: 'terminated' }), 'ab'),
  'a padded string': blockWith(b.string({ length: 4, pad: ' ' }), 'ab'),
  bytes: blockWith(b.bytes(), twoBytes),
  'bytes of a fixed length': blockWith(b.bytes({ length: 2 }), twoBytes),
  bigints: blockWith(b.tuple([b.u64, b.bigRanged(1n, 99n)]), [5n, 6n]),
  'numbers and tables': blockWith(b.tuple([b.varint, b.f32, b.angle({ bits: 8 }), b.bool, b.unitVec3()]), [
    -5,
    0.5,
    90,
    true,
    { x: 0, y: 0, z: 1 },
  ]),
  'an option and a version': blockWith(b.tuple([b.optional(b.u8), r.byVersion(b.u8, { 2: b.u16 })]), [5, 6]),
  'imap and a block': blockWith(b.tuple([converted(b.u8), b.lengthPrefixed(b.u8)]), [5, 6]),
  sparse: blockWith(b.sparse({ hue: b.u8 }, { defaults: { hue: 4 } }), { hue: 5 }),
  'entityId and a reference': blockWith(b.tuple([r.entityId, r.reference()]), [5, new r.Unresolved(6)]),
  withLengths: blockWith(
    b.withLengths({ size: b.varuint }, ({ size }) =>
      b.struct({ size: size.slot, text: b.string({ length: size }) }),
    ),
    { text: 'ab' },
  ),
  magic: blockWithFiller(b.magic('LM')),
  padding: blockWithFiller(b.padding(3)),
  'wide padding': blockWithFiller(b.padding(64)),
  'loose padding': blockWithFiller(b.padding(3, { strict: false })),
  align: blockWithFiller(b.align(64)),
  'a removed field': blockWithFiller(r.removed(2, b.u8, { default: 5 })),
  'a removed custom codec': blockWithFiller(r.removed(2, varyingCustom, { default: 5 })),
  'an unreal packedInt': blockWith(unreal.packedInt, 5),
  'an unreal serializeInt': blockWith(unreal.serializeInt(11), 5),
  'an unreal fString': blockWith(unreal.fString, 'ab'),
  'an unreal packed vector': blockWith(unreal.netQuantize, { x: 1, y: 2, z: 3 }),
  'an unreal rotator': blockWith(unreal.rotator, { pitch: 0, yaw: 90, roll: 0 }),
  'a gridmate vlqU32': blockWith(m.vlqU32, 5),
  'a gridmate string': blockWith(m.string, 'ab'),
  'a gridmate vec3Comp': blockWith(m.vec3Comp, { x: 1, y: 2, z: 3 }),
  'a gridmate quatCompNorm': blockWith(m.quatCompNorm, { x: 0, y: 0, z: 0, w: 1 }),
}

export const deltaFrames: Definitions = {
  ...frames,
  ...Object.fromEntries(Object.entries(contents).map(([name, each]) => [`a block with ${name}`, each])),
}
