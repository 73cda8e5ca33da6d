import {
  array,
  bigUint,
  bits,
  bool,
  bytes,
  half,
  i8,
  literal,
  mapOf,
  nullable,
  optional,
  ranged,
  recordOf,
  setOf,
  string,
  tuple,
  u16,
  u8,
  vec2,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from '../codecs/rows.js'
import { fromHex, issueOf } from '../support/bytes.js'

describe('array', () => {
  testLayoutsAtEveryOffset([
    ['counted', array(u16), [1, 2], '02 01 00 02 00'],
    ['empty', array(u16), [], '00'],
    ['a count of two bytes', array(bool), Array(128).fill(true), `80 01 ${'ff'.repeat(16)}`],
    ['a count of three bits', array(bits(2), { length: bits(3) }), [1, 3], '6a'],
    ['a count that starts at one', array(u8, { length: ranged(1, 256) }), [9], '00 09'],
    ['a fixed length', array(bits(4), { length: 3 }), [1, 2, 3], '21 03'],
    ['the rest', array(bits(12), { length: 'rest' }), [1, 2, 3], '01 20 00 03 00'],
    ['nested', array(array(u8)), [[1], []], '02 01 01 00'],
    ['items of varying size', array(optional(bits(2))), [undefined, 3, undefined, 0], '04 2e'],
  ])
  testEncodeFailures([
    [array(u8), 'ab', 'wrong_type', 'expected an array, got "ab"'],
    [
      array(u8),
      Array(1),
      'wrong_type',
      '[0]: expected an integer, got undefined',
      { path: [0], bitOffset: 8 },
    ],
    [array(u8, { length: 2 }), [1], 'wrong_length', 'expected 2 items, got 1'],
    [array(u8, { maxLength: 1 }), [1, 2], 'limit_exceeded', 'the length 2 is more than 1 (maxLength)'],
    [array(u8, { length: bits(1) }), [1, 2], 'out_of_range', 'the length 2 does not fit in 1 bit (0 to 1)'],
  ])
  testDecodeFailures([
    [array(u8, { length: i8 }), 'ff', 'out_of_range', '-1 is not a length'],
    [array(u8, { maxLength: 1 }), '02 01 02', 'limit_exceeded', 'the length 2 is more than 1 (maxLength)'],
    [
      array(u8, { length: 'rest', maxLength: 1 }),
      '01 02',
      'limit_exceeded',
      'the length 2 is more than 1 (maxLength)',
    ],
    [
      array(u16, { length: 'rest' }),
      '01 00 02',
      'truncated',
      '[1]: needs 16 bits, but the input has 8 left',
      { path: [1], bitOffset: 16 },
    ],
  ])
  testDefinitionErrors([
    [() => array(u8, 3 as never), 'array: expected an object of options, got 3'],
    [() => array(u8, { length: half }), 'array: length must be a codec of integers'],
    [() => array(undefined as never), 'array: the item must be a codec, got undefined'],
    [
      () => array(bytes({ length: 'rest' })),
      'array: an item cannot take the rest of the input: wrap it in lengthPrefixed',
    ],
    [
      () => array(bool, { length: 'rest' }),
      "array: with 'rest', an item of less than 8 bits could not be told from the padding of the last byte",
    ],
  ])
})

describe('mapOf, setOf and recordOf', () => {
  testLayoutsAtEveryOffset([
    [
      'a map, in insertion order',
      mapOf(u8, string()),
      new Map([
        [2, 'b'],
        [1, ''],
      ]),
      '02 02 01 62 01 00',
    ],
    ['a map with a u16 size', mapOf(u8, u8, { length: u16 }), new Map([[1, 2]]), '01 00 01 02'],
    ['a set', setOf(u8), new Set([3, 1]), '02 03 01'],
    ['a record', recordOf(u8), { b: 1, '"\n': 2 }, '02 01 62 01 02 22 0a 02'],
    ['a record with its own keys', recordOf(u8, { key: string({ length: 1 }) }), { a: 1 }, '01 61 01'],
  ])

  test('__proto__ is a key like any other', () => {
    const Points = recordOf(vec2(u8))
    const wire = fromHex('01 09 5f 5f 70 72 6f 74 6f 5f 5f 01 02')
    const record = Points.decodeOrThrow(wire)
    expect(Object.entries(record)).toEqual([['__proto__', { x: 1, y: 2 }]])
    expect(Object.getPrototypeOf(record)).toBe(Object.prototype)
    expect(Points.encode(record)).toEqual(wire)
  })

  test('a repeated key is refused, or kept byte for byte as a list of pairs', () => {
    const wire = fromHex('02 07 01 07 02')
    expect(issueOf(mapOf(u8, u8).decode(wire)).code).toBe('duplicate_key')
    const Pairs = array(tuple([u8, u8]))
    expect(Pairs.encode(Pairs.decodeOrThrow(wire))).toEqual(wire)
  })

  test('objects that would arrive alike are one key', () => {
    const twins = new Set([
      { x: 1, y: 2 },
      { x: 1, y: 2 },
    ])
    expect(issueOf(setOf(vec2(u8)).tryEncode(twins))).toMatchObject({ code: 'duplicate_key', path: [1] })
  })

  test('no string is taken for the key null', () => {
    const Names = setOf(nullable(string()))
    const names = new Set([null, '1\0', '\0b1\0', '\0t\0b1\0'])
    expect(Names.decodeOrThrow(Names.encode(names))).toEqual(names)
  })

  describe('bigints that the engine would take quadratic time over', () => {
    const Id = bigUint(128)
    const keys = (shift: bigint) => Array.from({ length: 5000 }, (_, i) => BigInt(i + 1) << shift)
    const crowded = keys(64n)
    const wire = array(Id).encode(crowded)

    test('make a Set that hashes them itself', () => {
      const ids = setOf(Id).decodeOrThrow(wire)
      expect(Object.getPrototypeOf(ids) === Set.prototype).toBe(false)
      expect([ids instanceof Set, ids.size, [...ids]]).toEqual([true, 5000, crowded])
      expect(setOf(Id).encode(ids)).toEqual(wire)
      expect([ids.has(1n << 64n), ids.has(1n), ids.delete(1n << 64n), ids.add(7n).size]).toEqual([
        true,
        false,
        true,
        5000,
      ])
      const seen: bigint[] = []
      ids.forEach((id) => seen.push(id))
      expect(seen).toEqual([...crowded.slice(1), 7n])
    })

    test('make such a Map', () => {
      const Owners = mapOf(Id, literal(0))
      const owners = Owners.decodeOrThrow(wire)
      expect([owners instanceof Map, [...owners.keys()], [...owners][0]]).toEqual([
        true,
        crowded,
        [1n << 64n, 0],
      ])
      expect(Owners.encode(owners)).toEqual(wire)
      expect([owners.get(2n << 64n), owners.get(2n), owners.set(2n, 0).get(2n)]).toEqual([0, undefined, 0])
    })

    test('are still refused when one repeats', () => {
      const repeated = array(Id).encode([...crowded, crowded[7]!])
      expect(issueOf(setOf(Id).decode(repeated))).toMatchObject({ code: 'duplicate_key', path: [5000] })
    })

    test('leave as many other bigints in an ordinary Set', () => {
      const ids = setOf(Id).decodeOrThrow(array(Id).encode(keys(56n)))
      expect(Object.getPrototypeOf(ids)).toBe(Set.prototype)
    })
  })

  testEncodeFailures([
    [mapOf(u8, u8), {}, 'wrong_type', 'expected a Map, got an object'],
    [recordOf(u8), new Map(), 'wrong_type', 'expected a plain object, got a Map'],
    [setOf(u8), [1], 'wrong_type', 'expected a Set, got an array'],
    [recordOf(u8), [1], 'wrong_type', 'expected a plain object, got an array'],
    [
      recordOf(u8),
      { hp: 256 },
      'out_of_range',
      'hp: 256 does not fit in 8 bits (0 to 255)',
      { path: ['hp'], bitOffset: 32 },
    ],
    [
      mapOf(u8, u8),
      new Map([[256, 1]]),
      'out_of_range',
      '[0].key: 256 does not fit in 8 bits (0 to 255)',
      { path: [0, 'key'], bitOffset: 8 },
    ],
    [setOf(half), new Set([2048, 2049]), 'duplicate_key', '[1]: the key is repeated (2049)', { path: [1] }],
    [
      setOf(u8, { maxLength: 1 }),
      new Set([1, 2]),
      'limit_exceeded',
      'the length 2 is more than 1 (maxLength)',
    ],
  ])
  testDecodeFailures([
    [setOf(half), '02 00 00 00 80', 'duplicate_key', '[1]: the key is repeated (0)', { path: [1] }],
    [
      mapOf(string(), ranged(0, 9)),
      '01 01 61 0f',
      'out_of_range',
      '[0].value: 15 is outside 0 to 9',
      { path: [0, 'value'], bitOffset: 24 },
    ],
    [setOf(u8), '02 07 07', 'duplicate_key', '[1]: the key is repeated (7)', { path: [1] }],
    [recordOf(u8), '02 01 61 01 01 61 02', 'duplicate_key', '[1]: the key is repeated ("a")', { path: [1] }],
  ])
})
