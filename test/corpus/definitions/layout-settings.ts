import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import * as r from 'bitloom/replication'
import type { Definition, Definitions } from '../definition.js'
import { Buoy, converted, customByte, floaters, Raft, refined, Spot } from './parts.js'
import { Estate, FarmFile } from './versions.js'

const stored = (read: () => unknown): Definition => ({ write: () => [], read })

const described = (codec: b.AnyCodec, version?: number) => ({
  fingerprint: r.fingerprint(codec, { version }),
  layout: r.describeLayout(codec, { version }),
})

/** Each codec's description, as it is and under `bigEndian`. */
const inBothOrders = (codecs: b.AnyCodec[], version?: number): Definition =>
  stored(() =>
    codecs.map((codec) => ({
      plain: described(codec, version),
      big: described(b.bigEndian(codec), version),
    })),
  )

/** The whole history in full, and the fingerprint of each version in both byte orders. */
const byVersions = (codec: b.AnyCodec, versions: number[]): Definition =>
  stored(() => ({
    ...described(codec),
    big: r.fingerprint(b.bigEndian(codec)),
    versions: [...versions, Infinity].map((version) => ({
      version,
      plain: r.fingerprint(codec, { version }),
      big: r.fingerprint(b.bigEndian(codec), { version }),
    })),
  }))

const lengthRules: b.LengthOptions[] = [
  {},
  { maxLength: 200 },
  { length: 0 },
  { length: 4 },
  { length: 4, maxLength: 9 },
  { length: b.u16 },
  { length: b.ranged(1, 9), maxLength: 5 },
  { length: b.littleEndian(b.u32) },
  { length: customByte() },
  { length: 'rest' },
  { length: 'rest', maxLength: 9 },
]
const someLengthRules: b.LengthOptions[] = [
  { length: 2 },
  { length: b.u16, maxLength: 9 },
  { length: 'rest' },
]
const encodings = ['utf8', 'ascii', 'latin1', 'windows1252', 'utf16le', 'utf16be'] as const
const orders = [{}, { endian: 'little' }, { endian: 'big' }] as const
const loose = { strict: false }
const cases = { walk: Spot, halt: b.struct({}) }

const leaves: Definitions = {
  integers: inBothOrders([
    ...orders.flatMap((order) => [b.uint(24, order), b.int(48, order), b.uint(8, order)]),
    ...[b.u8, b.i8, b.uint(11), b.int(13), b.bits(16), b.bits(53), b.varuint, b.varint],
    ...[b.ranged(0, 65_535), b.ranged(1, 65_536), b.ranged(9, 9)],
  ]),
  bigints: inBothOrders([
    ...orders.flatMap((order) => [b.bigUint(72, order), b.bigInt(128, order), b.bigUint(8, order)]),
    ...[b.u64, b.i64, b.bigUint(70), b.bigInt(3), b.littleEndian(b.u64)],
    ...[b.bigRanged(0n, 65_535n), b.bigRanged(-5n, 10n ** 20n), b.bigRanged(7n, 7n)],
  ]),
  reals: inBothOrders([
    ...[b.half, b.f32, b.f64, b.littleEndian(b.f32)],
    b.quantized({ min: -0, max: 5, bits: 16, clamp: true }),
    b.quantized({ min: -1, max: 10, step: 0.3 }),
    b.quantized({ min: 0, max: 100, step: Math.PI }),
    b.quantized({ min: -0, max: 5, step: 1 }),
    b.quantized({ min: -5, max: -0, bits: 4 }),
    b.angle({ bits: 16 }),
    ...[b.quatSmallest3({ bits: 16 }), b.unitVec3({ bits: 16 }), b.vec4(b.u16), b.quat(b.half)],
  ]),
  tables: inBothOrders([
    b.bool,
    ...['loom', -0, true, null, undefined].map((value) => b.literal(value)),
    b.enumeration(['only']),
    b.enumeration(['oak', 40, 'yew']),
    b.enumeration(['low', 'high'], { tag: b.u16, codes: { low: 300, high: 2 } }),
    b.enumeration(['low', 'high'], { tag: b.varuint }),
    b.flags(['wet', 'cold']),
    b.bitSet(16),
  ]),
  'strings of each length rule': inBothOrders(lengthRules.map((rule) => b.string(rule))),
  ...Object.fromEntries(
    encodings.map((encoding) => [
      `strings in ${encoding}`,
      inBothOrders([
        b.string({ encoding }),
        ...someLengthRules.map((rule) => b.string({ encoding, ...rule })),
        b.string({ encoding, length: 'terminated' }),
        b.string({ encoding, length: 'terminated', maxLength: 9 }),
        b.string({ encoding, length: 8, pad: '\0' }),
        b.string({ encoding, length: 8, maxLength: 9, pad: ' ' }),
      ]),
    ]),
  ),
  bytes: inBothOrders(lengthRules.map((rule) => b.bytes(rule))),
  magic: inBothOrders([b.magic('R'), b.magic('LOÖM'), b.magic([0, 10, 255])]),
  padding: inBothOrders([0, 1, 16, 53, 54, 200].flatMap((bits) => [b.padding(bits), b.padding(bits, loose)])),
  align: inBothOrders([b.align(), ...[1, 3, 32].flatMap((bits) => [b.align(bits), b.align(bits, loose)])]),
  custom: inBothOrders([
    customByte(),
    customByte({ name: 'byte' }),
    customByte({ minBits: 8 }),
    customByte({ maxBits: 16 }),
    customByte({ name: 'string', minBits: 8, maxBits: 8 }),
    b.custom<number>({ write() {}, read: () => 0, maxError: 0.5, examples: [0] }),
  ]),
  'entityId and references': inBothOrders([
    ...[r.entityId, b.optional(r.entityId), b.setOf(r.entityId), b.mapOf(r.entityId, b.u8)],
    ...[b.string({ length: r.entityId }), r.reference(), r.reference(b.u16), r.reference(r.entityId)],
  ]),
}

const containers: Definitions = {
  arrays: inBothOrders(lengthRules.map((rule) => b.array(b.u16, rule))),
  collections: inBothOrders([
    ...someLengthRules.flatMap((rule) => [
      b.setOf(b.u16, rule),
      b.mapOf(b.u16, b.bool, rule),
      b.recordOf(b.u16, rule),
      r.keyedList(Spot, 'x', rule),
      fp.nonEmptyArray(b.u16, rule),
    ]),
    b.setOf(b.f32),
    b.mapOf(b.half, b.bool),
    b.recordOf(b.bool, { key: b.string({ length: 2 }) }),
    r.keyedList(Spot, { codec: b.u32, of: ({ x, y }) => x + y }),
    r.keyedList(floaters.buoy, 'y'),
  ]),
  sentinels: inBothOrders([
    b.arrayUntil(b.u16, 0x0102),
    b.arrayUntil(b.bigEndian(b.u16), 0x0102),
    b.arrayUntil(b.bits(5), 31, { maxLength: 9 }),
    b.arrayUntil(b.string(), 'end'),
    b.arrayUntil(b.u8, b.magic('\r\n')),
    b.arrayUntil(b.u8, b.padding(12)),
    b.arrayThrough(b.u16, (item) => item > 9, { maxLength: 9 }),
  ]),
  structs: inBothOrders([
    b.struct({}),
    b.tuple([]),
    Spot.pipe(b.extend({ maybe: b.optional(b.u16), none: b.nullable(b.u16) })),
    Spot.pipe(b.bind('more', () => b.u16)),
    b.struct({ there: b.presentIf(true, b.u16), missing: b.presentIf(false, b.u16) }),
  ]),
  'sparse defaults': inBothOrders([
    b.sparse({ id: b.u8, size: b.u16 }, { defaults: { size: 0x0102 } }),
    b.sparse({ x: b.f32, y: b.f32 }, { defaults: { x: -0, y: 1.5 }, maskBits: 16 }),
    b.sparse(
      { name: b.string(), at: converted(Spot), pet: b.nullable(b.u8), id: b.u64, path: b.array(b.bits(3)) },
      { defaults: { name: 'é', at: { x: 1, y: 2 }, pet: null, id: 5n, path: [1, 7] } },
    ),
    b.sparse({ id: b.u8 }, { defaults: {} }),
  ]),
  conversions: inBothOrders([converted(Spot), refined(Spot), floaters.buoy]),
  unions: inBothOrders([
    b.tagged('kind', cases, { tag: b.u16, codes: { walk: 900, halt: 7 } }),
    b.tagged('kind', cases, { tag: b.string() }),
    b.tagged('kind', cases, { tag: b.u16, fallback: 'walk' }),
    b.tagged('kind', { one: Spot }),
    b.tagged('kind', { one: b.struct({ inner: b.struct({ kind: b.literal('own') }) }) }),
    b.tagged('kind', {
      block: b.lengthPrefixed(Spot),
      converted: converted(Spot),
      nested: b.tagged('type', cases),
      packed: b.unitVec3(),
      sparse: b.sparse({ hue: b.u8 }, { defaults: { hue: 4 } }),
    }),
    b.tagged('kind', { halt: cases.halt, other: b.lengthPrefixed(Spot) }, { tag: b.u8, fallback: 'other' }),
    b.classUnion(floaters, { codes: { buoy: 20, raft: 3 }, tag: b.u16, fallback: 'raft' }),
    b.interfaceUnion(Spot, { Buoy, Raft }, { codes: { Buoy: 2, Raft: 1 } }),
  ]),
  recursion: inBothOrders([
    b.recursive<unknown>((self) => b.struct({ id: b.u16, next: b.optional(b.bigEndian(self)) }) as never),
    b.recursive<unknown>(
      (outer) => b.array(b.recursive<unknown>((inner) => b.array(b.tuple([inner, outer])) as never)) as never,
    ),
    b.recursive<Spot>(() => Spot),
  ]),
}

const frames: Definitions = {
  lengthPrefixed: inBothOrders([
    b.lengthPrefixed(b.u16),
    b.lengthPrefixed(b.u16, { length: b.u32 }),
    b.lengthPrefixed(b.u16, { length: b.bits(6), unit: 'bits' }),
    b.lengthPrefixed(b.bytes({ length: 'rest' }), { trailing: 'skip' }),
  ]),
  fixedSize: inBothOrders([b.fixedSize(b.u16, 2), b.fixedSize(b.string(), 32, { trailing: 'skip' })]),
  checksummed: inBothOrders([
    b.checksummed(b.u16),
    b.checksummed(b.u16, { position: 'before', sum: b.littleEndian(b.u32) }),
    b.checksummed(b.u16, { compute: b.crc32, name: 'zip' }),
    b.checksummed(b.u16, { compute: (bytes) => bytes.length, sum: b.u16 }),
    b.checksummed(b.u16, { compute: (bytes) => bytes, sum: b.bytes({ length: 2 }), name: 'copy' }),
  ]),
  msbFirst: inBothOrders([
    b.msbFirst(b.u16),
    b.msbFirst(b.struct({ kind: b.bits(3), on: b.bool, gap: b.padding(4), port: b.u16, mark: b.magic('M') })),
    b.msbFirst(b.array(b.int(12), { length: 2 })),
  ]),
  withLengths: inBothOrders([
    b.withLengths({ count: b.u16, size: b.varuint, unused: b.u8 }, ({ count, size }) =>
      b.struct({
        size: size.slot,
        count: count.slot,
        ids: b.array(b.u16, { length: count, maxLength: 9 }),
        name: b.string({ length: count }),
        data: b.bytes({ length: size }),
        body: b.lengthPrefixed(b.u16, { length: size }),
      }),
    ),
  ]),
}

const Aging = b.struct({
  added: r.since(2, b.u16, { default: 7, onLoss: 'drop' }),
  dropped: r.until(3, b.string(), { default: '' }),
  between: r.since(2, r.until(3, b.u16, { default: 1 }), { default: 1 }),
  gone: r.removed(2, b.u16, { default: 513 }),
  mark: r.since(3, b.magic('V')),
  converted: converted(r.since(2, b.u16, { default: 0 })),
  inTuple: b.tuple([r.since(2, b.u16, { default: 0 })]),
  few: b.sparse(
    { size: r.byVersion(b.u8, { 2: b.u16, 3: b.u32 }), late: r.since(3, b.u8, { default: 0 }) },
    { defaults: { size: 300, late: 0 } },
  ),
  text: b.string({ length: r.byVersion(b.u8, { 3: b.u16 }) }),
})
const Widened = r.byVersion(b.u8, { 2: b.u16 })

const versions: Definitions = {
  'fields of every version': inBothOrders([Aging]),
  ...Object.fromEntries(
    [1, 2, 3].map((version) => [`fields at version ${version}`, inBothOrders([Aging], version)]),
  ),
  'versioned with a header': byVersions(
    r.versioned([1, 2], Widened, { header: b.u16, acceptNewer: true }),
    [1, 2],
  ),
  'versioned without a header': byVersions(r.versioned([1, 2], Widened), [1, 2]),
  atVersion: byVersions(b.tuple([r.atVersion(1, Widened), r.atVersion(2, FarmFile), Widened]), [1, 2]),
  'versioned within versioned': byVersions(
    r.versioned([1, 2, 9], b.tuple([FarmFile, r.versioned([1, 2], Widened)]), { header: b.varuint }),
    [1, 2, 9],
  ),
  'atVersion within versioned': byVersions(
    r.versioned([1, 2], r.atVersion(2, FarmFile), { header: b.u8 }),
    [1, 2],
  ),
  'a versioned default within versioned': byVersions(
    r.versioned(
      [1, 2],
      b.sparse({ size: r.versioned([1, 2], Widened, { header: b.u8 }) }, { defaults: { size: 5 } }),
    ),
    [1, 2],
  ),
  migrations: byVersions(Estate, [1, 2, 3, 4, 5, 6]),
}

const unrealVersions = [5, 6, 13, 16, 20, 22, 23, 24, 25, 26, 35]

const unrealFormats: Definitions = {
  'unreal scalars': inBothOrders([
    ...[unreal.serializeInt(11), unreal.serializeInt(1024), unreal.packedInt, unreal.networkGuid],
    ...[unreal.fString, unreal.fixedFloat, unreal.netQuantizeNormal, unreal.rotator, unreal.rotatorShort],
  ]),
  'unreal fName': byVersions(unreal.fName, unrealVersions),
  'unreal vectors': byVersions(
    b.tuple([unreal.netQuantize, unreal.netQuantize10, unreal.netQuantize100, unreal.packedVector(7, 19)]),
    unrealVersions,
  ),
  'unreal repMovement': byVersions(unreal.repMovement(), unrealVersions),
  'unreal repMovement with options': byVersions(
    unreal.repMovement({ locationScale: 100, velocityScale: 10, rotationBits: 16 }),
    unrealVersions,
  ),
  'unreal hitResult': byVersions(unreal.hitResult, unrealVersions),
}

function gridmateFormats(endian: b.Endian): Definitions {
  const m = gridmate.marshalers({ endian })
  const groups = {
    integers: [m.bool, m.u8, m.u16, m.u32, m.u64, m.i8, m.i16, m.i32, m.i64, m.vlqU32, m.vlqU64],
    scalars: [m.f32, m.f64, m.crc32, m.duration, m.uuid],
    containers: [
      ...[m.string, m.vector(b.u16), m.list(m.bool), m.set(m.u8), m.map(m.u8, m.string)],
      ...[m.pair(m.u8, m.i16), m.bitSet(34)],
    ],
    vectors: [m.vector2, m.vector3, m.vector4, m.quaternion, m.color, m.plane],
    'matrices and boxes': [m.matrix3x3, m.matrix4x4, m.transform, m.aabb, m.obb],
    quantizers: [
      m.half,
      m.float16(-20, 60),
      ...([1, 2, 4] as const).map((size) => m.integerQuantization(-5, 900, size)),
    ],
    'compressed math': [
      m.vec2Comp,
      m.vec3Comp,
      m.quatComp,
      m.vec3CompNorm,
      m.quatCompNorm,
      m.transformCompressor,
    ],
  }
  return Object.fromEntries(
    Object.entries(groups).map(([name, codecs]) => [
      `gridmate ${name}, ${endian}-endian`,
      byVersions(b.tuple(codecs), []),
    ]),
  )
}

const Scout = r.component({
  name: r.initialOnly(b.string({ maxLength: 20 })),
  at: r.priority(200, r.onChange(Spot)),
  coins: r.ownerOnly(r.onChange(b.bigEndian(b.u16))),
  rumour: r.nonOwner(r.always(b.bits(3))),
  mark: b.magic('S'),
  target: r.onChange(b.optional(r.entityId)),
  fuel: r.since(2, Widened, { default: 0 }),
})
const Flag = r.component({ up: b.bool }, { condition: 'onChange', compact: true })

const protocols: Definitions = {
  'a component': inBothOrders([Scout.codec]),
  protocols: stored(() =>
    [
      r.protocol({ components: { scout: Scout } }),
      r.protocol({ components: { scout: Scout, flag: Flag } }),
      r.protocol({ components: { flag: Flag, scout: Scout } }),
      r.protocol({
        components: { flag: Flag },
        toServer: { chat: b.string(), aim: r.unreliable(r.entityId) },
      }),
      r.protocol({ components: { flag: Flag }, toClient: { farm: FarmFile, map: b.checksummed(b.bytes()) } }),
    ].map(({ fingerprint }) => fingerprint),
  ),
}

export const layoutSettings: Definitions = {
  ...leaves,
  ...containers,
  ...frames,
  ...versions,
  ...unrealFormats,
  ...gridmateFormats('big'),
  ...gridmateFormats('little'),
  ...protocols,
}
