import * as b from 'bitloom'
import { bigEndian, struct, typedArray, u16, u32, u8 } from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex, toHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from './rows.js'

const elements = [
  ['u8', Uint8Array.of(1, 255), '01 ff', '01 ff'],
  ['i8', Int8Array.of(1, -2), '01 fe', '01 fe'],
  ['u16', Uint16Array.of(0x102, 0xfffe), '0201 feff', '0102 fffe'],
  ['i16', Int16Array.of(0x102, -2), '0201 feff', '0102 fffe'],
  ['u32', Uint32Array.of(0x1020304, 0xfffffffe), '04030201 feffffff', '01020304 fffffffe'],
  ['i32', Int32Array.of(0x1020304, -2), '04030201 feffffff', '01020304 fffffffe'],
  [
    'u64',
    BigUint64Array.of(0x102030405060708n, 1n),
    '0807060504030201 0100000000000000',
    '0102030405060708 0000000000000001',
  ],
  [
    'i64',
    BigInt64Array.of(1n, -2n),
    '0100000000000000 feffffffffffffff',
    '0000000000000001 fffffffffffffffe',
  ],
  ['f32', Float32Array.of(1.5, -0), '0000c03f 00000080', '3fc00000 80000000'],
  ['f64', Float64Array.of(1.5, -0), '000000000000f83f 0000000000000080', '3ff8000000000000 8000000000000000'],
] as const

describe.each(elements)('of %s', (element, value, little, big) => {
  testLayoutsAtEveryOffset([
    ['little-endian', typedArray(element), value, `02 ${little}`],
    ['in bigEndian', bigEndian(typedArray(element, { length: u16 })), value, `00 02 ${big}`],
    ['with its own order', typedArray(element, { length: u16, endian: 'big' }), value, `02 00 ${big}`],
    ['in msbFirst', b.msbFirst(typedArray(element, { length: 2 })), value, big],
    ['the rest', typedArray(element, { length: 'rest' }), value, little],
    ['empty', typedArray(element), value.slice(0, 0), '00'],
  ])

  test('follows a big-endian reader and writer', () => {
    const codec = typedArray(element, { length: 2 })
    const writer = new b.BitWriter({ endian: 'big' })
    writer.write(codec, value)
    expect(writer.toBytes()).toEqual(fromHex(big))
    expect(new b.BitReader(fromHex(big), { endian: 'big' }).read(codec)).toStrictEqual(value)
  })
})

testLayoutsAtEveryOffset([
  [
    'a detached length',
    b.withLengths({ n: u8 }, ({ n }) => struct({ n: n.slot, id: u8, at: typedArray('u16', { length: n }) })),
    { id: 9, at: Uint16Array.of(1, 2) },
    '02 09 0100 0200',
  ],
])

test('writes only the part of a buffer that a view covers', () => {
  expect(toHex(typedArray('u16').encode(Uint16Array.of(1, 2, 3).subarray(1, 2)))).toBe('01 02 00')
})

test.each(['little', 'big'] as const)('keeps the payloads of NaNs, %s-endian', (endian) => {
  const codec = typedArray('f32', { length: 2, endian })
  const bytes = fromHex('7f 81 81 7f ff c3 c3 ff')
  expect(codec.encode(codec.decodeOrThrow(bytes))).toEqual(bytes)
  expect(b.equals(codec)(codec.decodeOrThrow(bytes), Float32Array.of(NaN, NaN))).toBe(false)
})

test('shares no memory with its input, and leaves the value alone', () => {
  const codec = typedArray('u32', { length: 'rest', endian: 'big' })
  const input = Buffer.alloc(4000, '01020304', 'hex')
  const value = codec.decodeOrThrow(input)
  input.fill(0)
  codec.encode(value)
  expect(value).toEqual(new Uint32Array(1000).fill(0x1020304))
  expect(value.buffer.byteLength).toBe(4000)
})

test.each([1e6, 1.5e6])('a message of %d floats owns its buffer', (count) => {
  const Last = typedArray('f32', { length: 'rest' })
  const First = b.tuple([typedArray('f32', { length: count }), u8])
  const ones = new Float32Array(count).fill(1)
  const messages = [Last.encode(ones), First.encode([ones, 7])]
  Last.encode(new Float32Array(count))
  expect(messages.map(({ buffer }) => buffer.byteLength)).toEqual([count * 4, count * 4 + 1])
  for (const bytes of messages)
    expect(Buffer.from(ones.buffer).equals(bytes.subarray(0, count * 4))).toBe(true)
})

const Mesh = struct({ id: u8, points: typedArray('f32', { length: u32, maxLength: 2 ** 31 }) })
const place = { path: ['points'], bitOffset: 8 }

testEncodeFailures([
  [Mesh, { id: 1, points: [1] }, 'wrong_type', 'points: expected a Float32Array, got an array', place],
  [typedArray('i8'), new Uint8Array(1), 'wrong_type', 'expected an Int8Array, got a Uint8Array'],
  [typedArray('u16', { length: 2 }), new Uint16Array(1), 'wrong_length', 'expected 2 elements, got 1'],
  [
    typedArray('u16', { maxLength: 1 }),
    new Uint16Array(2),
    'limit_exceeded',
    'the length 2 is more than 1 (maxLength)',
  ],
])

testDecodeFailures([
  [Mesh, '01 00000080', 'truncated', 'points: needs 68719476736 bits, but the input has 0 left', place],
  [
    Mesh,
    '01 01000080',
    'limit_exceeded',
    'points: the length 2147483649 is more than 2147483648 (maxLength)',
    place,
  ],
  [
    typedArray('u16', { length: 'rest' }),
    '01 02 03',
    'trailing_data',
    '1 byte left over after the value',
    { bitOffset: 16 },
  ],
])

testDefinitionErrors([
  [
    () => typedArray('half' as never),
    'typedArray: the element is "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32" or "f64", not "half"',
  ],
])
