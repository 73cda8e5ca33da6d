import { array, asReceived, bigEndian, f32, f64, half, u16 } from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex, toHex } from '../support/bytes.js'
import { testEncodeFailures, testLayoutsAtEveryOffset } from './rows.js'

testLayoutsAtEveryOffset([
  ['half 1.5', half, 1.5, '00 3e'],
  ['half -0', half, -0, '00 80'],
  ['half NaN', half, NaN, '00 7e'],
  ['f32 -2.5', f32, -2.5, '00 00 20 c0'],
  ['f32 -0', f32, -0, '00 00 00 80'],
  ['the smallest f32', f32, 2 ** -149, '01 00 00 00'],
  ['f32 Infinity', f32, Infinity, '00 00 80 7f'],
  ['f32 NaN', f32, NaN, '00 00 c0 7f'],
  ['f64 0.1', f64, 0.1, '9a 99 99 99 99 99 b9 3f'],
  ['f64 NaN', f64, NaN, '00 00 00 00 00 00 f8 7f'],
  ['big-endian half', bigEndian(half), 1.5, '3e 00'],
  ['big-endian f32', bigEndian(f32), -2.5, 'c0 20 00 00'],
  ['big-endian f64', bigEndian(f64), 0.1, '3f b9 99 99 99 99 99 9a'],
])

testEncodeFailures([
  [half, '1', 'wrong_type', 'expected a number, got "1"'],
  [f32, null, 'wrong_type', 'expected a number, got null'],
  [f64, 1n, 'wrong_type', 'expected a number, got 1n'],
])

test.each([
  [half, '01 fc', '00 7e'],
  [f32, '01 00 80 ff', '00 00 c0 7f'],
  [f64, '01 00 00 00 00 00 f8 ff', '00 00 00 00 00 00 f8 7f'],
])('every NaN is written as one pattern (%#)', (codec, read, written) => {
  expect(toHex(codec.encode(codec.decodeOrThrow(fromHex(read))))).toBe(written)
})

test('f32 rounds ties to even, and overflows to infinity', () => {
  const values = [2 ** 24 + 1, 2 ** 24 + 3, 1e39]
  expect(values.map((value) => asReceived(f32)(value))).toEqual([2 ** 24, 2 ** 24 + 4, Infinity])
})

describe('half', () => {
  const halves = array(half, { length: 'rest' })
  const words = array(u16, { length: 'rest' })
  const codesOf = (values: number[]) => words.decodeOrThrow(halves.encode(values))

  /** By the standard's formula. The code 7c00 gives 65,536, the value that infinity stands in for. */
  function magnitudeOf(code: number) {
    const [exponent, fraction] = [(code >> 10) & 31, (code & 1023) / 1024]
    return exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15)
  }

  function valueOf(code: number) {
    if ((code & 0x7fff) > 0x7c00) return NaN
    return (code & 0x8000 ? -1 : 1) * ((code & 0x7fff) === 0x7c00 ? Infinity : magnitudeOf(code))
  }

  /** The neighbouring double, further from zero or nearer to it. */
  function nudge(value: number, ulps: bigint) {
    const double = Float64Array.of(value)
    new BigInt64Array(double.buffer)[0]! += ulps
    return double[0]!
  }

  const differences = (actual: number[], expected: number[]) =>
    expected.flatMap((wanted, index) =>
      Object.is(actual[index], wanted) ? [] : [{ index, wanted, got: actual[index] }],
    )

  test('all 65,536 codes decode to their value and encode back', () => {
    const codes = Array.from({ length: 65536 }, (_, code) => code)
    const values = codes.map(valueOf)
    expect(differences(halves.decodeOrThrow(words.encode(codes)), values)).toEqual([])
    const canonical = codes.map((code) => (Number.isNaN(values[code]) ? 0x7e00 : code))
    expect(differences(codesOf(values), canonical)).toEqual([])
  })

  test.each([
    ['the double just short of each midpoint rounds down', -1n, (code: number) => code],
    ['each midpoint rounds to the even code', 0n, (code: number) => code + (code & 1)],
    ['the double just past each midpoint rounds up', 1n, (code: number) => code + 1],
  ])('%s', (_, ulps, rounded) => {
    const codes = Array.from({ length: 0x7c00 }, (_, code) => [code, code | 0x8000]).flat()
    const midpoints = codes.map(
      (code) => ((code & 0x8000 ? -1 : 1) * (magnitudeOf(code) + magnitudeOf(code + 1))) / 2,
    )
    expect(differences(codesOf(midpoints.map((value) => nudge(value, ulps))), codes.map(rounded))).toEqual([])
  })

  test.each([
    [2049, 2048],
    [2051, 2052],
    [1025.49995, 1025],
    [1e300, Infinity],
    [-5e-324, -0],
  ])('%d arrives as %d', (value, received) => expect(asReceived(half)(value)).toBe(received))
})

test.each([
  ['half', half, -14, 15],
  ['f32', f32, -126, 127],
])('%s stays within its relative maxError, and nearly reaches it', (_, codec, lowest, highest) => {
  const errors = []
  for (let exponent = lowest; exponent <= highest; exponent++) {
    for (const significand of [1 + codec.maxError, 1 + 3 * codec.maxError, 1.3, 1.999]) {
      const value = significand * 2 ** exponent
      errors.push(Math.abs(asReceived(codec)(value) - value) / value)
    }
  }
  expect(Math.max(...errors)).toBeLessThanOrEqual(codec.maxError)
  expect(Math.max(...errors)).toBeGreaterThan(0.99 * codec.maxError)
})
