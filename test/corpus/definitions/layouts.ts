import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import * as r from 'bitloom/replication'
import type { Definition, Definitions } from '../definition.js'
import { Estate, FarmFile } from './versions.js'

/** Users store descriptions and fingerprints, so these entries have a value and no payload. */
const layout = <T>(codec: b.Codec<T>, options?: r.LayoutOptions): Definition => ({
  write: () => [],
  read: () => ({ fingerprint: r.fingerprint(codec, options), layout: r.describeLayout(codec, options) }),
})

const m = gridmate.marshalers({ endian: 'big' })

class Bell {
  pitch = 0
}
const bell = b.instance(Bell, b.struct({ pitch: b.u8 }))

export const layouts: Definitions = {
  integers: layout(
    b.tuple([
      b.bits(3),
      b.u16,
      b.bigEndian(b.i32),
      b.littleEndian(b.u32),
      b.ranged(-4, 90),
      b.varuint,
      b.varint,
      b.u64,
      b.bigInt(70),
      b.bigRanged(1n, 99n),
    ]),
  ),
  reals: layout(
    b.tuple([
      b.half,
      b.f32,
      b.f64,
      b.quantized({ min: -1, max: 3, bits: 9 }),
      b.quantized({ min: 0, max: 9, step: 0.1 }),
      b.angle({ bits: 9 }),
      b.angle({ bits: 5, unit: 'radians' }),
      b.quatSmallest3(),
      b.unitVec3(),
      b.vec3(b.half),
      b.quat(b.f32),
    ]),
  ),
  'choices and fillers': layout(
    b.struct({
      on: b.bool,
      wood: b.enumeration(['oak', 'elm'], { codes: { oak: 5, elm: 1 } }),
      one: b.literal(1),
      flags: b.flags(['a', 'é']),
      set: b.bitSet(3),
      mark: b.magic('LM'),
      gap: b.padding(3),
      loose: b.padding(1, { strict: false }),
      end: b.align(16),
    }),
  ),
  'text and bytes': layout(
    b.tuple([
      b.string(),
      b.string({ encoding: 'utf16be', length: 'terminated' }),
      b.string({ length: 4, pad: ' ' }),
      b.bytes({ length: b.u8, maxLength: 9 }),
      b.bytes({ length: 'rest' }),
    ]),
  ),
  collections: layout(
    b.tuple([
      b.array(b.u8, { length: 2 }),
      b.setOf(b.u8),
      b.mapOf(b.u8, b.bool),
      b.recordOf(b.u8),
      r.keyedList(b.struct({ id: b.u8 }), 'id'),
      b.arrayUntil(b.u8, 0),
      b.arrayThrough(b.u8, (item) => item > 9),
    ]),
  ),
  structs: layout(
    b
      .struct({
        maybe: b.optional(b.u8),
        none: b.nullable(b.u8),
        few: b.sparse({ x: b.u8, y: b.u8 }, { defaults: { x: 3 }, maskBits: 8 }),
      })
      .pipe(b.bind('more', () => b.u8)),
  ),
  unions: layout(
    b.tuple([
      b.tagged('type', { a: b.struct({}), c: b.struct({ x: b.u8 }) }),
      b.tagged('type', { a: b.struct({}), other: b.struct({}) }, { tag: b.string(), fallback: 'other' }),
      b.classUnion({ bell }, { codes: { bell: 4 } }),
    ]),
  ),
  blocks: layout(
    b.tuple([
      b.lengthPrefixed(b.u8, { unit: 'bits', trailing: 'skip' }),
      b.fixedSize(b.u8, 3),
      b.checksummed(b.u8),
      b.msbFirst(b.vec2(b.bits(4))),
      b.withLengths({ count: b.u8 }, ({ count }) =>
        b.struct({ count: count.slot, ids: b.array(b.u8, { length: count }) }),
      ),
    ]),
  ),
  recursion: layout(b.recursive<unknown[]>((self) => b.array(self) as b.Codec<unknown[]>)),
  'custom codecs and references': layout(
    b.tuple([
      b.custom<boolean>({
        name: 'bit',
        minBits: 1,
        maxBits: 1,
        read: (reader) => reader.readBool(),
        write: (writer, on) => writer.writeBool(on),
      }),
      r.reference(b.u16),
    ]),
  ),
  'one version': layout(FarmFile, { version: 2 }),
  'every version': layout(Estate),
  'fp-ts': layout(b.tuple([fp.option(b.u8), fp.either(b.bool, b.u8), fp.nonEmptyArray(b.u8)])),
  unreal: layout(b.tuple([unreal.serializeInt(9), unreal.fName, unreal.rotator, unreal.netQuantize10])),
  gridmate: layout(b.tuple([m.vlqU32, m.string, m.half, m.float16(0, 1), m.quatCompNorm])),
}
