import {
  array,
  bigEndian,
  bits,
  bool,
  bytes,
  f32,
  fixedSize,
  lengthPrefixed,
  littleEndian,
  ranged,
  string,
  struct,
  tuple,
  u16,
  u32,
  u64,
  u8,
  uint,
  varuint,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from '../codecs/rows.js'
import { fromHex } from '../support/bytes.js'

const rest = bytes({ length: 'rest' })

describe('lengthPrefixed', () => {
  testLayoutsAtEveryOffset([
    ['a length in bytes', lengthPrefixed(u16), 258, '02 02 01'],
    ['content padded to whole bytes', tuple([lengthPrefixed(bits(3)), u8]), [5, 9], '01 05 09'],
    ['a length in bits', tuple([lengthPrefixed(bits(3), { unit: 'bits' }), bool]), [5, true], '03 0d'],
    ['a u32 length', lengthPrefixed(u8, { length: u32 }), 9, '01 00 00 00 09'],
    ['the rest ends with the block', tuple([lengthPrefixed(rest), u8]), [fromHex('de ad'), 9], '02 de ad 09'],
    [
      'a length that outgrows its first byte',
      lengthPrefixed(rest),
      fromHex('a5'.repeat(128)),
      `80 01 ${'a5'.repeat(128)}`,
    ],
    [
      'a block in a block',
      lengthPrefixed(lengthPrefixed(rest)),
      fromHex('a5'.repeat(127)),
      `80 01 7f ${'a5'.repeat(127)}`,
    ],
  ])

  test('an old reader can pass over appended fields', () => {
    const Old = tuple([lengthPrefixed(struct({ hp: u8 }), { trailing: 'skip' }), u8])
    expect(Old.decodeOrThrow(fromHex('03 07 aa bb 09'))).toEqual([{ hp: 7 }, 9])
  })

  testEncodeFailures([
    [
      lengthPrefixed(rest, { length: u8 }),
      new Uint8Array(256),
      'out_of_range',
      'the length 256 does not fit in 8 bits (0 to 255)',
    ],
    [
      lengthPrefixed(struct({ hp: u8 })),
      { hp: -1 },
      'out_of_range',
      'hp: -1 does not fit in 8 bits (0 to 255)',
      { path: ['hp'], bitOffset: 8 },
    ],
  ])
  testDecodeFailures([
    [lengthPrefixed(u8), '02 01 01', 'trailing_data', '1 byte left over in the block', { bitOffset: 16 }],
    [
      tuple([lengthPrefixed(u16), u8]),
      '01 01 01',
      'truncated',
      '[0]: needs 16 bits, but the input has 8 left',
      { path: [0] },
    ],
    [lengthPrefixed(rest), 'ff ff ff ff 0f', 'truncated', 'needs 34359738360 bits, but the input has 0 left'],
  ])
  testDefinitionErrors([
    [
      () => lengthPrefixed(u8, { unit: 'words' as never }),
      `lengthPrefixed: unit is "bytes" or "bits", not "words"`,
    ],
    [
      () => lengthPrefixed(u8, { trailing: 'keep' as never }),
      `lengthPrefixed: trailing is "fail" or "skip", not "keep"`,
    ],
  ])
})

describe('fixedSize', () => {
  const name = string({ length: 'terminated' })

  testLayoutsAtEveryOffset([
    ['filled with zeros', tuple([fixedSize(name, 4), u8]), ['a', 9], '61 00 00 00 09'],
    ['full', fixedSize(name, 4), 'abc', '61 62 63 00'],
    [
      'reserved bytes, kept byte for byte',
      fixedSize(tuple([name, rest]), 4),
      ['a', fromHex('cd cd')],
      '61 00 cd cd',
    ],
  ])

  test('the filling can be skipped', () => {
    expect(fixedSize(name, 4, { trailing: 'skip' }).decodeOrThrow(fromHex('61 00 cd cd'))).toBe('a')
  })

  testEncodeFailures([
    [fixedSize(name, 4), 'abcd', 'wrong_length', 'the content takes 5 bytes in a block of 4'],
    [fixedSize(rest, 4), fromHex('01'), 'wrong_length', 'the content takes 1 byte in a block of 4'],
  ])
  testDecodeFailures([
    [fixedSize(name, 4), '61 00 00 01', 'invalid_value', 'the padding is not all zeros', { bitOffset: 16 }],
  ])
  testDefinitionErrors([
    [() => fixedSize(u32, 2), 'fixedSize: the content never fits in 2 bytes'],
    [() => fixedSize(name, -1), 'fixedSize: the size must be an integer of at least 0, got -1'],
  ])
})

describe('bigEndian and littleEndian', () => {
  testLayoutsAtEveryOffset([
    [
      'at any depth',
      bigEndian(struct({ a: u16, b: tuple([f32, u64]) })),
      { a: 1, b: [2, 3n] },
      '00 01 40 00 00 00 00 00 00 00 00 00 00 03',
    ],
    [
      'counts',
      bigEndian(tuple([array(u16, { length: u16 }), string({ length: u16 })])),
      [[2], 'a'],
      '00 01 00 02 00 01 61',
    ],
    ["a block's length", bigEndian(lengthPrefixed(u8, { length: u16 })), 9, '00 01 09'],
    ['only inside', tuple([bigEndian(tuple([u16])), u16]), [[1], 1], '00 01 01 00'],
    [
      'not what states its own order',
      bigEndian(tuple([uint(16, { endian: 'little' }), littleEndian(tuple([u16])), u16])),
      [1, [1], 1],
      '01 00 01 00 00 01',
    ],
    [
      'not bit fields or varints',
      bigEndian(tuple([bits(16), ranged(0, 65535), varuint])),
      [1, 1, 128],
      '01 00 01 00 80 01',
    ],
    ['not UTF-16', bigEndian(string({ encoding: 'utf16le' })), 'A', '01 41 00'],
  ])
})
