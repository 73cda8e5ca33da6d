import {
  array,
  bigEndian,
  bits,
  bitSet,
  bool,
  bytes,
  extend,
  f32,
  flags,
  half,
  i8,
  literal,
  nullable,
  optional,
  quat,
  sparse,
  string,
  struct,
  tuple,
  u16,
  u8,
  vec2,
  vec3,
  vec4,
} from 'bitloom'
import { describeLayout, fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from '../codecs/rows.js'
import { fromHex, toHex } from '../support/bytes.js'

describe('struct and tuple', () => {
  const Hit = struct({ target: u16, damage: bits(7), critical: bool })
  const Team = struct({ players: array(struct({ id: u8, health: u8 })) })
  const awkward = ['"', "'", '`${x}`', '\\', 'a\nb', '\u2028', '*/', '', 'constructor', '-1', '01']

  testLayoutsAtEveryOffset([
    ['fields in source order', Hit, { target: 258, damage: 3, critical: true }, '02 01 83'],
    ['no fields', struct({}), {}, ''],
    [
      'nested',
      struct({ a: bits(4), b: struct({ c: bits(4), d: u8 }) }),
      { a: 1, b: { c: 2, d: 3 } },
      '21 03',
    ],
    ['a tuple', tuple([u8, bool, string()]), [1, true, ''], '01 01 00'],
    [
      'an extension',
      Hit.pipe(extend({ by: u8 })),
      { target: 258, damage: 3, critical: true, by: 9 },
      '02 01 83 09',
    ],
    [
      'names that are not identifiers',
      struct(Object.fromEntries(awkward.map((name) => [name, u8]))),
      Object.fromEntries(awkward.map((name, index) => [name, index])),
      '00 01 02 03 04 05 06 07 08 09 0a',
    ],
    ['vec2', vec2(i8), { x: 1, y: -1 }, '01 ff'],
    ['vec3', vec3(half), { x: 1, y: 2, z: -2 }, '00 3c 00 40 00 c0'],
    ['vec4', vec4(bits(2)), { x: 0, y: 1, z: 2, w: 3 }, 'e4'],
    ['quat, which is not normalized', quat(i8), { x: 1, y: 2, z: 3, w: 4 }, '01 02 03 04'],
    [
      'flags, the first in the lowest bit',
      flags(['jump', 'fire', 'use']),
      { jump: true, fire: true, use: false },
      '03',
    ],
    [
      'a bit set',
      bitSet(70),
      Array.from({ length: 70 }, (_, bit) => bit % 33 === 0),
      '01 00 00 00 02 00 00 00 04',
    ],
  ])

  test('other properties are ignored, and getters are read', () => {
    class Blow {
      critical = true
      damage = 3
      sound = 'thud'
      get target() {
        return 258
      }
    }
    expect(toHex(Hit.encode(new Blow()))).toBe('02 01 83')
  })

  test('a struct too long to inline keeps its layout', () => {
    const names = Array.from({ length: 400 }, (_, index) => `cell${index}`)
    const Wide = struct(Object.fromEntries(names.map((name) => [name, vec2(bits(4))])))
    const value = Object.fromEntries(names.map((name, index) => [name, { x: index % 16, y: 1 }]))
    const expected = Uint8Array.from(names, (_, index) => 16 + (index % 16))
    expect(Wide.encode(value)).toEqual(expected)
    expect(Wide.decodeOrThrow(expected)).toEqual(value)
  })

  const players = [0, 0, 0, 300].map((health) => ({ id: 0, health }))
  testEncodeFailures([
    [
      Team,
      { players },
      'out_of_range',
      'players[3].health: 300 does not fit in 8 bits (0 to 255)',
      { path: ['players', 3, 'health'], bitOffset: 64 },
    ],
    [Hit, null, 'wrong_type', 'expected an object, got null'],
    [
      struct({ 'a\nb': u8 }),
      {},
      'wrong_type',
      '["a\\nb"]: expected an integer, got undefined',
      { path: ['a\nb'] },
    ],
    [tuple([u8, u8]), [1], 'wrong_length', 'expected 2 items, got 1'],
    [
      tuple([u8, u8]),
      [1, 256],
      'out_of_range',
      '[1]: 256 does not fit in 8 bits (0 to 255)',
      { path: [1], bitOffset: 8 },
    ],
    [tuple([u8]), { 0: 1, length: 1 }, 'wrong_type', 'expected an array, got an object'],
    [
      vec3(u8),
      { x: 1, y: 2 },
      'wrong_type',
      'z: expected an integer, got undefined',
      { path: ['z'], bitOffset: 16 },
    ],
    [bitSet(2), [true], 'wrong_length', 'expected 2 items, got 1'],
  ])
  testDecodeFailures([
    [
      Team,
      '02 01 02 03',
      'truncated',
      'players[1].health: needs 8 bits, but the input has 0 left',
      { path: ['players', 1, 'health'], bitOffset: 32 },
    ],
  ])
  testDefinitionErrors([
    [() => struct({ b: u8, 1: u8 }), 'struct: "1" cannot be a name: JavaScript reorders integer keys'],
    [() => struct({ ['__proto__']: u8 }), 'struct: __proto__ cannot be a name'],
    [() => struct({ __proto__: u8 }), 'struct: __proto__ cannot be a name'],
    [
      () => struct({ name: string as never }),
      'struct: name must be a codec, got a function (is a call missing?)',
    ],
    [() => struct([u8] as never), 'struct: expected an object of names, got an array'],
    [
      () => struct({ body: bytes({ length: 'rest' }), end: u8 }),
      'struct: end cannot follow body, which takes the rest of the input',
    ],
    [
      () => struct({ toString: optional(u8) }),
      'struct: toString cannot be optional: every object inherits one',
    ],
    [() => tuple([u8, 5 as never]), 'tuple: item 1 must be a codec, got 5'],
    [() => Hit.pipe(extend({ damage: u8 })), 'extend: there is already a field named damage'],
    [
      () => bigEndian(Hit).pipe(extend({ by: u8 })),
      'extend: the base must be a struct: add fields before wrapping or converting it',
    ],
    [() => flags(['a', 'a']), 'flags: there is already a field named a'],
    [() => bitSet(-1), 'bitSet: the length must be an integer of at least 0, got -1'],
  ])
})

describe('optional and nullable', () => {
  const Aim = struct({ target: optional(u8), firing: bool })

  testLayoutsAtEveryOffset([
    ['a present field', Aim, { target: 255, firing: true }, 'ff 03'],
    ['an absent field leaves no key', Aim, { firing: true }, '02'],
    ['a falsy value is present', optional(u8), 0, '01 00'],
    ['undefined', optional(u8), undefined, '00'],
    ['null keeps its key', struct({ owner: nullable(u8) }), { owner: null }, '00'],
    ['null is present to optional', optional(nullable(u8)), null, '01'],
    ['a wrapped optional is still optional', struct({ port: bigEndian(optional(u16)) }), {}, '00'],
  ])

  test('keys come back in source order, whichever are absent', () => {
    const one = optional(literal(1))
    const Many = struct({ a: one, b: one, c: literal(1), d: one, e: one })
    const keysOf = (hex: string) => Object.keys(Many.decodeOrThrow(fromHex(hex))).join('')
    expect(['00', '05', '0a', '0f'].map(keysOf)).toEqual(['c', 'acd', 'bce', 'abcde'])
  })

  testEncodeFailures([
    [optional(u8), null, 'wrong_type', 'expected an integer, got null'],
    [nullable(u8), undefined, 'wrong_type', 'expected an integer, got undefined'],
  ])
})

describe('sparse', () => {
  const Offset = sparse({ x: f32, y: f32 }, { defaults: { x: 0, y: 0 }, maskBits: 8 })
  const Unit = sparse({ id: bits(2), hp: bits(4), tags: array(u8) }, { defaults: { tags: [7], hp: 15 } })

  testLayoutsAtEveryOffset([
    ['all at their defaults', Offset, { x: 0, y: 0 }, '00'],
    ['only x', Offset, { x: 0.5, y: 0 }, '01 00 00 00 3f'],
    ['only y', Offset, { x: 0, y: 0.5 }, '02 00 00 00 3f'],
    ['both', Offset, { x: 0.5, y: 2 }, '03 00 00 00 3f 00 00 00 40'],
    ['-0 keeps its sign', Offset, { x: -0, y: 0 }, '01 00 00 00 80'],
    ['a NaN default', sparse({ x: f32 }, { defaults: { x: NaN } }), { x: NaN }, '00'],
    ['the mask follows the fields, not the defaults', Unit, { id: 2, hp: 3, tags: [7] }, '39'],
    [
      'a mask wider than a word',
      sparse({ x: u8 }, { defaults: { x: 0 }, maskBits: 40 }),
      { x: 9 },
      '01 00 00 00 00 09',
    ],
    [
      'an absent field whose default is present',
      sparse({ x: optional(u8) }, { defaults: { x: 1 } }),
      {},
      '01',
    ],
  ])

  describe('that is not strict', () => {
    const withMask = (maskBits: number, strict?: boolean) =>
      sparse({ x: u8, y: u8 }, { defaults: { x: 0, y: 0 }, maskBits, strict })
    const Lenient = withMask(8, false)

    testLayoutsAtEveryOffset([
      ['writes the spare bits as zeros', Lenient, { x: 0, y: 9 }, '02 09'],
      ['has a mask wider than a word', withMask(40, false), { x: 9, y: 0 }, '01 00 00 00 00 09'],
    ])

    test('passes over every spare bit', () => {
      for (let spare = 0; spare < 64; spare++)
        expect(Lenient.decodeOrThrow(Uint8Array.of((spare << 2) | 2, 9))).toStrictEqual({ x: 0, y: 9 })
      const NoDefaults = sparse({ x: u8 }, { defaults: {}, maskBits: 8, strict: false })
      expect(NoDefaults.decodeOrThrow(fromHex('ff 09'))).toStrictEqual({ x: 9 })
    })

    test('shows in the layout only where there are bits to pass over', () => {
      expect(describeLayout(Lenient)).toMatchObject({
        maskBits: 2,
        fields: [
          { key: 'spare mask bits', layout: { type: 'padding', bits: 6, strict: false } },
          { key: 'x' },
          { key: 'y' },
        ],
      })
      expect(fingerprint(Lenient)).not.toBe(fingerprint(withMask(8)))
      expect(fingerprint(withMask(8, true))).toBe(fingerprint(withMask(8)))
      expect(fingerprint(withMask(2, false))).toBe(fingerprint(withMask(2)))
    })

    test('is lawful', () => checkLaws(Lenient, { runs: 20 }))

    testDefinitionErrors([[() => withMask(8, 0 as never), 'sparse: strict must be a boolean, got 0']])
  })

  test('a value that rounds to the default is left out', () => {
    expect(toHex(Offset.encode({ x: 1e-60, y: 0 }))).toBe('00')
  })

  test('each decoded value has its own copy of a default', () => {
    Unit.decodeOrThrow(fromHex('00')).tags.push(8)
    expect(Unit.decodeOrThrow(fromHex('00')).tags).toEqual([7])
  })

  testEncodeFailures([
    [Offset, { x: 0 }, 'wrong_type', 'y: expected a number, got undefined', { path: ['y'], bitOffset: 8 }],
  ])
  testDecodeFailures([[Offset, '04', 'invalid_value', 'mask bit 2 is set, but has no field']])
  testDefinitionErrors([
    [() => sparse({ x: u8 }, { defaults: { y: 0 } as never }), 'sparse: y has a default but is no field'],
    [
      () => sparse({ x: u8 }, { defaults: { x: 256 } }),
      'sparse: the default of x does not fit: 256 does not fit in 8 bits (0 to 255)',
    ],
    [
      () => sparse({ x: u8 }, { defaults: { x: 0 }, maskBits: 0 }),
      'sparse: maskBits must be an integer of at least 1, got 0',
    ],
  ])
})
