import {
  align,
  bits,
  bool,
  enumeration,
  lengthPrefixed,
  literal,
  magic,
  padding,
  struct,
  u8,
  varuint,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayouts,
  testLayoutsAtEveryOffset,
} from './rows.js'

describe('bool, enumeration and literal', () => {
  const Stance = enumeration(['stand', 'crouch', 'prone'])
  const Coded = enumeration(['a', 'b', 'c'], { codes: { a: 9, b: 300, c: 0 }, tag: varuint })
  const Many = enumeration(Array.from({ length: 20 }, (_, index) => index * 10))

  testLayoutsAtEveryOffset([
    ['true', bool, true, '01'],
    ['false', bool, false, '00'],
    ['an index', Stance, 'prone', '02'],
    ['a given code and tag', Coded, 'b', 'ac 02'],
    ['a given code in the fewest bits', enumeration([1, 2], { codes: { 1: 256, 2: 0 } }), 1, '00 01'],
    ['one of many numbers', Many, 190, '13'],
    ['the only value', enumeration(['only']), 'only', ''],
    ['a string literal', literal('ping'), 'ping', ''],
    ['a bigint literal', literal(5n), 5n, ''],
    ['a null literal', literal(null), null, ''],
  ])
  testEncodeFailures([
    [bool, 1, 'wrong_type', 'expected false or true, got 1'],
    [Stance, 'fly', 'out_of_range', 'expected "stand", "crouch" or "prone", got "fly"'],
    [Stance, 0, 'wrong_type', 'expected "stand", "crouch" or "prone", got 0'],
    [Many, 5, 'out_of_range', 'expected 0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110 or 8 more, got 5'],
    [literal('ping'), 'pong', 'out_of_range', 'expected "ping", got "pong"'],
  ])
  testDecodeFailures([
    [Stance, '03', 'unknown_tag', 'expected 0, 1 or 2, read 3'],
    [Coded, '01', 'unknown_tag', 'expected 9, 300 or 0, read 1'],
    [bool, '', 'truncated', 'needs 1 bit, but the input has 0 left'],
  ])
  testDefinitionErrors([
    [() => enumeration([]), 'enumeration: give an array of at least one value'],
    [() => enumeration(['a', 'a']), 'enumeration: "a" is listed twice'],
    [() => enumeration([NaN]), 'enumeration: NaN cannot be a value'],
    [() => enumeration(['a', 'b'], { codes: { a: 1, b: 1 } }), 'enumeration: the code 1 is used twice'],
    [() => enumeration(['a', 'b'], { codes: { a: 1 } as never }), 'enumeration: "b" has no code'],
    [() => enumeration(['a'], { codes: { a: 1, b: 2 } as never }), 'enumeration: "b" has a code but no case'],
    [
      () => enumeration(['a', 'b', 'c'], { tag: bits(1) }),
      'enumeration: the code 2 does not fit: 2 does not fit in 1 bit (0 to 1)',
    ],
    [() => literal({} as never), 'literal: an object cannot be a literal'],
    [() => literal(NaN), 'literal: NaN cannot be a literal'],
  ])
})

describe('magic, padding and align', () => {
  const Aligned = struct({ kind: bits(3), gap: align(), size: u8 })

  testLayoutsAtEveryOffset([
    ['magic text', struct({ riff: magic('RIFF'), size: u8 }), { size: 1 }, '52 49 46 46 01'],
    ['magic numbers', magic([0x89, 0x50]), undefined, '89 50'],
    ['padding', struct({ a: bool, unused: padding(6), b: bool }), { a: true, b: true }, '81'],
    ['long padding', struct({ unused: padding(71), b: bool }), { b: true }, '00 00 00 00 00 00 00 00 80'],
  ])
  testLayouts([
    ['align to a byte', Aligned, { kind: 7, size: 9 }, '07 09'],
    ['align, when aligned already', struct({ a: u8, gap: align(), b: u8 }), { a: 1, b: 2 }, '01 02'],
    ['align to a word', struct({ a: u8, gap: align(32), b: u8 }), { a: 1, b: 2 }, '01 00 00 00 02'],
    [
      'align counts from the start of its block',
      struct({ lead: bits(4), block: lengthPrefixed(Aligned) }),
      { lead: 0, block: { kind: 7, size: 9 } },
      '20 70 90 00',
    ],
  ])

  test('lenient padding passes over whatever is there', () => {
    const Lenient = struct({ a: padding(3, { strict: false }), b: align(8, { strict: false }), size: u8 })
    expect(Lenient.decodeOrThrow(fromHex('ff 09'))).toStrictEqual({ size: 9 })
  })

  testDecodeFailures([
    [magic('PK'), '50 4c', 'invalid_value', 'expected the magic bytes 50 4b, read 50 4c'],
    [magic('PK'), '50', 'truncated', 'needs 16 bits, but the input has 8 left'],
    [padding(8), '03', 'invalid_value', 'the padding is not all zeros'],
    [padding(64), '00 00 00 00 00 00 00 80', 'invalid_value', 'the padding is not all zeros'],
    [Aligned, '0f 09', 'invalid_value', 'gap: the padding is not all zeros', { path: ['gap'], bitOffset: 3 }],
  ])
  testDefinitionErrors([
    [() => magic(''), 'magic: give at least one byte, as numbers from 0 to 255 or as Latin-1 text'],
    [() => magic([256]), 'magic: give at least one byte, as numbers from 0 to 255 or as Latin-1 text'],
    [() => padding(-1), 'padding: bits must be an integer of at least 0, got -1'],
    [() => align(0), 'align: bits must be an integer of at least 1, got 0'],
  ])
})
