import { string } from 'bitloom'
import { expect, test } from 'vitest'
import { expectBytes, issueOf } from '../support/bytes.js'

const text = string({ encoding: 'windows1252', length: 'rest' })

// From Python's cp1252, which leaves five bytes unassigned. Those stand for themselves here.
const FROM_80 = [
  0x20ac, 0x81, 0x201a, 0x192, 0x201e, 0x2026, 0x2020, 0x2021, 0x2c6, 0x2030, 0x160, 0x2039, 0x152, 0x8d,
  0x17d, 0x8f, 0x90, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014, 0x2dc, 0x2122, 0x161, 0x203a,
  0x153, 0x9d, 0x17e, 0x178,
]

test('every byte is one character, and comes back', () => {
  const all = Uint8Array.from({ length: 256 }, (_, byte) => byte)
  const expected = String.fromCharCode(...Array.from(all, (byte) => FROM_80[byte - 0x80] ?? byte))
  expect(text.decodeOrThrow(all)).toBe(expected)
  expect(text.encode(expected)).toEqual(all)
})

test('the length counts bytes', () => {
  expectBytes(string({ encoding: 'windows1252' }), '€5 à', '04 80 35 20 e0')
})

test.each(['\x80', '\x9f', 'Ā', '😀', '\ud800'])('%j has no byte', (char) => {
  expect(issueOf(text.tryEncode(`a${char}`)).code).toBe('invalid_text')
})
