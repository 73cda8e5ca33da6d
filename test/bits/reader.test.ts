import { BitReader, CodecError, string, struct, u16, u8 } from 'bitloom'
import { expect, test } from 'vitest'
import { testDefinitionErrors, toBigInt } from '../codecs/rows.js'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

test('reads bits, bytes and codecs in sequence', () => {
  const reader = new BitReader(fromHex('eb dd 2a 01 ff 07'))
  expect([reader.readBool(), reader.readBits(3), reader.readBits(0)]).toEqual([true, 5, 0])
  expect(toHex(reader.readBytes(2))).toBe('de ad')
  expect(reader.read(u8)).toBe(0x12)
  expect([reader.bitOffset, reader.remainingBits]).toEqual([28, 20])
  reader.align()
  reader.skipBits(8)
  expect(valueOf(reader.tryRead(u8))).toBe(7)
  expect(reader.remainingBits).toBe(0)
})

test('reads every width at every offset', () => {
  const bytes = fromHex('ef be ad de fe ca a5 f1')
  for (let offset = 0; offset <= 8; offset++) {
    for (let width = 0; width <= 53; width++) {
      const reader = new BitReader(bytes)
      reader.skipBits(offset)
      expect(reader.readBits(width)).toBe(Number(BigInt.asUintN(width, toBigInt(bytes) >> BigInt(offset))))
    }
  }
})

test.each<[string, (reader: BitReader) => unknown]>([
  ['readBits', (reader) => reader.readBits(14)],
  ['readBytes', (reader) => reader.readBytes(2)],
  ['readBytes of a huge count', (reader) => reader.readBytes(2 ** 50)],
  ['skipBits', (reader) => reader.skipBits(14)],
  ['read', (reader) => reader.read(string())],
])('%s past the end of a view fails and moves nothing', (_, read) => {
  const reader = new BitReader(new Uint8Array(1000).fill(0x21).subarray(3, 5))
  reader.skipBits(3)
  expect(() => read(reader)).toThrow(
    expect.objectContaining({ name: 'CodecError', code: 'truncated', bitOffset: 3 }),
  )
  expect(reader.readBits(13)).toBe(0x2121 >> 3)
  expect(() => reader.readBool()).toThrow(CodecError)
})

test('tryRead gives a plain issue and moves nothing', () => {
  const reader = new BitReader(fromHex('01 02'))
  expect(issueOf(reader.tryRead(struct({ a: u8, b: u16 })))).toStrictEqual({
    code: 'truncated',
    path: ['b'],
    bitOffset: 8,
    message: 'b: needs 16 bits, but the input has 8 left',
  })
  expect(reader.read(u16)).toBe(0x0201)
})

test('a big-endian reader swaps codecs, but not raw bits', () => {
  const reader = new BitReader(fromHex('00 01 02 00'), { endian: 'big' })
  expect([reader.read(u16), reader.readBits(16)]).toEqual([1, 2])
})

test('fail throws an issue at the current bit', () => {
  const reader = new BitReader(fromHex('00'))
  reader.skipBits(5)
  const issue = { code: 'invalid_value', path: [], bitOffset: 5, message: 'not a save file' } as const
  expect(() => reader.fail('invalid_value', 'not a save file')).toThrow(new CodecError(issue))
})

test('refuses what is not bytes, and more bytes than maxBytes', () => {
  expect(() => new BitReader([1] as never)).toThrow(expect.objectContaining({ code: 'wrong_type' }))
  expect(() => new BitReader(new Uint8Array(3), { maxBytes: 2 })).toThrow(
    '3 bytes are more than 2 (maxBytes)',
  )
})

testDefinitionErrors([
  [
    () => new BitReader(fromHex('00')).readBits(54),
    'readBits: count must be an integer from 0 to 53, got 54',
  ],
  [
    () => new BitReader(fromHex('00')).skipBits(-1),
    'skipBits: count must be an integer of at least 0, got -1',
  ],
])
