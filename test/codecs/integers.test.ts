import {
  bigInt,
  bigRanged,
  bigUint,
  bits,
  bool,
  i16,
  i32,
  i64,
  i8,
  int,
  ranged,
  sizeBounds,
  struct,
  tuple,
  u16,
  u32,
  u64,
  u8,
  uint,
  varint,
  varuint,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
  toBigInt,
} from './rows.js'

const MAX = Number.MAX_SAFE_INTEGER

describe('fixed integers', () => {
  testLayoutsAtEveryOffset([
    ['bits(3)', bits(3), 5, '05'],
    ['bits(53)', bits(53), MAX, 'ff ff ff ff ff ff 1f'],
    ['u8', u8, 255, 'ff'],
    ['u16', u16, 0x1234, '34 12'],
    ['u32', u32, 0xdeadbeef, 'ef be ad de'],
    ['i8', i8, -128, '80'],
    ['i16', i16, -2, 'fe ff'],
    ['i32', i32, -(2 ** 31), '00 00 00 80'],
    ['int(1)', int(1), -1, '01'],
    ['int(5)', int(5), -3, '1d'],
    ['int(33)', int(33), -1, 'ff ff ff ff 01'],
    ['int(53)', int(53), -(2 ** 52), '00 00 00 00 00 00 10'],
    ['big-endian uint(24)', uint(24, { endian: 'big' }), 0x123456, '12 34 56'],
    ['big-endian uint(48)', uint(48, { endian: 'big' }), 0x0102030405f6, '01 02 03 04 05 f6'],
    ['big-endian int(40)', int(40, { endian: 'big' }), -2, 'ff ff ff ff fe'],
    ['ranged, as the distance from min', ranged(-10, 10), 3, '0d'],
    ['ranged, far from zero', ranged(MAX - 300, MAX), MAX, '2c 01'],
    ['ranged, wider than a word', ranged(-(2 ** 32), 2 ** 32), 1, '01 00 00 00 01'],
    ['ranged, with one value', ranged(7, 7), 7, ''],
    ['a bit, then 24 bits', tuple([bool, uint(24)]), [true, 0x123456], 'ad 68 24 00'],
    ['32 bits after 3', tuple([bits(3), u32]), [0, 0xdeadbeef], '78 f7 6d f5 06'],
  ])

  test.each([0, 1, 2, 3, 4, 5, 6, 7])('every width keeps its value at offset %i', (offset) => {
    for (let width = 1; width <= 53; width++) {
      const codec = tuple([ranged(0, 2 ** offset - 1), bits(width), int(width)])
      for (const pattern of [-1n, 0x15deadbeefcafen, 1n << BigInt(width - 1)]) {
        const code = BigInt.asUintN(width, pattern)
        const value: [number, number, number] = [0, Number(code), Number(BigInt.asIntN(width, code))]
        const bytes = codec.encode(value)
        expect(toBigInt(bytes)).toBe((code | (code << BigInt(width))) << BigInt(offset))
        expect(codec.decodeOrThrow(bytes)).toEqual(value)
      }
    }
  })

  test.each([
    [0, 1, 1],
    [1, 100, 7],
    [0, 255, 8],
    [0, 256, 9],
    [0, 2 ** 32 - 1, 32],
    [0, 2 ** 32, 33],
    [0, MAX, 53],
  ])('ranged(%i, %i) takes %i bits', (min, max, width) =>
    expect(sizeBounds(ranged(min, max))).toEqual({ minBits: width, maxBits: width }),
  )

  const Stance = struct({ alive: bool, stance: bits(3) })
  const at = { path: ['stance'], bitOffset: 1 }
  testEncodeFailures([
    [Stance, { alive: true, stance: 8 }, 'out_of_range', 'stance: 8 does not fit in 3 bits (0 to 7)', at],
    [Stance, { alive: true, stance: -1 }, 'out_of_range', 'stance: -1 does not fit in 3 bits (0 to 7)', at],
    [Stance, { alive: true, stance: 1.5 }, 'wrong_type', 'stance: expected an integer, got 1.5', at],
    [Stance, { alive: true, stance: NaN }, 'wrong_type', 'stance: expected an integer, got NaN', at],
    [Stance, { alive: true, stance: '3' }, 'wrong_type', 'stance: expected an integer, got "3"', at],
    [Stance, { alive: true }, 'wrong_type', 'stance: expected an integer, got undefined', at],
    [u8, 1n, 'wrong_type', 'expected an integer, got 1n'],
    [u8, 2 ** 32 + 1, 'out_of_range', '4294967297 does not fit in 8 bits (0 to 255)'],
    [u32, Infinity, 'out_of_range', 'Infinity does not fit in 32 bits (0 to 4294967295)'],
    [i8, 128, 'out_of_range', '128 does not fit in 8 bits (-128 to 127)'],
    [ranged(1, 100), 0, 'out_of_range', '0 is outside 1 to 100'],
  ])
  testDecodeFailures([
    [ranged(1, 100), '64', 'out_of_range', '101 is outside 1 to 100'],
    [u32, '01 02 03', 'truncated', 'needs 32 bits, but the input has 24 left'],
    [uint(40), '01 02 03 04', 'truncated', 'needs 40 bits, but the input has 32 left'],
  ])
  testDefinitionErrors([
    [() => bits(0), 'bits: the width must be an integer from 1 to 53, got 0'],
    [() => uint(54), 'uint: the width must be an integer from 1 to 53, got 54'],
    [() => int(2.5), 'int: the width must be an integer from 1 to 53, got 2.5'],
    [() => uint(12, { endian: 'big' }), 'uint: a byte order needs whole bytes, not 12 bits'],
    [() => uint(16, { endian: 'BE' as never }), `uint: endian is "little" or "big", not "BE"`],
    [() => ranged(5, 1), 'ranged: max must be an integer of at least 5, got 1'],
    [() => ranged(-MAX, MAX), 'ranged: the range must span less than 2^53'],
  ])
})

describe('varints', () => {
  testLayoutsAtEveryOffset([
    ['varuint 0', varuint, 0, '00'],
    ['varuint 127', varuint, 127, '7f'],
    ['varuint 128', varuint, 128, '80 01'],
    ['varuint 624485', varuint, 624485, 'e5 8e 26'],
    ['varuint 2^32', varuint, 2 ** 32, '80 80 80 80 10'],
    ['the largest varuint', varuint, MAX, 'ff ff ff ff ff ff ff 0f'],
    ['varint -1', varint, -1, '01'],
    ['varint 1', varint, 1, '02'],
    ['varint -64', varint, -64, '7f'],
    ['varint 64', varint, 64, '80 01'],
    ['varint -2^31', varint, -(2 ** 31), 'ff ff ff ff 0f'],
    ['the largest varint', varint, MAX, 'fe ff ff ff ff ff ff 1f'],
    ['the smallest varint', varint, -MAX, 'fd ff ff ff ff ff ff 1f'],
  ])
  testEncodeFailures([
    [varuint, -1, 'out_of_range', `-1 is outside 0 to ${MAX}`],
    [varint, 2 ** 53, 'out_of_range', `${2 ** 53} is outside -${MAX} to ${MAX}`],
  ])
  testDecodeFailures([
    [varuint, '80 00', 'invalid_value', 'the varint is longer than its value needs'],
    [varuint, '80 80 80 80 80 80 80 10', 'out_of_range', 'the varint is beyond the safe integers'],
    [varint, '80'.repeat(200), 'out_of_range', 'the varint is beyond the safe integers'],
    [varint, 'ff ff ff ff ff ff ff 1f', 'out_of_range', `-${2 ** 53} is outside -${MAX} to ${MAX}`],
    [varuint, '80', 'truncated', 'needs 8 bits, but the input has 0 left'],
  ])
})

describe('bigints', () => {
  testLayoutsAtEveryOffset([
    ['u64 2^53 + 1', u64, 2n ** 53n + 1n, '01 00 00 00 00 00 20 00'],
    ['u64 2^64 - 1', u64, 2n ** 64n - 1n, 'ff ff ff ff ff ff ff ff'],
    ['i64 -2^63', i64, -(2n ** 63n), '00 00 00 00 00 00 00 80'],
    ['bigUint(3)', bigUint(3), 5n, '05'],
    ['bigInt(70)', bigInt(70), -2n, 'fe ff ff ff ff ff ff ff 3f'],
    [
      'big-endian bigUint(72)',
      bigUint(72, { endian: 'big' }),
      0xf10203040506070809n,
      'f1 02 03 04 05 06 07 08 09',
    ],
    ['bigRanged', bigRanged(10n ** 30n, 10n ** 30n + 1000n), 10n ** 30n + 258n, '02 01'],
    ['bigRanged, with one value', bigRanged(-1n, -1n), -1n, ''],
  ])
  testEncodeFailures([
    [u64, 1, 'wrong_type', 'expected a bigint, got 1'],
    [u64, -1n, 'out_of_range', '-1 is outside 0 to 18446744073709551615 (64 bits)'],
    [bigInt(8), 128n, 'out_of_range', '128 is outside -128 to 127 (8 bits)'],
  ])
  testDecodeFailures([
    [bigRanged(1n, 5n), '07', 'out_of_range', '8 is outside 1 to 5 (3 bits)'],
    [u64, '00 00 00 00 00', 'truncated', 'needs 64 bits, but the input has 40 left'],
  ])
  testDefinitionErrors([
    [() => bigUint(0), 'bigUint: the width must be an integer of at least 1, got 0'],
    [() => bigInt(65, { endian: 'big' }), 'bigInt: a byte order needs whole bytes, not 65 bits'],
    [() => bigRanged(2n, 1n), 'bigRanged: min (2) is above max (1)'],
    [() => bigRanged(0 as never, 1n), 'bigRanged: min and max must be bigints'],
  ])
})
