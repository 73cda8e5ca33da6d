import * as b from 'bitloom'
import { fromJson, toJson } from 'bitloom/json'
import { describe, expect, test } from 'vitest'
import { parsed, refusal } from './support.js'

const Player = b.struct({ health: b.u8, id: b.optional(b.u64) })
const Event = b.tagged('type', { hit: b.struct({ damage: b.u8 }) })
const Flags = b.u8.pipe(
  b.imap(
    (n) => ({ flying: n > 0 }),
    ({ flying }) => (flying ? 1 : 0),
  ),
)
const Level = b.u8.pipe(
  b.imap(
    (level) => ({ stats: { level } }),
    ({ stats }) => stats.level,
  ),
)
const Image = b.struct({ size: b.u8 }).pipe(b.bind('data', ({ size }) => b.bytes({ length: size })))
const Even = b.u8.pipe(b.refine((n) => n % 2 === 0, 'must be even'))
const When = b.f64.pipe(
  b.imap(
    (ms) => new Date(ms),
    (date) => date.getTime(),
  ),
)
const Ids = b.array(b.u8).pipe(
  b.imap(
    (ids) => new Set(ids),
    (ids) => [...ids],
  ),
)

// prettier-ignore
test.each<[b.AnyCodec, unknown, string]>([
  [b.array(Player), [{ helth: 1 }], 'invalid_value [0].helth: unknown key: did you mean "health"?'],
  [Player, { health: 1, colour: 2 }, 'invalid_value colour: unknown key: expected "health" or "id"'],
  [Player, JSON.parse('{"health":1,"__proto__":{}}'), 'invalid_value __proto__: unknown key: expected "health" or "id"'],
  [b.recordOf(b.u8, { key: b.enumeration(['a', 'b']) }), { a: 1, z: 2 }, 'out_of_range z: expected "a" or "b", got "z"'],
  [b.recordOf(b.u8, { key: b.string({ maxLength: 2 }) }), { abc: 1 }, 'limit_exceeded abc: the length 3 is more than 2 (maxLength)'],
  [Player, {}, 'wrong_type health: the key is missing'],
  [b.struct({ toString: b.u8 }), {}, 'wrong_type toString: the key is missing'],
  [Player, [], 'wrong_type expected an object, got an array'],
  [Player, { health: '1' }, 'wrong_type health: expected an integer, got "1"'],
  [Player, { health: 1.5 }, 'wrong_type health: expected an integer, got 1.5'],
  [Player, { health: 256 }, 'out_of_range health: 256 does not fit in 8 bits (0 to 255)'],
  [Player, { health: 1, id: null }, 'wrong_type id: expected a bigint, got null'],
  [Player, { health: 1, id: 2 ** 53 }, 'out_of_range id: 9007199254740992 is too large to be exact as a JSON number: put its digits in quotes'],
  [b.u64, '0x10', 'wrong_type expected an integer in quotes, such as "42", got "0x10"'],
  [b.u64, '', 'wrong_type expected an integer in quotes, such as "42", got ""'],
  [b.f64, JSON.parse('1e999'), 'out_of_range a number must be finite, or the string "Infinity"'],
  [b.f32, 1e39, 'out_of_range a 32-bit float cannot hold 1e+39, which would become Infinity'],
  [b.f32, 1e-60, 'out_of_range a 32-bit float cannot hold 1e-60, which would become 0'],
  [b.f32, 16777217, 'out_of_range a 32-bit float cannot hold 16777217, which would become 16777216'],
  [b.half, 65520.5, 'out_of_range a 16-bit float cannot hold 65520.5, which would become Infinity'],
  [b.bytes(), '0g', 'wrong_type expected bytes in hex, got "g" at index 1'],
  [b.bytes(), '012', 'wrong_type expected bytes in hex, got an odd number of digits'],
  [b.typedArray('i8'), [1, 128], 'out_of_range [1]: 128 does not fit in i8'],
  [b.typedArray('u64'), ['-1'], 'out_of_range [0]: -1 does not fit in u64'],
  [b.typedArray('f32'), ['NaN:00000001'], 'wrong_type [0]: expected a number, or a NaN such as "NaN:7fc00000", got "NaN:00000001"'],
  [b.tuple([b.u8]), [1, 2], 'wrong_length expected 1 item, got 2'],
  [b.enumeration(['dog']), 'cat', 'out_of_range expected "dog", got "cat"'],
  [Event, { tpye: 'hit', damage: 1 }, 'invalid_value tpye: unknown key: did you mean "type"?'],
  [Event, { type: 'miss' }, 'unknown_tag type: expected "hit", got "miss"'],
  [b.mapOf(b.string(), b.u8), [{ key: 'a', value: 300 }], 'out_of_range [0].value: 300 does not fit in 8 bits (0 to 255)'],
  [b.mapOf(b.string(), Even), [{ key: 'a', value: 1 }], 'invalid_value [0].value: must be even'],
  [b.setOf(b.u8), [1, 1], 'duplicate_key [1]: the key is repeated (1)'],
  [Image, { size: -1, data: '' }, 'out_of_range size: -1 does not fit in 8 bits (0 to 255)'],
  [Image, { size: 2, data: '00' }, 'wrong_length data: expected 2 bytes, got 1'],
  [b.struct({ on: b.bool }).pipe(b.when('n', 'on', b.u8)), { on: false, n: 1 }, 'invalid_value n: has no place in this layout, but is 1'],
  [Flags, { flyng: true }, 'invalid_value flyng: unknown key: did you mean "flying"?'],
  [Flags, {}, 'wrong_type flying: the key is missing'],
  [Flags, { flying: 'no' }, 'wrong_type flying: expected a boolean, got "no"'],
  [Flags, { $inner: 1, flying: true }, 'invalid_value flying: unknown key: expected "$inner"'],
  [Level, { stats: { levle: 1 } }, 'invalid_value stats.levle: unknown key: did you mean "level"?'],
  [When, { $date: '2001-02-30T00:00:00Z' }, 'wrong_type $date: expected a date such as "2001-12-31T23:59:59.000Z", got "2001-02-30T00:00:00Z"'],
  [Ids, { $set: [1, 1] }, 'duplicate_key $set[1]: the key is repeated'],
])('%#: %2$j is refused', (codec, json, expected) => {
  expect(refusal(codec as b.Codec<unknown>, json)).toBe(expected)
})

test('an issue has the path', () => {
  expect(fromJson(b.array(Player), [{ helth: 1 }])).toMatchObject({
    left: { path: [0, 'helth'], bitOffset: 0 },
  })
})

test('a small bigint may be a number, and a fraction may round', () => {
  expect(parsed(b.tuple([b.u64, b.f32, b.bytes()]), [5, Math.PI, 'Ff'])).toEqual([
    5n,
    Math.fround(Math.PI),
    Uint8Array.of(255),
  ])
})

test('toJson throws for a value that does not encode', () => {
  expect(() => toJson(Player, { health: 300 })).toThrow(b.CodecError)
  expect(() => toJson(Player, { health: 1 }, { verison: 1 } as never)).toThrow('did you mean "version"')
})

describe('limits', () => {
  interface Tree {
    weight: number
    children: Tree[]
    note?: number
  }
  const chain = (depth: number) => {
    let tree: Tree = { weight: 0.1, children: [] }
    while (--depth > 0) tree = { weight: 0.1, children: [tree] }
    return tree
  }
  const Tree = b.recursive<Tree>((self) => b.struct({ weight: b.f32, children: b.array(self) }))

  test('a tree as deep as maxDepth allows goes through', () => {
    expect(Tree.encode(parsed(Tree, toJson(Tree, chain(1000))))).toEqual(Tree.encode(chain(1000)))
  })

  test('deeper or longer input is refused', () => {
    const deep = chain(100_000)
    expect(refusal(Tree, deep)).toMatch(/^limit_exceeded .*maxDepth/)
    expect(refusal(Tree, deep, { maxDepth: Infinity })).toMatch(/^limit_exceeded/)
    expect(refusal(Flags, deep)).toMatch(/^limit_exceeded/)
    expect(refusal(b.array(b.u8), [1, 2, 3], { maxItems: 2 })).toMatch(/^limit_exceeded/)
    expect(refusal(b.u64, '1'.repeat(1e6))).toMatch(/^out_of_range .*too many digits/)
  })

  test('a tree of bind is not encoded again at each level', () => {
    let writes = 0
    const counted = b.f32.pipe(b.refine(() => ++writes > 0, ''))
    const Bound: b.Codec<Tree> = b.recursive<Tree>((self) =>
      b
        .struct({ weight: counted, children: b.array(self) })
        .pipe(b.bind('note', ({ children }) => b.presentIf(children.length > 1, b.u8))),
    )
    const count = (work: () => unknown) => ((writes = 0), work(), writes)
    const tree = chain(40)
    const encoding = count(() => Bound.encode(tree))
    expect(count(() => parsed(Bound, toJson(Bound, tree)))).toBeLessThan(2 * encoding + 400)
  })
})
