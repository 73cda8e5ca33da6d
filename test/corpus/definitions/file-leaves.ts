import * as b from 'bitloom'
import { exact, type Definitions } from '../definition.js'

const shifted = {
  name: 'shifted',
  encode: (text: string) => Uint8Array.from(text, (char) => char.charCodeAt(0) + 1),
  decode: (bytes: Uint8Array) => String.fromCharCode(...bytes.map((byte) => byte - 1)),
}

export const fileLeaves: Definitions = {
  typedArray: exact(b.typedArray('f32', { length: b.u32 }), [Float32Array.of(), Float32Array.of(1.5, -0)]),
  'typedArray, big-endian and unaligned': exact(b.bigEndian(b.tuple([b.bits(3), b.typedArray('i64')])), [
    [5, BigInt64Array.of(-2n, 258n)],
  ]),
  'open enumeration': exact(b.enumeration(['dog', 'cat'], { tag: b.u8, open: true }), ['cat', 200]),
  'bool with a tag': exact(b.withTag(b.bool, b.u32), [false, true]),
  'optional with a tag': exact(b.withTag(b.optional(b.u16), b.u8), [undefined, 258]),
  varuint64: exact(b.varuint64, [0n, 300n, 2n ** 64n - 1n]),
  varint64: exact(b.varint64, [-65n, -(2n ** 63n), 2n ** 63n - 1n]),
  asNumber: exact(b.asNumber(b.i64), [-2, 2 ** 53 - 1]),
  'a 64-bit length': exact(b.string({ length: b.u64 }), ['', 'é']),
  stringUntil: exact(b.stringUntil('\r\n', { encoding: 'utf16be' }), ['', 'a\r']),
  bytesUntil: exact(b.bytesUntil([0xff, 0xd9]), [Uint8Array.of(0xd9, 0xff)]),
  charArray: exact(b.charArray(4), ['', 'ab', 'abcd']),
  'charArray with junk': exact(b.charArray(4, { junk: 'keep' }), [{ text: 'a', junk: Uint8Array.of(7) }]),
  'a custom encoding': exact(b.string({ encoding: shifted, length: 'terminated' }), ['a\0']),
}
