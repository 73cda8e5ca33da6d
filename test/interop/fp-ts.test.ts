import { angle, array, bits, f64, optional, quatSmallest3, string, struct, u8, type Codec } from 'bitloom'
import { either, getEq, Invariant, nonEmptyArray, option, type URI } from 'bitloom/fp-ts'
import { arbitrary, checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import * as A from 'fp-ts/lib/Array.js'
import * as E from 'fp-ts/lib/Either.js'
import { flow, identity, pipe } from 'fp-ts/lib/function.js'
import type { Kind } from 'fp-ts/HKT.js'
import type { NonEmptyArray } from 'fp-ts/lib/NonEmptyArray.js'
import * as O from 'fp-ts/lib/Option.js'
import { describe, expect, expectTypeOf, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

describe('option', () => {
  test('is a presence bit and the value', () => {
    expectBytes(option(u8), O.none, '00')
    expectBytes(option(u8), O.some(0x81), '03 01')
    expectTypeOf(option(u8)).toEqualTypeOf<Codec<O.Option<number>>>()
  })

  test('nests without loss', () => {
    expectBytes(option(option(bits(2))), O.some(O.none), '01')
    expectBytes(option(option(bits(2))), O.some(O.some(2)), '0b')
    expectBytes(option(optional(u8)), O.some(undefined), '01')
  })

  test('refuses a bare value', () => {
    expect(issueOf(option(u8).tryEncode(3 as never)).code).toBe('wrong_type')
    expect(issueOf(option(u8).tryEncode(O.some(256))).path).toEqual(['value'])
    expect(() => option(string as never)).toThrow('option: value must be a codec')
  })
})

test('either is a bit that is set for Right, and that side', () => {
  const reply = either(bits(3), u8)
  expectBytes(reply, E.left(5), '0a')
  expectBytes(reply, E.right(5), '0b 00')
  expect(issueOf(reply.decode(fromHex('0b')))).toMatchObject({ code: 'truncated', path: ['right'] })
  expectTypeOf(either(string(), u8)).toEqualTypeOf<Codec<E.Either<string, number>>>()
})

test('nonEmptyArray has the bytes of array, and refuses an empty list', () => {
  const party = nonEmptyArray(u8, { length: bits(4) })
  expectBytes(party, [1, 2], '12 20 00')
  expect(issueOf(party.tryEncode([] as never)).code).toBe('wrong_length')
  expect(issueOf(party.decode(fromHex('00'))).code).toBe('wrong_length')
  expect(() => nonEmptyArray(u8, { length: 0 })).toThrow('nonEmptyArray: the length must allow an item')
  expectTypeOf(party).toEqualTypeOf<Codec<NonEmptyArray<number>>>()
})

test('the three keep the codec laws', () => {
  checkLaws(nonEmptyArray(either(option(f64), string())), { runs: 30 })
})

describe('getEq', () => {
  test('is reflexive, symmetric and transitive', () => {
    const coarse = option(angle({ bits: 1 }))
    const { equals } = getEq(coarse)
    const values = arbitrary(coarse)
    fc.assert(
      fc.property(values, values, values, (a, b, c) => {
        expect(equals(a, a)).toBe(true)
        expect(equals(a, b)).toBe(equals(b, a))
        if (equals(a, b)) expect(equals(a, c)).toBe(equals(b, c))
      }),
    )
  })

  test('compares bits', () => {
    expect(pipe([0, 359.9, 90, -270], A.uniq(getEq(angle({ bits: 8 }))))).toEqual([0, 90])
    expect(pipe([NaN, NaN, 0, -0], A.uniq(getEq(f64)))).toEqual([NaN, 0, -0])
    expect(getEq(quatSmallest3()).equals({ x: 0, y: 0, z: 0, w: 1 }, { x: 0, y: 0, z: 0, w: -1 })).toBe(true)
  })
})

describe('Invariant', () => {
  const base = struct({ items: array(u8) })

  function expectSameCodec<T>(first: Codec<T>, second: Codec<T>) {
    fc.assert(
      fc.property(arbitrary(first), fc.uint8Array({ max: 3 }), (value, noise) => {
        const bytes = first.encode(value)
        expect(second.encode(value)).toEqual(bytes)
        for (const input of [bytes, noise]) expect(second.decode(input)).toEqual(first.decode(input))
      }),
    )
  }

  test('keeps identity', () => expectSameCodec(Invariant.imap(base, identity, identity), base))

  test('keeps composition', () => {
    const unwrap = ({ items }: { items: number[] }) => items
    const wrap = (items: number[]) => ({ items })
    const print = (items: number[]) => JSON.stringify(items)
    const parse = (text: string): number[] => JSON.parse(text)
    const composed = Invariant.imap(base, flow(unwrap, print), flow(parse, wrap))
    expectSameCodec(Invariant.imap(Invariant.imap(base, unwrap, wrap), print, parse), composed)
    expectBytes(composed, '[7]', '01 07')
    expectTypeOf(composed).toEqualTypeOf<Kind<URI, string>>()
  })
})
