import { createHash } from 'node:crypto'
import { gzipSync } from 'node:zlib'
import {
  array,
  bigEndian,
  bits,
  bool,
  bytes,
  checksummed,
  crc32,
  optional,
  sizeBounds,
  string,
  struct,
  u16,
  u8,
  varuint,
} from 'bitloom'
import { fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

const DIGITS = '31 32 33 34 35 36 37 38 39'
const digits = string({ length: 9 })
const byteSum = {
  sum: u8,
  compute: (content: Uint8Array) => content.reduce((sum, byte) => (sum + byte) & 0xff, 0),
}

describe('crc32', () => {
  test("agrees with zlib's, whole or in parts", () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.nat(300), (data, cut) => {
        const zipped = gzipSync(data)
        const expected = zipped.readUInt32LE(zipped.length - 8)
        expect(crc32(data)).toBe(expected)
        expect(crc32(data.subarray(cut), crc32(data.subarray(0, cut)))).toBe(expected)
      }),
    )
  })

  test('refuses text', () => {
    expect(() => crc32('abc' as never)).toThrow('crc32: expected a Uint8Array')
  })
})

describe('checksummed', () => {
  test('CRC-32 after or before, in either byte order', () => {
    expectBytes(checksummed(digits), '123456789', `${DIGITS} 26 39 f4 cb`)
    expectBytes(bigEndian(checksummed(digits)), '123456789', `${DIGITS} cb f4 39 26`)
    expectBytes(bigEndian(checksummed(digits, { position: 'before' })), '123456789', `cb f4 39 26 ${DIGITS}`)
  })

  test('content that takes the rest leaves the checksum alone', () => {
    const rest = string({ length: 'rest' })
    expectBytes(checksummed(rest), '123456789', `${DIGITS} 26 39 f4 cb`)
    expectBytes(checksummed(rest, { position: 'before' }), '123456789', `26 39 f4 cb ${DIGITS}`)
    expect(issueOf(checksummed(rest).decode(fromHex('00 00 00'))).code).toBe('truncated')
  })

  test('any function, of any type', () => {
    const compute = (content: Uint8Array) => Uint8Array.from(createHash('md5').update(content).digest())
    const Signed = checksummed(digits, { compute, sum: bytes({ length: 16 }) })
    expectBytes(Signed, '123456789', `${DIGITS} 25f9e794323b453885f5181f1b624d0b`)
    expect(issueOf(Signed.decode(new Uint8Array(25))).code).toBe('checksum_mismatch')
  })

  test('content is padded to whole bytes, at any bit offset', () => {
    const Odd = struct({ kind: bits(4), body: checksummed(bits(9), byteSum) })
    expectBytes(Odd, { kind: 7, body: 0x123 }, '37 12 40 02')
    expect(sizeBounds(Odd)).toEqual({ minBits: 28, maxBits: 28 })
    expect(issueOf(Odd.decode(fromHex('37 32 60 02'))).code).toBe('invalid_value')
  })

  test('a mismatch points at the checksum', () => {
    const issueAt = (position: 'before' | 'after') =>
      issueOf(struct({ id: u8, body: checksummed(u8, { ...byteSum, position }) }).decode(fromHex('00 1a 2b')))
    expect(issueAt('after')).toEqual({
      code: 'checksum_mismatch',
      path: ['body'],
      bitOffset: 16,
      message: 'body: the checksum is 0x2b, but the content gives 0x1a',
    })
    expect(issueAt('before').bitOffset).toBe(8)
  })

  test('covers the message alone when written in place', () => {
    const target = new Uint8Array(5).fill(0xee)
    checksummed(u16, byteSum).encodeInto(0x0102, target, 1)
    expect(target).toEqual(fromHex('ee 02 01 03 ee'))
  })

  test('bad definitions', () => {
    expect(() => checksummed(u8, { sum: varuint })).toThrow('checksummed: sum must have a fixed size')
    expect(() => checksummed(u8, { position: 'end' as never })).toThrow('checksummed: position')
    expect(() => checksummed(u8, byteSum.compute as never)).toThrow('checksummed: ')
  })

  test('the function shows in the fingerprint by its name', () => {
    const named = (name: string) => fingerprint(checksummed(u8, { ...byteSum, name }))
    expect(named('sum')).not.toBe(named('xor'))
  })

  test('is lawful', () => {
    const inner = checksummed(optional(string()), { ...byteSum, position: 'before' })
    checkLaws(
      struct({ on: bool, body: checksummed(struct({ inner, rest: array(u16, { length: 'rest' }) })) }),
    )
  })
})
