import { bits, bytes, ranged, string, struct, tuple, u16, u8, type TextEncoding } from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex, issueOf } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
  toBigInt,
} from './rows.js'

describe('string', () => {
  const terminated = string({ length: 'terminated' })
  const padded = string({ length: 4, pad: '\0' })

  testLayoutsAtEveryOffset([
    ['empty', string(), '', '00'],
    ['UTF-8 of one to four bytes', string(), 'aé€😀', '0a 61 c3 a9 e2 82 ac f0 9f 98 80'],
    ['a leading U+FEFF', string(), '\ufeffa', '04 ef bb bf 61'],
    ['an embedded NUL', string(), 'a\0b', '03 61 00 62'],
    ['ASCII', string({ encoding: 'ascii' }), 'Hi', '02 48 69'],
    ['Latin-1', string({ encoding: 'latin1' }), '\x80é', '02 80 e9'],
    ['Windows-1252', string({ encoding: 'windows1252' }), '€\x81Ÿé', '04 80 81 9f e9'],
    ['UTF-16LE, counted in units', string({ encoding: 'utf16le' }), '\ufeff😀', '03 ff fe 3d d8 00 de'],
    ['UTF-16BE', string({ encoding: 'utf16be' }), 'A€', '02 00 41 20 ac'],
    ['a u16 count', string({ length: u16 }), 'Hi', '02 00 48 69'],
    ['a count of four bits', string({ length: bits(4) }), 'Hi', '82 94 06'],
    ['a fixed length', string({ length: 3 }), 'aé', '61 c3 a9'],
    ['the rest', string({ length: 'rest' }), 'Hi', '48 69'],
    ['terminated', terminated, 'Hi', '48 69 00'],
    [
      'a terminator is a whole unit',
      string({ encoding: 'utf16le', length: 'terminated' }),
      'AĀ',
      '41 00 00 01 00 00',
    ],
    ['padded', padded, 'é', 'c3 a9 00 00'],
    ['padded and full', padded, 'a\0cd', '61 00 63 64'],
    ['padded with spaces', string({ encoding: 'utf16be', length: 2, pad: ' ' }), 'A', '00 41 00 20'],
  ])

  // Each side of every size at which a conversion changes its method.
  const sizes = [1, 7, 8, 15, 16, 31, 32, 33, 47, 48, 63, 64, 65, 511, 1024, 1025, 4097, 20_000]

  test.each<[TextEncoding, string]>([
    ['utf8', 'abc'],
    ['utf8', '\ufeffé\0€😀'],
    ['latin1', 'aÿ'],
    ['utf16le', 'a😀'],
  ])('%s text of any length agrees with Buffer at every offset: %j', (encoding, alphabet) => {
    const points = [...alphabet]
    for (const offset of [0, 1, 4, 7]) {
      const codec = tuple([ranged(0, 2 ** offset - 1), string({ encoding, length: 'rest' })])
      for (const size of sizes) {
        const text = Array.from({ length: size }, (_, index) => points[index % points.length]).join('')
        const encoded = codec.encode([2 ** offset - 1, text])
        const expected = toBigInt(Uint8Array.from(Buffer.from(text, encoding as BufferEncoding)))
        expect(toBigInt(encoded) === ((expected + 1n) << BigInt(offset)) - 1n, `${size} at ${offset}`).toBe(
          true,
        )
        expect(codec.decodeOrThrow(encoded)[1]).toBe(text)
      }
    }
  })

  test.each(['utf8', 'utf16le'] as const)('a lone surrogate is refused at every length in %s', (encoding) => {
    for (const size of [0, ...sizes]) {
      for (const lone of ['\ud83d', '\ude00', '\ud83da', '\ude00\ud83d']) {
        expect(issueOf(string({ encoding }).tryEncode('a'.repeat(size) + lone)).code).toBe('invalid_text')
      }
    }
  })

  test.each(['80', 'c3', 'c0 80', 'e0 9f bf', 'e2 28 a1', 'ed a0 80', 'f0 8f bf bf', 'f4 90 80 80', 'ff'])(
    'the malformed UTF-8 %s is refused at every length',
    (hex) => {
      for (const size of [0, ...sizes]) {
        const malformed = fromHex('61'.repeat(size) + hex)
        expect(issueOf(string().decode(bytes().encode(malformed))).code).toBe('invalid_text')
        const shifted = tuple([bits(3), bytes()]).encode([0, malformed])
        expect(issueOf(tuple([bits(3), string()]).decode(shifted)).code).toBe('invalid_text')
      }
    },
  )

  test('long text can be written to and read from shared memory', () => {
    const text = 'é'.repeat(100)
    const shared = new Uint8Array(new SharedArrayBuffer(202))
    expect(string().encodeInto(text, shared)).toBe(202)
    expect(string().decodeOrThrow(shared)).toBe(text)
  })

  testEncodeFailures([
    [string(), 5, 'wrong_type', 'expected a string, got 5'],
    [string(), 'a\ud800', 'invalid_text', 'a lone surrogate (U+D800) at index 1'],
    [string({ encoding: 'ascii' }), 'aé', 'invalid_text', 'ASCII has no U+00E9 (at index 1)'],
    [string({ encoding: 'latin1' }), '😀', 'invalid_text', 'Latin-1 has no U+1F600 (at index 0)'],
    [string({ encoding: 'windows1252' }), '\x80', 'invalid_text', 'Windows-1252 has no U+0080 (at index 0)'],
    [string({ length: 2 }), 'aé', 'wrong_length', 'expected 2 bytes, got 3'],
    [string({ maxLength: 2 }), 'aé', 'limit_exceeded', 'the length 3 is more than 2 (maxLength)'],
    [
      string({ length: u8 }),
      'a'.repeat(300),
      'out_of_range',
      'the length 300 does not fit in 8 bits (0 to 255)',
    ],
    [terminated, 'a\0', 'invalid_text', 'the NUL at index 1 would end the text'],
    [padded, 'abcde', 'wrong_length', 'expected at most 4 bytes, got 5'],
    [padded, 'a\0', 'invalid_text', 'the final "\\u0000" would be read as padding'],
  ])
  testDecodeFailures([
    [
      struct({ id: u8, text: string() }),
      '01 05 68 65 6c',
      'truncated',
      'text: needs 40 bits, but the input has 24 left',
      { path: ['text'], bitOffset: 8 },
    ],
    [string(), 'ff ff ff ff 0f', 'truncated', 'needs 34359738360 bits, but the input has 0 left'],
    [terminated, '48 69', 'truncated', 'needs 8 bits, but the input has 0 left'],
    [
      string({ length: 'terminated', maxLength: 1 }),
      '48 69 00',
      'limit_exceeded',
      'the length 2 is more than 1 (maxLength)',
    ],
    [string({ maxLength: 2 }), '7f', 'limit_exceeded', 'the length 127 is more than 2 (maxLength)'],
    [string(), '01 ff', 'invalid_text', 'the bytes are not valid UTF-8'],
    [string({ encoding: 'ascii' }), '01 80', 'invalid_text', 'the byte 128 (at index 0) is not ASCII'],
    [string({ encoding: 'utf16le' }), '01 00 dc', 'invalid_text', 'a lone surrogate (U+DC00) at index 0'],
  ])
  testDefinitionErrors([
    [() => string({ pad: ' ' }), 'string: pad needs a fixed length'],
    [() => string({ length: 4, pad: 'é' }), 'string: pad must be one ASCII character, got "é"'],
    [() => string({ length: 4, maxLength: 3 }), 'string: length must be an integer from 0 to 3, got 4'],
  ])
})

describe('bytes', () => {
  testLayoutsAtEveryOffset([
    ['counted', bytes(), fromHex('de ad'), '02 de ad'],
    ['empty', bytes(), fromHex(''), '00'],
    ['a fixed length', bytes({ length: 2 }), fromHex('de ad'), 'de ad'],
    ['the rest', bytes({ length: 'rest' }), fromHex('de ad'), 'de ad'],
    ['a count of two bytes', bytes(), fromHex('a5'.repeat(200)), `c8 01 ${'a5'.repeat(200)}`],
  ])

  test('a Buffer goes in, and a copy that is a plain Uint8Array comes out', () => {
    const input = Buffer.from(bytes().encode(Buffer.from([1, 2])))
    const value = bytes().decodeOrThrow(input)
    input.fill(0)
    expect(value).toStrictEqual(Uint8Array.of(1, 2))
  })

  testEncodeFailures([
    [bytes(), [1], 'wrong_type', 'expected a Uint8Array, got an array'],
    [bytes({ length: 2 }), fromHex('01'), 'wrong_length', 'expected 2 bytes, got 1'],
  ])
  testDecodeFailures([
    [bytes(), 'ff ff ff ff 0f', 'truncated', 'needs 34359738360 bits, but the input has 0 left'],
  ])
  testDefinitionErrors([
    [() => bytes({ length: -1 }), 'bytes: length must be an integer of at least 0, got -1'],
    [() => bytes({ maxLength: 1.5 }), 'bytes: maxLength must be an integer of at least 0, got 1.5'],
  ])
})
