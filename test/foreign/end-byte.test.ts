import { addressSpace, arrayUntil, bits, magic, pointer, string, struct, u8, uint } from 'bitloom'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

describe('a list that ends at one magic byte', () => {
  const end = magic([0xa5])
  const failure = (code: string, path: unknown[]) => expect.objectContaining({ code, path })

  test('on whole bytes, and between them', () => {
    expectBytes(arrayUntil(string(), end), ['a', ''], '01 61 00 a5')
    expectBytes(arrayUntil(u8, end), [], 'a5')
    expectBytes(arrayUntil(uint(12), end), [0xa51, 0x123, 0x456], '51 3a 12 56 54 0a')
  })

  test.each([0, 1, 4, 7])('an item that starts with it is refused, %i bits into a byte', (lead) => {
    const codec = struct({ lead: bits(lead + 8), list: arrayUntil(uint(9), end) })
    expect(() => codec.encode({ lead: 0, list: [1, 0x1a5] })).toThrow(failure('invalid_value', ['list', 1]))
    const value = { lead: 255, list: [0x1a4, 0x25, 0x14a] }
    expect(codec.decodeOrThrow(codec.encode(value))).toEqual(value)
  })

  test('input that lacks it is truncated', () => {
    for (const hex of ['', '01', '01 02'])
      expect(issueOf(arrayUntil(u8, magic([0])).decode(fromHex(hex))).code).toBe('truncated')
  })

  test('keeps to its limits', () => {
    const [short, any] = [arrayUntil(u8, end, { maxLength: 2 }), arrayUntil(u8, end)]
    const three = fromHex('01 02 03 a5')
    expectBytes(short, [1, 2], '01 02 a5')
    expect(issueOf(short.decode(three)).code).toBe('limit_exceeded')
    expect(issueOf(any.decode(three, { maxItems: 2 })).code).toBe('limit_exceeded')
    expect(() => short.encode([1, 2, 3])).toThrow(failure('limit_exceeded', []))
    expect(() => any.encode([1, 2, 3], { maxItems: 2 })).toThrow(failure('limit_exceeded', []))
  })

  test('a pointer is not taken for a zero at the end', () => {
    expectBytes(addressSpace(arrayUntil(pointer(u8, { offset: u8 }), magic([0]))), [7, 8], '03 04 00 07 08')
  })

  test('is lawful', () => checkLaws(arrayUntil(struct({ id: bits(7), more: bits(3), name: string() }), end)))
})
