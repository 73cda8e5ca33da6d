import { bits, bool, decodeStream, fixedSize, lengthPrefixed, optional, struct, u8, withRest } from 'bitloom'
import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

test('what the content leaves unread is kept', () => {
  expectBytes(lengthPrefixed(withRest(u8)), { value: 1, rest: fromHex('02 00') }, '03 01 02 00')
  expectBytes(lengthPrefixed(withRest(u8)), { value: 1 }, '01 01')
  expectBytes(fixedSize(withRest(u8), 2), { value: 1, rest: fromHex('00') }, '01 00')
  expectBytes(withRest(bits(3)), { value: 5 }, '05')
  expectBytes(withRest(bits(3)), { value: 5, rest: fromHex('1f 10') }, 'fd 80')
})

test('any block comes back identical, wherever the content ends', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 16 }), fc.uint8Array({ minLength: 2 }), (width, bytes) => {
      const codec = withRest(bits(width))
      expect(codec.encode(codec.decodeOrThrow(bytes))).toEqual(bytes)
    }),
  )
})

test("a newer layout's fields survive an edit that moves them by some bits", () => {
  const known = { flag: bool, aim: optional(bits(3)) }
  const Newer = struct({ ...known, ammo: bits(14) })
  const Older = withRest(struct(known))
  const read = Older.decodeOrThrow(Newer.encode({ flag: true, ammo: 16_383 }))
  read.value.aim = 5
  expect(Newer.decodeOrThrow(Older.encode(read))).toEqual({ flag: true, aim: 5, ammo: 16_383 })
})

test('it needs the end of a block', () => {
  expect(() => struct({ first: withRest(u8), second: u8 })).toThrow('takes the rest')
  expect(() => decodeStream(withRest(u8))).toThrow('lengthPrefixed')
  expect(issueOf(fixedSize(withRest(u8), 2).tryEncode({ value: 1 })).code).toBe('wrong_length')
  expect(issueOf(withRest(u8).tryEncode({ value: 1, rest: [1] as never })).path).toEqual(['rest'])
})

test.each([3, 8])('the laws hold after %i bits', (width) => checkLaws(lengthPrefixed(withRest(bits(width)))))
