import { array, f32, i8, inKeyOrder, mapOf, recordOf, setOf, string, tuple, u64, u8 } from 'bitloom'
import { delta } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const mapFrom = <K>(keys: K[]) => new Map(keys.map((key, index) => [key, index]))
const Scores = inKeyOrder(mapOf(i8, u8))

test('numbers ascend, and the given map stays as it is', () => {
  const scores = mapFrom([10, -1, 9])
  expectBytes(Scores, scores, '03 ff 01 09 02 0a 00')
  expect([...scores.keys()]).toEqual([10, -1, 9])
  expect([
    ...inKeyOrder(setOf(u64)).decodeOrThrow(inKeyOrder(setOf(u64)).encode(new Set([10n, 9n]))),
  ]).toEqual([9n, 10n])
})

test('text goes in the order of its UTF-8', () => {
  expectBytes(
    inKeyOrder(setOf(string())),
    new Set(['😀', '\ufffd', 'ab', 'a']),
    '04 01 61 02 61 62 03 ef bf bd 04 f0 9f 98 80',
  )
  expectBytes(inKeyOrder(recordOf(u8)), { 9: 1, 10: 2 }, '02 02 31 30 02 01 39 01')
})

test('a function gives another order, which keys with parts need', () => {
  expectBytes(
    inKeyOrder(setOf(u8), (a, b) => b - a),
    new Set([1, 2]),
    '02 02 01',
  )
  expect(issueOf(inKeyOrder(setOf(tuple([u8]))).tryEncode(new Set([[1], [2]]))).message).toContain('no order')
})

test('any order is read', () => {
  expect(toHex(Scores.encode(Scores.decodeOrThrow(fromHex('02 02 00 01 00'))))).toBe('02 01 00 02 00')
})

test('an issue names the key', () => {
  expect(issueOf(Scores.tryEncode(mapFrom([3, 2, 1]).set(3, 300))).path).toEqual([3])
})

test('deltas and laws', () => {
  const [before, after] = [mapFrom([3, 1]), mapFrom([3, 2, 1])]
  const { diff, patch } = delta(Scores)
  expect(valueOf(patch(Scores.decodeOrThrow(Scores.encode(before)), diff(before, after)))).toEqual(after)
  checkLaws(Scores)
  checkLaws(inKeyOrder(setOf(f32)))
})

test('other codecs are refused', () => {
  expect(() => inKeyOrder(array(u8) as never)).toThrow('give a mapOf')
})
