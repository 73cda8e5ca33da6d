import {
  bits,
  bytes,
  classUnion,
  extend,
  i8,
  instance,
  interfaceUnion,
  lengthPrefixed,
  optional,
  string,
  struct,
  tagged,
  u16,
  u8,
} from 'bitloom'
import { describeLayout } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from '../codecs/rows.js'
import { fromHex, toHex } from '../support/bytes.js'

describe('tagged', () => {
  const cases = { move: struct({ x: i8 }), chat: struct({ text: string() }), quit: struct({}) }
  const Event = tagged('type', cases)
  const Coded = tagged('type', cases, { tag: u16, codes: { move: 7, chat: 1, quit: 258 } })
  const Chunk = tagged(
    'type',
    {
      size: lengthPrefixed(struct({ width: u8 })),
      other: lengthPrefixed(struct({ data: bytes({ length: 'rest' }) })),
    },
    { tag: string({ length: 2 }), codes: { size: 'SZ' }, fallback: 'other' },
  )

  testLayoutsAtEveryOffset([
    ['the index in the fewest bits', Event, { type: 'move', x: -1 }, 'fc 03'],
    ['another case', Event, { type: 'chat', text: 'a' }, '05 84 01'],
    ['an empty case', Event, { type: 'quit' }, '02'],
    ['one case needs no tag', tagged('type', { move: cases.move }), { type: 'move', x: 1 }, '01'],
    ['a given tag and code', Coded, { type: 'quit' }, '02 01'],
    ['a string tag and a sized case', Chunk, { type: 'size', width: 9 }, '53 5a 01 09'],
    [
      'names as the codes of a string tag',
      tagged('type', cases, { tag: string({ length: 4 }) }),
      { type: 'quit' },
      '71 75 69 74',
    ],
    [
      'an unknown chunk, kept byte for byte',
      Chunk,
      { type: 'other', code: 'XY', data: fromHex('de ad') },
      '58 59 02 de ad',
    ],
    [
      'a union in a union',
      tagged('layer', { ping: struct({}), game: Event }),
      { layer: 'game', type: 'quit' },
      '05',
    ],
    [
      'names that are not identifiers',
      tagged('"\n', { '\\': struct({}), "'\u2028": struct({}) }),
      { '"\n': "'\u2028" },
      '01',
    ],
  ])
  testEncodeFailures([
    [
      Event,
      { type: 'fly' },
      'unknown_tag',
      'type: expected "move", "chat" or "quit", got "fly"',
      { path: ['type'] },
    ],
    [
      Event,
      { type: '__proto__' },
      'unknown_tag',
      'type: expected "move", "chat" or "quit", got "__proto__"',
      { path: ['type'] },
    ],
    [Event, null, 'wrong_type', 'expected an object, got null'],
    [
      Event,
      { type: 'move', x: 200 },
      'out_of_range',
      'x: 200 does not fit in 8 bits (-128 to 127)',
      { path: ['x'], bitOffset: 2 },
    ],
    [
      Chunk,
      { type: 'other', code: 'SZ', data: fromHex('') },
      'invalid_value',
      'code: the code "SZ" belongs to a known case',
      { path: ['code'] },
    ],
  ])
  testDecodeFailures([
    [Event, '03', 'unknown_tag', 'expected the tag 0, 1 or 2, read 3'],
    [Coded, '00 00', 'unknown_tag', 'expected the tag 7, 1 or 258, read 0'],
  ])
  testDefinitionErrors([
    [() => tagged('type', {}), 'tagged: give at least one case'],
    [
      () => tagged('type', cases, { codes: { move: 1, chat: 1, quit: 2 } }),
      'tagged: the code 1 is used twice',
    ],
    [
      () => tagged('type', cases, { tag: bits(1) }),
      'tagged: the code 2 does not fit: 2 does not fit in 1 bit (0 to 1)',
    ],
    [() => tagged('x', cases), 'tagged: there is already a field named x'],
    [() => tagged('type', { count: u8 as never }), 'tagged: the case "count" must be a struct'],
    [() => tagged('type', { date: instance(Date, struct({})) }), 'tagged: the case "date" must be a struct'],
    [() => tagged('__proto__', cases), 'tagged: __proto__ cannot be a name'],
    [() => tagged('type', { ['__proto__']: cases.quit }), 'tagged: __proto__ cannot be a name'],
    [
      () => tagged('type', cases, { fallback: 'quit' }),
      'tagged: a fallback needs a tag, whose width stays the same as cases are added',
    ],
    [
      () => tagged('type', cases, { tag: u8, fallback: 'fly' as never }),
      'tagged: the fallback "fly" is not a case',
    ],
  ])
})

describe('class instances', () => {
  class Item {
    weight = 1
  }
  class Sword extends Item {
    damage = 10
  }
  class Shield extends Item {
    owner?: number = 5
  }
  class Sabre extends Sword {}
  const make = <T extends object>(type: new () => T, fields: Partial<T>) => Object.assign(new type(), fields)

  const ItemFields = struct({ weight: u8 })
  const sword = instance(Sword, ItemFields.pipe(extend({ damage: u8 })))
  const shield = instance(Shield, ItemFields.pipe(extend({ owner: optional(u8) })))
  const Whole = classUnion({ sword, shield }, { codes: { sword: 1, shield: 2 } })
  const Shared = interfaceUnion(
    ItemFields,
    { sword: Sword, item: Item },
    { codes: { sword: 1, item: 0 }, fallback: 'item' },
  )

  class Point {
    constructor(readonly x: number) {}
  }

  testLayoutsAtEveryOffset([
    ['an instance', sword, make(Sword, { weight: 3, damage: 4 }), '03 04'],
    [
      'an instance built by create',
      instance(Point, struct({ x: u8 }), ({ x }) => new Point(x)),
      new Point(7),
      '07',
    ],
    ['the whole class after its tag', Whole, make(Sword, { weight: 3, damage: 4 }), '01 03 04'],
    [
      "an absent field does not take the class's default",
      Whole,
      Object.assign(new Shield(), { owner: undefined }),
      '02 01 00',
    ],
    ['a narrow tag', classUnion({ sword }, { codes: { sword: 3 }, tag: bits(4) }), new Sword(), '13 a0 00'],
    ['only the shared properties', Shared, make(Sword, { weight: 3 }), '01 03'],
  ])

  test("what does not travel has the class's default", () => {
    const sent = Shared.encode(make(Sword, { weight: 3, damage: 99 }))
    expect(Shared.decodeOrThrow(sent)).toStrictEqual(make(Sword, { weight: 3, damage: 10 }))
  })

  test('the fallback stands in for unlisted classes and unknown codes', () => {
    expect(toHex(Shared.encode(new Shield()))).toBe('00 01')
    expect(Shared.decodeOrThrow(fromHex('63 03'))).toStrictEqual(make(Item, { weight: 3 }))
  })

  describe('with subclasses', () => {
    class Cutlass extends Sabre {}
    const item = instance(Item, ItemFields)
    const codes = { item: 7, sword: 1 }
    const Kin = classUnion({ item, sword }, { codes, subclasses: true })

    test('the nearest listed ancestor wins, in either order of the cases', () => {
      for (const codec of [Kin, classUnion({ sword, item }, { codes, subclasses: true })]) {
        const values = [new Cutlass(), new Sabre(), new Sword(), new Shield(), new Item()]
        expect(values.map((value) => toHex(codec.encode(value)))).toEqual([
          '01 01 0a',
          '01 01 0a',
          '01 01 0a',
          '07 01',
          '07 01',
        ])
        expect(codec.decodeOrThrow(codec.encode(new Cutlass()))).toStrictEqual(new Sword())
      }
    })

    test('the fallback takes only what has no listed ancestor', () => {
      const tags = (subclasses: boolean) => {
        const codec = interfaceUnion(
          ItemFields,
          { sword: Sword, shield: Shield },
          { codes: { sword: 1, shield: 2 }, fallback: 'shield', subclasses },
        )
        return [new Cutlass(), new Item(), { weight: 1 }].map((value) => codec.encode(value)[0])
      }
      expect([tags(true), tags(false)]).toEqual([
        [1, 2, 2],
        [2, 2, 2],
      ])
    })

    test('the layout is the same', () => {
      expect(describeLayout(Kin)).toEqual(describeLayout(classUnion({ item, sword }, { codes })))
    })

    testEncodeFailures([
      [Kin, new Point(1), 'unknown_tag', 'expected the class of "item" or "sword", got Point'],
      [Kin, Object.create(null), 'unknown_tag', 'expected the class of "item" or "sword", got undefined'],
    ])
    testDefinitionErrors([
      [
        () => classUnion({ item, sword }, { codes, subclasses: 1 as never }),
        'classUnion: subclasses must be a boolean, got 1',
      ],
    ])
  })

  testEncodeFailures([
    [Whole, new Sabre(), 'unknown_tag', 'expected the class of "sword" or "shield", got Sabre'],
    [Whole, { weight: 1, damage: 1 }, 'unknown_tag', 'expected the class of "sword" or "shield", got Object'],
    [
      Whole,
      make(Sword, { damage: -1 }),
      'out_of_range',
      'damage: -1 does not fit in 8 bits (0 to 255)',
      { path: ['damage'], bitOffset: 16 },
    ],
  ])
  testDecodeFailures([[Whole, '03 01 01', 'unknown_tag', 'expected the tag 1 or 2, read 3']])
  testDefinitionErrors([
    [() => instance({} as never, ItemFields), 'instance: expected a class, got an object'],
    [() => classUnion({ sword }, {} as never), 'classUnion: give the codes, as { codes }'],
    [
      () => classUnion({ a: sword, b: sword }, { codes: { a: 1, b: 2 } }),
      'classUnion: the class of b is listed twice',
    ],
    [
      () => classUnion({ a: ItemFields as never }, { codes: { a: 1 } }),
      'classUnion: a must be made with instance()',
    ],
    [
      () => interfaceUnion(ItemFields, { a: Sword, b: Shield }, { codes: { a: 1, b: 1 } }),
      'interfaceUnion: the code 1 is used twice',
    ],
  ])
})
