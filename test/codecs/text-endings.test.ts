import * as b from 'bitloom'
import { bytesUntil, charArray, string, stringUntil, struct, u8 } from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex, toHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from './rows.js'

const second = (codec: b.AnyCodec) => struct({ id: u8, it: codec })
const place = { path: ['it'], bitOffset: 8 }

describe('terminators', () => {
  testLayoutsAtEveryOffset([
    ['a line', b.tuple([stringUntil('\r\n'), u8]), ['a\r\0', 7], '61 0d 00 0d0a 07'],
    ['empty', stringUntil([0xff]), '', 'ff'],
    ['at the limit', stringUntil('$', { maxLength: 2 }), 'é', 'c3a9 24'],
    ['across two units', stringUntil('\n', { encoding: 'utf16le' }), '\u0a01\u0100', '010a 0001 0a00'],
    ['after a false start', bytesUntil([0xff, 0xd9]), Uint8Array.of(0xd9, 0xff), 'd9 ff ffd9'],
  ])
  testEncodeFailures([
    [
      second(stringUntil('\r\n')),
      { id: 0, it: 'a\r\nb' },
      'invalid_text',
      'it: the terminator at byte 1 would end it early',
      place,
    ],
    [
      bytesUntil([0, 0]),
      Uint8Array.of(1, 2, 0),
      'invalid_value',
      'the terminator at byte 2 would end it early',
    ],
    [stringUntil('$', { maxLength: 1 }), 'é', 'limit_exceeded', 'the length 2 is more than 1 (maxLength)'],
    [bytesUntil('$'), 'a', 'wrong_type', 'expected a Uint8Array, got "a"'],
  ])
  testDecodeFailures([
    [
      second(stringUntil('\r\n')),
      '00 61 0d',
      'truncated',
      'it: needs 24 bits, but the input has 16 left',
      place,
    ],
    [
      bytesUntil('$', { maxLength: 1 }),
      '01 02 24',
      'limit_exceeded',
      'the length 2 is more than 1 (maxLength)',
    ],
    [b.fixedSize(bytesUntil('$'), 1), '01 24', 'truncated', 'needs 16 bits, but the input has 8 left'],
  ])
  testDefinitionErrors([
    [() => bytesUntil([]), 'bytesUntil: the terminator must take 1 to 256 bytes'],
    [() => bytesUntil([256]), 'bytesUntil: the terminator must be text or bytes'],
    [
      () => stringUntil([0], { encoding: 'utf16le' }),
      'stringUntil: the terminator must be whole 16-bit units',
    ],
    [
      () => stringUntil('é', { encoding: 'ascii' }),
      'stringUntil: the terminator does not fit: ASCII has no U+00E9 (at index 0)',
    ],
  ])
})

describe('charArray', () => {
  const Kept = charArray(4, { junk: 'keep' })
  testLayoutsAtEveryOffset([
    ['short', charArray(4), 'ab', '61 62 00 00'],
    ['full', charArray(4), 'abé', '61 62 c3 a9'],
    ['wide', charArray(3, { encoding: 'utf16be' }), 'a\u0100', '0061 0100 0000'],
    ['kept junk', Kept, { text: '', junk: Uint8Array.of(0xff, 0) }, '00 00 ff 00'],
    ['no junk to keep', Kept, { text: 'a' }, '61 00 00 00'],
  ])
  test('junk need not be text', () => expect(charArray(4).decodeOrThrow(fromHex('61 00 ff 62'))).toBe('a'))
  test('longer text is written over the junk', () => {
    const junk = Uint8Array.of(1, 2, 3)
    const written = ['a', 'abc', 'abcd'].map((text) => toHex(Kept.encode({ text, junk })))
    expect(written).toEqual(['61 00 02 03', '61 62 63 00', '61 62 63 64'])
  })
  testEncodeFailures([
    [second(charArray(2)), { id: 0, it: 'aé' }, 'wrong_length', 'it: expected at most 2 bytes, got 3', place],
    [charArray(4), 'a\0', 'invalid_text', 'the NUL at byte 1 would end the text'],
    [Kept, { text: '', junk: new Uint8Array(5) }, 'wrong_length', 'the junk is longer than 4 bytes'],
  ])
  testDecodeFailures([
    [
      second(charArray(3, { junk: 'fail' })),
      '00 61 00 01',
      'invalid_value',
      'it: byte 2, after the NUL, is not zero',
      place,
    ],
    [charArray(2 ** 40), '61', 'truncated', 'needs 8796093022208 bits, but the input has 8 left'],
  ])
})

describe('an encoding of your own', () => {
  // As in Java's modified UTF-8, NUL is c0 80. Like many converters, it replaces what it lacks.
  const encoding = {
    name: 'java',
    encode: (text: string) =>
      Uint8Array.from(
        [...text].flatMap((char) =>
          char === '\0' ? [0xc0, 0x80] : char < '\x80' ? char.charCodeAt(0) : 0x3f,
        ),
      ),
    decode: (bytes: Uint8Array) => String.fromCharCode(...bytes).replaceAll('\xc0\x80', '\0'),
  }
  const refuse = () => {
    throw new Error('no such character')
  }
  const throwing = second(string({ encoding: { name: 'strict', encode: refuse, decode: refuse } }))
  testLayoutsAtEveryOffset([
    ['a prefix', string({ encoding }), 'a\0', '03 61 c080'],
    ['fixed', string({ encoding, length: 3 }), 'a\0', '61 c080'],
    ['padded', string({ encoding, length: 5, pad: '\0' }), 'a\0', '61 c080 0000'],
    ['terminated', string({ encoding, length: 'terminated' }), 'a\0', '61 c080 00'],
    ['the rest', string({ encoding, length: 'rest' }), 'a\0', '61 c080'],
    ['stringUntil', stringUntil([0], { encoding }), 'a\0', '61 c080 00'],
    ['charArray', charArray(4, { encoding }), 'a\0', '61 c080 00'],
    ['a built-in name', string({ encoding: { ...encoding, name: 'utf8' } }), '\0', '02 c080'],
  ])
  testEncodeFailures([
    [string({ encoding }), 'é', 'invalid_text', 'java: the text would not come back unchanged'],
    [throwing, { id: 0, it: 'a' }, 'invalid_text', 'it: strict: no such character', place],
  ])
  testDecodeFailures([
    [string({ encoding }), '01 00', 'invalid_text', 'java: the text would not come back unchanged'],
    [throwing, '00 01 61', 'invalid_text', 'it: strict: no such character', place],
  ])
  testDefinitionErrors([
    [() => string({ encoding: {} as never }), 'string: an encoding needs a name, encode and decode'],
  ])
})
