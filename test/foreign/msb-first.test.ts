import {
  array,
  bigEndian,
  bigUint,
  bind,
  bits,
  bool,
  custom,
  enumeration,
  f32,
  int,
  magic,
  msbFirst,
  padding,
  quantized,
  ranged,
  string,
  struct,
  tuple,
  u16,
  u8,
  uint,
  varuint,
} from 'bitloom'
import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

test('a word that straddles five bytes', () => {
  expectBytes(msbFirst(tuple([bits(4), bits(32), bits(4)])), [15, 0x89abcdef, 5], 'f8 9a bc de f5')
})

test('the start of an IPv4 header', () => {
  const Start = msbFirst(
    struct({
      version: bits(4),
      words: bits(4),
      service: u8,
      size: u16,
      id: u16,
      reserved: padding(1),
      keepWhole: bool,
      more: bool,
      offset: bits(13),
    }),
  )
  const start = {
    version: 4,
    words: 5,
    service: 0,
    size: 115,
    id: 0x1c46,
    keepWhole: true,
    more: false,
    offset: 0x123,
  }
  expectBytes(Start, start, '45 00 00 73 1c 46 41 23')
  expectBytes(bigEndian(Start), start, '45 00 00 73 1c 46 41 23')
})

test('signed, float, wide, text and nested fields', () => {
  const Mixed = msbFirst(
    tuple([
      int(4),
      f32,
      bigUint(64),
      uint(16, { endian: 'big' }),
      string({ length: 2 }),
      magic([0x12]),
      array(bits(2), { length: 2 }),
    ]),
  )
  expectBytes(
    Mixed,
    [-2, 1.5, 0x0102030405060708n, 0xabcd, 'Hi', undefined, [1, 2]],
    'e 3fc00000 0102030405060708 abcd 4869 12 6'.replaceAll(' ', ''),
  )
})

test('any widths give the digits of their values, joined', () => {
  const field = fc
    .integer({ min: 1, max: 53 })
    .chain((width) => fc.tuple(fc.constant(width), fc.bigInt(0n, 2n ** BigInt(width) - 1n)))
  fc.assert(
    fc.property(fc.array(field, { minLength: 1, maxLength: 6 }), (fields) => {
      const digits = fields.map(([width, value]) => value.toString(2).padStart(width, '0')).join('')
      const gap = -digits.length & 7
      const hex = (digits + '0'.repeat(gap)).replace(/.{4}/g, (nibble) => parseInt(nibble, 2).toString(16))
      const codec = msbFirst(tuple([...fields.map(([width]) => bits(width)), padding(gap)]))
      expectBytes(codec, [...fields.map(([, value]) => Number(value)), undefined], hex)
    }),
  )
})

test('between other bits, and chosen by bind', () => {
  const Inside = struct({ count: bits(4) }).pipe(
    bind('cells', ({ count }) => msbFirst(array(bits(4), { length: count }))),
    bind('after', () => bits(4)),
  )
  expectBytes(Inside, { count: 2, cells: [0xa, 0xb], after: 7 }, 'b2 7a')
})

test('issues name the field and its offset', () => {
  const Outer = struct({ first: u8, head: msbFirst(struct({ kind: bits(5), level: ranged(0, 4) })) })
  const place = { code: 'out_of_range', path: ['head', 'level'], bitOffset: 13 }
  expect(issueOf(Outer.decode(fromHex('00 07')))).toMatchObject(place)
  expect(issueOf(Outer.tryEncode({ first: 0, head: { kind: 0, level: 5 } }))).toMatchObject(place)
  expect(issueOf(Outer.decode(fromHex('00')))).toMatchObject({ code: 'truncated', path: ['head'] })
})

test('bad definitions', () => {
  expect(() => msbFirst(bits(5))).toThrow('msbFirst: 5 bits are not whole bytes: add padding(3)')
  expect(() => msbFirst(varuint)).toThrow('msbFirst: the codec must have a fixed size')
  const opaque = custom({ minBits: 8, maxBits: 8, read: (reader) => reader.readBits(8), write() {} })
  expect(() => msbFirst(opaque)).toThrow('msbFirst: cannot tell where the fields of a custom part lie')
})

test('is lawful', () => {
  const fields = struct({
    mode: enumeration(['a', 'b', 'c']),
    gain: quantized({ min: 0, max: 1, bits: 11 }),
    tilt: int(3),
  })
  checkLaws(struct({ on: bool, fields: msbFirst(fields) }))
})
