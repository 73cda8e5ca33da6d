import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as saves from 'bitloom/formats/gvas'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import * as r from 'bitloom/replication'

// Every built-in codec that needs no function of the user's. A test checks the list against the library's exports.

/** No samples would show this type, so a codec that holds it has to pass it on. */
const Point = b.struct({ x: b.i16, side: b.enumeration(['left', 'right']) })
const rest = b.bytes({ length: 'rest' })
const name = b.pointer(b.string(), { offset: b.varuint })

interface Tree {
  label: number
  children: Tree[]
}

const { vector, list, set, map, pair, bitSet, float16, integerQuantization, ...marshalers } =
  gridmate.marshalers({
    endian: 'big',
  })

export const builtIns = {
  integers: b.tuple([
    b.u8,
    b.u16,
    b.u32,
    b.i8,
    b.i16,
    b.i32,
    b.bits(3),
    b.uint(40),
    b.int(13),
    b.ranged(-4, 85),
  ]),
  varints: b.struct({ a: b.varuint, b: b.varint, id: r.entityId }),
  bigints: b.tuple([
    b.u64,
    b.i64,
    b.bigUint(70),
    b.bigInt(9),
    b.bigRanged(-5n, 99n),
    b.varuint64,
    b.varint64,
  ]),
  asNumber: b.asNumber(b.i64),
  floats: b.struct({ a: b.half, b: b.f32, c: b.f64 }),
  grids: b.struct({
    x: b.quantized({ min: -9, max: 9, step: 0.05 }),
    y: b.quantized({ min: 0, max: 5, bits: 6, clamp: true }),
    turn: b.angle({ bits: 7 }),
  }),
  rotations: b.struct({ small: b.quatSmallest3(), unit: b.unitVec3() }),
  vectors: b.struct({ a: b.vec2(b.u8), b: b.vec3(b.half), c: b.vec4(b.i8), d: b.quat(b.f32) }),
  tables: b.struct({
    on: b.bool,
    wide: b.withTag(b.bool, b.u8),
    tree: b.enumeration(['oak', 'ash', 40]),
    pet: b.enumeration(['dog', 'cat'], { tag: b.u8, open: true }),
    kind: b.literal('loom'),
  }),
  fillers: b.struct({ mark: b.magic('LO'), a: b.bool, gap: b.padding(2), next: b.align(), c: b.u8 }),
  text: b.struct({ on: b.bool, a: b.string(), b: b.string({ encoding: 'utf16le', length: b.u8 }) }),
  paddedText: b.string({ length: 6, pad: '_', encoding: 'windows1252' }),
  delimited: b.tuple([b.stringUntil('\r\n'), b.bytesUntil([0xff]), b.string({ length: 'terminated' })]),
  charArrays: b.tuple([b.charArray(4), b.charArray(4, { junk: 'keep' })]),
  bytes: b.struct({ some: b.bytes(), samples: b.typedArray('f32'), large: b.typedArray('i64'), rest }),
  lists: b.tuple([b.array(Point), b.arrayUntil(b.u8, 0), b.arrayWhile(Point)]),
  collections: b.tuple([b.mapOf(b.u8, Point), b.setOf(b.string()), b.inKeyOrder(b.recordOf(b.bool))]),
  flags: b.tuple([b.flags(['red', 'not a name']), b.bitSet(5)]),
  optionals: b.struct({ a: b.optional(b.f32), b: b.nullable(Point), c: b.presentIf(true, Point) }),
  sparse: b.sparse({ a: b.u8, b: Point }, { defaults: { a: 7 } }),
  extended: Point.pipe(b.extend({ z: b.i16 })),
  tagged: b.tagged('type', { move: Point, chat: b.struct({ text: b.string() }) }),
  switched: b
    .struct({ kind: b.u8, tinted: b.bool })
    .pipe(b.switchOn('body', 'kind', { 1: Point, 2: b.string() }), b.when('tint', 'tinted', b.u16)),
  firstOf: b.firstOf('type', {
    wide: b.struct({ mark: b.magic([0xff]), at: Point }),
    narrow: b.struct({ mark: b.magic([1]) }),
  }),
  recursive: b.recursive<Tree>((self) =>
    b.struct({ label: b.u8, children: b.array(self, { maxLength: 3 }) }),
  ),
  byteOrders: b.struct({
    a: b.bigEndian(b.tuple([b.u16, b.littleEndian(b.f32)])),
    b: b.bigEndian(b.ranged(0, 999)),
  }),
  msbFirst: b.msbFirst(b.tuple([b.bits(3), b.bits(5)])),
  blocks: b.tuple([
    b.lengthPrefixed(b.withRest(Point)),
    b.fixedSize(b.u8, 3),
    b.checksummed(Point),
    b.onDemand(Point),
  ]),
  lengths: b.withLengths({ n: b.u8 }, ({ n }) =>
    b.struct({ n: n.slot, on: b.bool, items: b.array(b.u8, { length: n }) }),
  ),
  pointers: b.addressSpace(b.struct({ names: b.array(name), footer: b.placedAt(b.u16, -2) })),
  keptPointers: b.addressSpace(b.array(name), { keep: true }),
  provided: b.provide(Point, b.context<boolean>('wide'), true),
  limited: b.array(b.u8).with({ maxItems: 40 }),
  fp: b.tuple([fp.option(Point), fp.either(Point, b.string()), fp.nonEmptyArray(b.bool)]),
  versions: b.struct({
    a: r.byVersion(b.u8, { 3: b.varuint }),
    b: r.since(2, b.string(), { default: 'shed' }),
    c: r.until(3, Point, { default: { x: 0, side: 'left' } }),
    d: r.removed(2, b.u16, { default: 513 }),
    e: r.atVersion(1, r.since(2, b.u8, { default: 1 })),
  }),
  versioned: r.versioned([1, 2, 3], b.struct({ a: r.since(2, b.u8, { default: 1 }) }), { header: b.u8 }),
  keyedList: r.keyedList(b.struct({ id: b.u8, at: Point }), 'id'),
  reference: r.reference(b.u16),
  component: r.component({ at: Point, gold: r.ownerOnly(b.u16) }).codec,
  gvas: saves.gvas(),
  hitResult: unreal.hitResult,
  repMovement: unreal.repMovement(),
  unrealText: b.tuple([unreal.fString, unreal.exactFString, unreal.fName]),
  unrealNumbers: b.tuple([unreal.networkGuid, unreal.packedInt, unreal.serializeInt(100), unreal.fixedFloat]),
  unrealVectors: b.tuple([
    unreal.netQuantize,
    unreal.netQuantize10,
    unreal.netQuantize100,
    unreal.netQuantizeNormal,
    unreal.packedVector(10, 24),
    unreal.rotator,
    unreal.rotatorShort,
  ]),
  marshalers: b.struct(marshalers),
  marshalerContainers: b.tuple([
    vector(Point),
    list(Point),
    set(Point),
    map(b.u8, Point),
    pair(Point, b.bool),
    bitSet(9),
  ]),
  marshalerGrids: b.tuple([float16(0, 10), integerQuantization(0, 1000, 1)]),
  lumberyard: gridmate.marshalers({ endian: 'little', engine: 'lumberyard' }).transformCompressor,
}
