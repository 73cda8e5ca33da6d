import * as b from 'bitloom'
import * as saves from 'bitloom/formats/gvas'
import { fromJson, toJson } from 'bitloom/json'
import * as r from 'bitloom/replication'
import { orThrow, type Definition, type Definitions } from '../definition.js'
import { save } from './gvas.js'
import { Buoy, converted, customByte, floaters, Raft, Spot, spots } from './parts.js'

/** The payloads are JSON text. Each is read as the bytes that its value encodes to, which is what the form promises. */
const stored = <T>(codec: b.Codec<T>, values: NoInfer<T>[], options?: b.CodecOptions): Definition => ({
  write: () => values.map((value) => new TextEncoder().encode(JSON.stringify(toJson(codec, value, options)))),
  read: (payloads) =>
    payloads.map((text) =>
      codec.encode(orThrow(fromJson(codec, JSON.parse(new TextDecoder().decode(text)), options)), options),
    ),
  sent: values.map((value) => codec.encode(value, options)),
})

const spot = spots[0]!
const data = Uint8Array.of(0, 0xab)
const odd = [NaN, Infinity, -Infinity, -0, 0.1]
const reversed = (bytes: Uint8Array) => bytes.slice().reverse()

const Plain = b.struct({
  id: b.u64,
  odd: b.array(b.f64),
  gaps: b.array(b.optional(b.u8)),
  data: b.bytes(),
  samples: b.typedArray('i16'),
  groups: b.mapOf(b.string(), b.setOf(b.u8)),
  $map: b.bool,
})
const When = b.f64.pipe(
  b.imap(
    (time) => new Date(time),
    (date) => date.getTime(),
  ),
)
const Kept = b.addressSpace(b.pointer(b.u8, { offset: b.u8 }), { keep: true })
const Reversed = b.transformed(Spot, { name: 'reversed', decode: reversed, encode: reversed, keep: true })
const Migrated = r.versioned(1, b.struct({ gold: b.f64 })).migrate(2, b.struct({ coins: b.f32 }), {
  up: ({ gold }) => ({ coins: gold }),
  down: ({ coins }) => ({ gold: coins }),
})

export const json: Definitions = {
  integers: stored(b.tuple([b.i8, b.varuint, b.u64, b.varint64]), [[-7, 300, 2n ** 64n - 1n, -1n]]),
  floats: stored(
    b.tuple([b.f64, b.f32, b.half]),
    odd.map((each) => [each, each, each]),
  ),
  rounded: stored(b.tuple([b.quantized({ min: 0, max: 8, step: 0.25 }), b.quatSmallest3(), b.unitVec3()]), [
    [1.25, { x: 0, y: 0, z: 0, w: 1 }, { x: 0, y: 1, z: 0 }],
  ]),
  tables: stored(
    b.tuple([
      b.bool,
      b.literal(undefined),
      b.array(b.enumeration(['dog'], { tag: b.u8, open: true })),
      b.literal(5n),
      b.flags(['a', 'b']),
    ]),
    [[true, undefined, ['dog', 9], 5n, { a: true, b: false }]],
  ),
  'text and bytes': stored(b.tuple([b.string(), b.bytes(), b.charArray(4, { junk: 'keep' })]), [
    ['Zoë\n', data, { text: 'a', junk: Uint8Array.of(9, 0) }],
  ]),
  'typed arrays': stored(b.tuple([b.typedArray('u8'), b.typedArray('i64'), b.typedArray('f32')]), [
    [
      data,
      BigInt64Array.of(-2n),
      new Float32Array(Uint32Array.of(0x7fc00000, 0xffc00001, 0x3dcccccd).buffer),
    ],
  ]),
  absence: stored(
    b.struct({
      magic: b.magic('A'),
      field: b.optional(b.nullable(b.u8)),
      items: b.array(b.optional(b.nullable(b.u8))),
    }),
    [{ items: [undefined, null, 1] }, { field: null, items: [] }],
  ),
  collections: stored(b.tuple([b.mapOf(Spot, b.u64), b.setOf(b.u8), b.recordOf(b.u64)]), [
    [new Map([[spot, 3n]]), new Set([2, 1]), { $inner: 1n }],
  ]),
  tagged: stored(
    b.tagged('type', { at: Spot, other: b.struct({ data: b.bytes() }) }, { tag: b.u8, fallback: 'other' }),
    [
      { type: 'at', ...spot },
      { type: 'other', code: 9, data },
    ],
  ),
  switchOn: stored(b.struct({ kind: b.u8 }).pipe(b.switchOn('body', 'kind', { 1: b.u64, 2: b.bytes() })), [
    { kind: 1, body: 10n },
    { kind: 2, body: data },
  ]),
  classes: stored(b.tuple([floaters.buoy, b.classUnion(floaters, { codes: { buoy: 1, raft: 2 } })]), [
    [new Buoy(), new Raft()],
  ]),
  reference: stored(r.reference(b.u8), [new r.Unresolved(4)]),
  'plain data': stored(b.tuple([converted(Plain), When, customByte()]), [
    [
      {
        id: 7n,
        odd,
        gaps: [undefined],
        data,
        samples: Int16Array.of(-1),
        groups: new Map([['a', new Set([1])]]),
        $map: true,
      },
      new Date(5),
      3,
    ],
  ]),
  'data that is not plain': stored(
    b.tuple([
      converted(floaters.buoy),
      b.custom<Raft>({
        read: (reader) => reader.read(floaters.raft),
        write: (writer, raft) => writer.write(floaters.raft, raft),
      }),
    ]),
    [[new Buoy(), Object.assign(new Raft(), spot)]],
  ),
  'a kept layout': stored(Kept, [Kept.decodeOrThrow(Uint8Array.of(2, 0xaa, 7, 0xbb))]),
  'kept bytes': stored(Reversed, [Reversed.decodeOrThrow(Uint8Array.of(1, 2, 3, 4))]),
  blocks: stored(b.tuple([b.onDemand(b.u64), b.withRest(b.u8)]), [[{ value: 1n }, { value: 1, rest: data }]]),
  'a field that its version lacks': stored(
    b.struct({ id: r.since(2, b.u64, { default: 9n }) }),
    [{ id: 9n }],
    {
      version: 1,
    },
  ),
  migrations: stored(Migrated, [{ coins: 0.5 }, { coins: 0.1 }], { version: 1 }),
  'a save of engine 4.27': stored(saves.gvas(), [save(4, 27)]),
  'a save of engine 5.4': stored(saves.gvas(), [save(5, 4, 1012)]),
}
