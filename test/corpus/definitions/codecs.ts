import * as b from 'bitloom'
import { exact, lossy, type Definitions } from '../definition.js'

const rotations = [
  { x: 0, y: 0, z: 0, w: 1 },
  { x: -0.8, y: 0.2, z: 0.4, w: 0.4 },
  { x: 0.1, y: 0.9, z: -0.3, w: 0.3 },
  { x: 0.36, y: -0.48, z: 0.8, w: 0 },
  { x: 0.5, y: -0.5, z: 0.5, w: -0.5 },
]
const directions = [
  { x: 0, y: 0, z: 1 },
  { x: 0, y: 0, z: -1 },
  { x: -1, y: 0, z: 0 },
  { x: 0.36, y: -0.48, z: 0.8 },
  { x: -0.6, y: 0.64, z: -0.48 },
]
const floats = [0, -0, 1.5, -0.1, 6e-8, 1e-40, 65504, 1e300, -Infinity, NaN]

const tally = b.custom<number>({
  name: 'tally',
  write(writer, count) {
    for (let mark = 0; mark < count; mark++) writer.writeBool(true)
    writer.writeBool(false)
  },
  read(reader) {
    let count = 0
    while (reader.readBool()) count++
    return count
  },
})

export const codecs: Definitions = {
  bits: exact(b.tuple([b.bits(3), b.bits(53), b.bits(1)]), [[5, 2 ** 53 - 2, 1]]),
  uint: exact(b.uint(11), [0, 1234, 2047]),
  'uint, big-endian and unaligned': exact(b.tuple([b.bits(3), b.uint(40, { endian: 'big' })]), [
    [6, 0xa1b2c3d4e5],
  ]),
  int: exact(b.int(13), [-4096, -1, 4095]),
  'int, big-endian': exact(b.int(48, { endian: 'big' }), [-0x123456789a]),
  'u8, u16, u32': exact(b.tuple([b.u8, b.u16, b.u32]), [[201, 0xbeef, 0xfedc_ba98]]),
  'i8, i16, i32': exact(b.tuple([b.i8, b.i16, b.i32]), [[-128, -12345, -2_000_000_001]]),
  ranged: exact(b.ranged(-40, 85), [-40, 21, 85]),
  'ranged, of one value': exact(b.ranged(9, 9), [9]),
  varuint: exact(b.varuint, [0, 127, 128, 70_000, 2 ** 32, 2 ** 53 - 1]),
  varint: exact(b.varint, [0, -64, 64, -70_000, 2 ** 53 - 1, 1 - 2 ** 53]),
  bigUint: exact(b.bigUint(70), [0n, 2n ** 69n + 12345n]),
  'bigUint, big-endian': exact(b.bigUint(72, { endian: 'big' }), [0x010203040506070809n]),
  bigInt: exact(b.bigInt(100), [-(2n ** 99n), -2n, 2n ** 99n - 1n]),
  'u64, i64': exact(b.tuple([b.u64, b.i64]), [[0xf0e1d2c3b4a59687n, -(2n ** 62n) - 3n]]),
  bigRanged: exact(b.bigRanged(-5n, 10n ** 20n), [-5n, 10n ** 19n, 10n ** 20n]),

  half: lossy(b.half, floats),
  f32: lossy(b.f32, floats),
  f64: exact(b.f64, floats),
  'quantized by bits': lossy(b.quantized({ min: -3, max: 17, bits: 9 }), [-3, 0.123, 7, 17]),
  'quantized by 32 bits': lossy(b.quantized({ min: 0, max: 1, bits: 32 }), [0.7, 1]),
  'quantized by a reciprocal step': lossy(
    b.quantized({ min: -90, max: 90, step: 0.05 }),
    [-90, 0, 33.33, 90],
  ),
  'quantized by a decimal step': lossy(b.quantized({ min: -1, max: 10, step: 0.3 }), [-1, 0.9, 10]),
  'quantized by any step': lossy(b.quantized({ min: 0, max: 100, step: Math.PI }), [10, 97]),
  'quantized, clamped': lossy(b.quantized({ min: 0, max: 5, bits: 6, clamp: true }), [-9, 2, 9]),
  'angle in degrees': lossy(b.angle({ bits: 10 }), [0, 123.4, -45, 359.99, 100_000]),
  'angle in radians': lossy(b.angle({ bits: 7, unit: 'radians' }), [1, -2.5]),
  quatSmallest3: lossy(b.quatSmallest3(), rotations),
  'quatSmallest3, 5 bits': lossy(b.quatSmallest3({ bits: 5 }), rotations),
  'quatSmallest3, 20 bits': lossy(b.quatSmallest3({ bits: 20 }), rotations),
  unitVec3: lossy(b.unitVec3(), directions),
  'unitVec3, 4 bits': lossy(b.unitVec3({ bits: 4 }), directions),
  'unitVec3, 24 bits': lossy(b.unitVec3({ bits: 24 }), directions),

  bool: exact(b.bool, [false, true]),
  enumeration: exact(b.enumeration(['oak', 'ash', 'elm', 40, 'yew']), ['oak', 40, 'yew']),
  'enumeration with codes': exact(b.enumeration(['low', 'high'], { codes: { low: 300, high: 2 } }), [
    'low',
    'high',
  ]),
  'enumeration with a tag': exact(b.enumeration(['low', 'high'], { tag: b.u16 }), ['high']),
  literal: exact(b.tuple([b.literal('loom'), b.u8]), [['loom', 3]]),
  magic: exact(b.struct({ text: b.magic('LOÖM'), raw: b.magic(Uint8Array.of(0, 255)), id: b.u8 }), [
    { id: 7 },
  ]),
  padding: exact(b.struct({ a: b.bool, gap: b.padding(5), c: b.bits(4) }), [{ a: true, c: 13 }]),
  align: exact(b.struct({ a: b.bits(3), byte: b.align(), c: b.bool, word: b.align(32), d: b.u8 }), [
    { a: 7, c: true, d: 9 },
  ]),
  'padding and align, not strict': {
    write: () => [Uint8Array.of(0xfd, 0x2a)],
    read: ([bytes]) =>
      b
        .struct({
          a: b.bits(2),
          gap: b.padding(3, { strict: false }),
          rest: b.align(8, { strict: false }),
          c: b.u8,
        })
        .decodeOrThrow(bytes!),
    sent: { a: 1, c: 42 },
  },

  string: exact(b.string(), ['', 'weft', '\ufeffnaïve 織 🧵\0', 'warp '.repeat(26)]),
  'string in ascii, with a count': exact(b.string({ encoding: 'ascii', length: b.bits(5), maxLength: 20 }), [
    'Shuttle~',
  ]),
  'string in latin1, to the end': exact(b.string({ encoding: 'latin1', length: 'rest' }), ['\x80façade ÿ']),
  'string in windows1252, terminated': exact(b.string({ encoding: 'windows1252', length: 'terminated' }), [
    '“œ”™\x81',
  ]),
  'string in utf16le': exact(b.string({ encoding: 'utf16le' }), ['é🧵']),
  'string in utf16be, terminated': exact(b.string({ encoding: 'utf16be', length: 'terminated' }), ['Ā🧵']),
  'string of a fixed length': exact(b.string({ length: 4 }), ['ñoz']),
  'string, padded': exact(b.string({ length: 6, pad: '_' }), ['', 'a_b', 'bobbin']),
  'string, unaligned': exact(b.tuple([b.bits(5), b.string()]), [[17, 'über']]),
  bytes: exact(b.bytes(), [Uint8Array.of(), Uint8Array.of(0, 128, 255)]),
  'bytes of each length rule': exact(
    b.tuple([b.bits(4), b.bytes({ length: 2 }), b.bytes({ length: b.u16 }), b.bytes({ length: 'rest' })]),
    [[9, Uint8Array.of(1, 2), Uint8Array.of(3), Uint8Array.of(4, 5, 6)]],
  ),
  custom: exact(b.tuple([tally, b.u8]), [
    [0, 1],
    [11, 200],
  ]),

  'BitWriter and BitReader': {
    write() {
      const writer = new b.BitWriter({ endian: 'big' })
      const marker = writer.reserve(b.u16)
      writer.writeBits(0x1abc, 13)
      writer.writeBool(true)
      writer.writeBytes(Uint8Array.of(0x11, 0xee))
      writer.align()
      writer.write(b.f32, 2.5)
      marker.fill(0x0102)
      return [writer.toBytes()]
    },
    read([bytes]) {
      const reader = new b.BitReader(bytes!, { endian: 'big' })
      const start = [reader.read(b.u16), reader.readBits(13), reader.readBool(), reader.readBytes(2)]
      reader.align()
      return [...start, reader.read(b.f32)]
    },
    sent: [0x0102, 0x1abc, true, Uint8Array.of(0x11, 0xee), 2.5],
  },
}
