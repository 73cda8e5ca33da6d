import * as b from 'bitloom'
import {
  asNumber,
  bool,
  enumeration,
  optional,
  struct,
  u16,
  u32,
  u64,
  u8,
  varint64,
  varuint64,
  withTag,
} from 'bitloom'
import { describe } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayouts,
  testLayoutsAtEveryOffset,
} from './rows.js'

const second = (codec: b.AnyCodec) => struct({ id: u8, it: codec })
const place = { path: ['it'], bitOffset: 8 }

describe('open enumerations', () => {
  const Pet = enumeration(['dog', 'cat'], { tag: u8, open: true })
  const Coded = enumeration(['dog', 7], { tag: b.varint, codes: { dog: -1, 7: 7 }, open: true })
  testLayoutsAtEveryOffset([
    ['a name', Pet, 'cat', '01'],
    ['a number', Pet, 200, 'c8'],
    ['a name with a code', Coded, 'dog', '01'],
    ['a listed number', Coded, 7, '0e'],
    ['an index that is no code', Coded, 0, '00'],
  ])
  testEncodeFailures([
    [second(Pet), { id: 0, it: 1 }, 'invalid_value', 'it: 1 would be read as "cat"', place],
    [Pet, 256, 'out_of_range', '256 does not fit in 8 bits (0 to 255)'],
    [Pet, 'cow', 'out_of_range', 'expected "dog" or "cat", got "cow"'],
    [Pet, 2.5, 'wrong_type', 'expected "dog" or "cat", got 2.5'],
  ])
  testDefinitionErrors([
    [
      () => enumeration([5], { tag: u8, open: true }),
      'enumeration: with open, a number must be its own code',
    ],
    [
      () => enumeration(['a'], { open: true }),
      'enumeration: with open, the tag must be a codec, got undefined',
    ],
    [
      () => enumeration(['a'], { tag: b.f32, open: true }),
      'enumeration: with open, the tag must be a codec of integers',
    ],
  ])
})

describe('booleans and optionals with a tag', () => {
  const untyped = optional as (...args: unknown[]) => b.AnyCodec
  testLayoutsAtEveryOffset([
    ['true', withTag(bool, u32), true, '01000000'],
    ['false', withTag(bool, u8), false, '00'],
    ['big-endian', b.bigEndian(withTag(bool, u16)), true, '0001'],
    ['in 64 bits', withTag(bool, u64), true, '0100000000000000'],
    ['present', withTag(optional(u16), u8), 5, '01 0500'],
    ['absent, with no key', second(withTag(optional(u16), u8)), { id: 3 }, '03 00'],
    ['null', withTag(b.nullable(u8), u16), null, '0000'],
  ])
  testDecodeFailures([
    [second(withTag(bool, u8)), '00 02', 'unknown_tag', 'it: expected 0 or 1, read 2', place],
    [
      second(withTag(optional(u8), u8)),
      '00 02 00',
      'unknown_tag',
      'it: expected the tag 0 or 1, read 2',
      place,
    ],
  ])
  testDefinitionErrors([
    [() => withTag(u8, u8), 'withTag: give bool, an optional or a nullable'],
    [() => withTag(bool, b.ranged(1, 2)), 'withTag: the code 0 does not fit: 0 is outside 1 to 2'],
    [() => untyped(u8, { tag: u8 }), 'optional: takes no options, got tag'],
  ])
})

describe('varints of 64 bits', () => {
  testLayoutsAtEveryOffset([
    ['zero', varuint64, 0n, '00'],
    ['two bytes', varuint64, 300n, 'ac 02'],
    ['the largest', varuint64, 2n ** 64n - 1n, 'ffffffffffffffffff 01'],
    ['negative', varint64, -65n, '81 01'],
    ['the least', varint64, -(2n ** 63n), 'ffffffffffffffffff 01'],
    ['the largest signed', varint64, 2n ** 63n - 1n, 'feffffffffffffffff 01'],
  ])
  testEncodeFailures([
    [varuint64, -1n, 'out_of_range', '-1 is outside 0 to 18446744073709551615 (64 bits)'],
    [varint64, 1, 'wrong_type', 'expected a bigint, got 1'],
  ])
  testDecodeFailures([
    [second(varuint64), '00 80 00', 'invalid_value', 'it: the varint is longer than its value needs', place],
    [
      second(varuint64),
      '00 ffffffffffffffffff 02',
      'out_of_range',
      'it: the varint is beyond 64 bits',
      place,
    ],
  ])
})

describe('64-bit lengths', () => {
  const one = '0100000000000000'
  const length = u64 as never
  testLayoutsAtEveryOffset([
    ['string', b.string({ length: u64 }), 'a', `${one} 61`],
    ['bytes', b.bytes({ length: varint64 }), Uint8Array.of(9), '02 09'],
    [
      'typedArray',
      b.typedArray('u8', { length: b.bigEndian(b.i64) }),
      Uint8Array.of(9),
      '0000000000000001 09',
    ],
    [
      'refined',
      b.bytes({ length: u64.pipe(b.refine((n) => n > 0n, 'empty')) }),
      Uint8Array.of(9),
      `${one} 09`,
    ],
    ['array', b.array(u8, { length }), [9], `${one} 09`],
    ['asNumber', b.array(u8, { length: asNumber(u64) }), [9], `${one} 09`],
    ['mapOf', b.mapOf(u8, u8, { length: u64 }), new Map([[8, 9]]), `${one} 08 09`],
    ['lengthPrefixed', b.lengthPrefixed(u8, { length }), 9, `${one} 09`],
    [
      'withLengths',
      b.withLengths({ n: u64 }, ({ n }) => struct({ n: n.slot, s: b.string({ length: n }) })),
      { s: 'a' },
      `${one} 61`,
    ],
  ])
  testLayouts([
    [
      'pointer',
      b.addressSpace(b.pointer(u8, { offset: length, size: length })),
      9,
      `1000000000000000 ${one} 09`,
    ],
  ])
  testDecodeFailures([
    [
      second(b.bytes({ length: u64 })),
      '00 0100000000002000',
      'out_of_range',
      'it: 9007199254740993 is beyond the safe integers',
      place,
    ],
    [b.bytes({ length: b.i64 }), 'ffffffffffffffff', 'out_of_range', '-1 is not a length'],
    [
      b.bytes({ length: u64 }),
      '0000000000010000',
      'truncated',
      'needs 8796093022208 bits, but the input has 0 left',
    ],
    [
      b.bytes({ length: u64, maxLength: 0 }),
      one,
      'limit_exceeded',
      'the length 1 is more than 0 (maxLength)',
    ],
  ])
  testEncodeFailures([
    [
      b.bytes({ length: b.bigUint(1) }),
      new Uint8Array(2),
      'out_of_range',
      'the length 2 is outside 0 to 1 (1 bit)',
    ],
    [asNumber(u64), 2 ** 53, 'out_of_range', '9007199254740992 is beyond the safe integers'],
    [asNumber(u64), 1n, 'wrong_type', 'expected an integer, got 1n'],
  ])
})
