import {
  align,
  array,
  asReceived,
  bits,
  bool,
  bytes,
  CodecError,
  equals,
  f32,
  fixedSize,
  half,
  lengthPrefixed,
  optional,
  quantized,
  quatSmallest3,
  recursive,
  sizeBounds,
  sparse,
  string,
  struct,
  tagged,
  u16,
  u8,
  varint,
  vec3,
  type AnyCodec,
} from 'bitloom'
import { expect, test } from 'vitest'

type Chain = { next?: Chain }

test.each<[string, AnyCodec, number, number]>([
  ['a struct', struct({ id: u16, velocity: vec3(half), rotation: quatSmallest3(), alive: bool }), 97, 97],
  ['a varint', varint, 8, 64],
  ['optional', optional(u8), 1, 9],
  ['a string', string(), 8, Infinity],
  ['a string with a maxLength', string({ maxLength: 200 }), 8, 1616],
  ['a terminated string', string({ encoding: 'utf16le', length: 'terminated', maxLength: 3 }), 16, 64],
  ['the rest', bytes({ length: 'rest' }), 0, Infinity],
  ['a fixed array', array(bits(3), { length: 5 }), 15, 15],
  ['an array with a u8 count', array(bool, { length: u8 }), 8, 263],
  ['a union', tagged('type', { a: struct({}), b: struct({ x: u8 }), c: struct({ x: u16 }) }), 2, 18],
  ['sparse', sparse({ id: u8, x: f32 }, { defaults: { x: 0 } }), 9, 41],
  ['align', align(32), 0, 31],
  ['lengthPrefixed', lengthPrefixed(u8), 16, 16],
  ['fixedSize', fixedSize(string(), 4), 32, 32],
  ['recursive', recursive<Chain>((self) => struct({ next: optional(self) })), 1, Infinity],
])('the size bounds of %s', (_, codec, minBits, maxBits) => {
  expect(sizeBounds(codec)).toStrictEqual({ minBits, maxBits })
})

const metres = quantized({ min: -10, max: 10, step: 0.5 })

test('equals compares what would be written', () => {
  expect(equals(metres)(1, 1.2)).toBe(true)
  expect(equals(metres)(1.2, 1.3)).toBe(false)
  expect(equals(f32)(NaN, NaN)).toBe(true)
  expect(equals(f32)(0, -0)).toBe(false)
  expect(equals(quatSmallest3())({ x: 0, y: 0.6, z: 0, w: 0.8 }, { x: 0, y: -0.6, z: 0, w: -0.8 })).toBe(true)
  expect(equals(bytes({ length: 'rest' }))(Uint8Array.of(1), Uint8Array.of(1, 0))).toBe(false)
  expect(() => equals(u8)(1, 256)).toThrow(CodecError)
})

test('asReceived rounds a value, and drops what does not travel', () => {
  const unit = { x: 1.3, name: 'orc' }
  expect(asReceived(struct({ x: metres }))(unit)).toStrictEqual({ x: 1.5 })
  expect(() => asReceived(metres)(11)).toThrow(CodecError)
})
