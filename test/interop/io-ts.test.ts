import {
  array,
  bind,
  bits,
  bool,
  bytes,
  f64,
  half,
  mapOf,
  optional,
  recordOf,
  recursive,
  refine,
  string,
  struct,
  tagged,
  tuple,
  u8,
  withLengths,
  type Codec,
} from 'bitloom'
import { toBytesType, toType, validated } from 'bitloom/io-ts'
import { since } from 'bitloom/replication'
import { arbitrary, checkLaws, override } from 'bitloom/testing'
import fc from 'fast-check'
import { isRight, right } from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { PathReporter } from 'io-ts/lib/PathReporter.js'
import { describe, expect, expectTypeOf, test } from 'vitest'
import { damagedValue, damages } from '../../src/testing/laws/damage.js'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'
import { runs, schemas } from '../support/schemas.js'

const Team = struct({ name: string({ maxLength: 4 }), players: array(struct({ health: u8, alive: bool })) })
const report = <T>(codec: Codec<T>, input: unknown) => PathReporter.report(toType(codec).decode(input))

describe('toType', () => {
  test('gives a valid input back unchanged', () => {
    const input = { x: 0.1, extra: true }
    const type = toType(struct({ x: half }), { name: 'Point' })
    const result = type.decode(input)
    expect(isRight(result) && result.right).toBe(input)
    expect([type.name, type.is(input), type.is({}), type.encode(input)]).toEqual([
      'Point',
      true,
      false,
      input,
    ])
    expectTypeOf<t.TypeOf<typeof type>>().toEqualTypeOf<{ x: number }>()
  })

  test('reports every error with its path', () => {
    expect(report(Team, { name: 7, players: [{ health: 300, alive: true }, null, { health: 1 }] })).toEqual([
      'name: expected a string, got 7',
      'players[0].health: 300 does not fit in 8 bits (0 to 255)',
      'players[1]: expected an object, got null',
      expect.stringMatching(/^players\[2\]\.alive: .* got undefined$/),
    ])
  })

  test('continues the context of the types around it', () => {
    const input = { teams: [{ name: 'a', players: [{ health: -1, alive: true }] }] }
    const result = t.intersection([t.type({ teams: t.array(toType(Team)) }), t.type({})]).decode(input)
    expect(PathReporter.report(result)).toEqual([
      'teams[0].players[0].health: -1 does not fit in 8 bits (0 to 255)',
    ])
    const [error] = isRight(result) ? [] : result.left
    expect(error!.value).toBe(-1)
    expect(error!.context.map(({ key }) => key)).toEqual(['', '0', 'teams', '0', 'players', '0', 'health'])
  })

  const pair = struct({ a: u8, b: u8 })
  const wrong = { a: -1, b: -1 }
  test.each<[string, unknown, unknown, string[]]>([
    ['a union', tagged('type', { pair }), { type: 'pair', ...wrong }, ['a', 'b']],
    ['an unknown case', tagged('type', { pair }), { type: 'other', ...wrong }, ['type']],
    ['a record', recordOf(u8), wrong, ['a', 'b']],
    ['a map', mapOf(string(), u8), new Map(Object.entries(wrong)), ['a', 'b']],
    ['a refinement', pair.pipe(refine(({ a, b }) => a < b, 'unordered')), wrong, ['a', 'b']],
    ['a versioned field', since(2, optional(pair)), wrong, ['a', 'b']],
    ['a list of the wrong length', struct({ l: array(u8, { length: 2 }) }), { l: [-1] }, ['l', 'l[0]']],
    ['a sparse array', array(u8), new Array(2), ['[0]', '[1]']],
    [
      'a dependent field',
      pair.pipe(bind('c', ({ a }) => array(u8, { length: a }))),
      { a: 2, b: 0, c: [-1, -1] },
      ['c[0]', 'c[1]'],
    ],
    [
      'the fields that another depends on',
      pair.pipe(bind('c', ({ a }) => bytes({ length: a }))),
      wrong,
      ['a', 'b'],
    ],
    [
      'detached lengths',
      withLengths({ n: u8 }, ({ n }) => struct({ n: n.slot, ok: bytes({ length: n }), pair })),
      { ok: new Uint8Array(2), pair: wrong },
      ['pair.a', 'pair.b'],
    ],
  ])('finds the errors in %s', (_, codec, input, paths) => {
    expect(report(codec as Codec<unknown>, input).map((line) => line.split(':')[0])).toEqual(paths)
  })

  test('refuses a cyclic value and an overlong list with one error each', () => {
    const Tree = recursive<{ kids: unknown[] }>((self) => struct({ kids: array(self as Codec<unknown>) }))
    const cycle = { kids: [] as unknown[] }
    cycle.kids.push(cycle)
    expect(report(Tree, cycle)).toHaveLength(1)
    expect(report(array(u8, { maxLength: 3 }), new Array(2 ** 30))).toHaveLength(1)
  })

  test('accepts exactly what encodes', () => {
    const cases = schemas(2).chain((term) => fc.tuple(fc.constant(term), arbitrary(term.value), damages()))
    fc.assert(
      fc.property(cases, ([{ value: codec }, valid, damage]) => {
        for (const input of [valid, ...damage.map((each) => damagedValue(valid, each))]) {
          const encoded = codec.tryEncode(input)
          const result = toType(codec).decode(input)
          expect(result._tag).toBe(encoded._tag)
          if (!isRight(result)) expect(result.left.length).toBeGreaterThan(0)
        }
      }),
      runs(60),
    )
  })
})

describe('toBytesType', () => {
  const type = toBytesType(Team)
  const team = { name: 'a', players: [{ health: 9, alive: true }] }

  test('converts both ways', () => {
    expect(toHex(type.encode(team))).toBe('01 61 01 09 01')
    expect(type.decode(fromHex('01 61 01 09 01'))).toEqual(right(team))
    expect([type.is(team), type.is(type.encode(team))]).toEqual([true, false])
    expectTypeOf<t.OutputOf<typeof type>>().toEqualTypeOf<Uint8Array>()
  })

  test('reports bad bytes with their path, and input that is not bytes', () => {
    expect(PathReporter.report(t.type({ save: type }).decode({ save: fromHex('01 61 01') }))).toEqual([
      'save.players[0].health: needs 8 bits, but the input has 0 left',
    ])
    expect(PathReporter.report(type.decode('text'))).toEqual([expect.stringContaining('got "text"')])
  })

  test('passes its options on', () => {
    const old = toBytesType(struct({ a: u8, b: since(2, u8, { default: 5 }) }), { version: 1 })
    expect(old.decode(fromHex('07'))).toEqual(right({ a: 7, b: 5 }))
    expect(toHex(old.encode({ a: 7, b: 5 }))).toBe('07')
  })
})

describe('validated', () => {
  interface PositiveBrand {
    readonly Positive: unique symbol
  }
  type Positive = t.Branded<number, PositiveBrand>
  const Positive = t.brand(t.number, (n): n is Positive => n > 0, 'Positive')
  const DateFromDays = new t.Type<Date, number, number>(
    'DateFromDays',
    (input) => input instanceof Date,
    (days, context) =>
      days < 100 ? t.success(new Date(days * 864e5)) : t.failure(days, context, 'too late'),
    (date) => date.getTime() / 864e5,
  )

  test('brands a value and refuses others in both directions', () => {
    const Order = struct({ count: u8.pipe(validated(Positive)) })
    expectTypeOf(Order).toEqualTypeOf<Codec<{ count: Positive }>>()
    expectBytes(Order, { count: 3 as Positive }, '03')
    const refusal = { code: 'invalid_value', path: ['count'], message: 'count: expected Positive, got 0' }
    expect(issueOf(Order.decode(fromHex('00')))).toMatchObject(refusal)
    expect(issueOf(Order.tryEncode({ count: 0 as Positive }))).toMatchObject(refusal)
  })

  test('transforms a value', () => {
    const day = u8.pipe(validated(DateFromDays))
    expectBytes(day, new Date('1970-01-03'), '02')
    expect(issueOf(day.decode(fromHex('64'))).message).toBe('too late')
    expect(issueOf(day.tryEncode(2 as never)).message).toBe('expected DateFromDays, got 2')
    checkLaws(day)
  })

  test('gives the path inside the type, without the members of unions', () => {
    const Row = t.type({ cells: t.tuple([t.number, t.union([Positive, t.Int])]) })
    const row = struct({ cells: tuple([bits(8), half]) }).pipe(validated(Row))
    const message = 'cells[1]: expected (Positive | Int), got -0.5'
    expect(issueOf(row.decode(fromHex('00 00 b8')))).toMatchObject({ path: ['cells', 1], message })
    expect(issueOf(row.tryEncode({ cells: [0, -0.5 as Positive] })).message).toBe(message)
  })

  test('refuses a number that would be refused once rounded', () => {
    expect(issueOf(half.pipe(validated(Positive)).tryEncode(1e-10 as Positive)).code).toBe('invalid_value')
  })

  test('can be given a generator', () => {
    const pi = f64.pipe(validated(t.refinement(t.number, (n) => n === Math.PI)))
    const values = arbitrary(array(pi, { length: 2 }), { overrides: [override(pi, fc.constant(Math.PI))] })
    expect(fc.sample(values, 1)).toEqual([[Math.PI, Math.PI]])
  })

  test('narrows a codec to a type of fewer values', () => {
    const team = string().pipe(validated(t.keyof({ red: null, blue: null })))
    expectTypeOf(team).toEqualTypeOf<Codec<'red' | 'blue'>>()
    expectBytes(team, 'red', '03 72 65 64')
    // @ts-expect-error A string codec cannot write the numbers of this type.
    expect(issueOf(string().pipe(validated(t.Int)).decode(fromHex('00'))).code).toBe('invalid_value')
  })

  test('refuses what is not a type', () => {
    expect(() => validated(u8 as never)).toThrow('validated: expected an io-ts type')
  })
})
