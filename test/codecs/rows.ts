import {
  bits,
  BitWriter,
  sizeBounds,
  tuple,
  type AnyCodec,
  type Codec,
  type CodecOptions,
  type IssueCode,
  type Path,
} from 'bitloom'
import { expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

type Layout = [name: string, codec: AnyCodec, value: unknown, hex: string]

/** A test for each row: the bytes both ways, and that their size is within the stated bounds. */
export function testLayouts(rows: Layout[]) {
  test.each(rows)('%s', (_, anyCodec, value, hex) => {
    const codec = anyCodec as Codec<unknown>
    expectBytes(codec, value, hex)
    // A call with options takes another route than one without.
    expectBytes(codec, value, hex, {})
    const writer = new BitWriter()
    writer.write(codec, value)
    const { minBits, maxBits } = sizeBounds(codec)
    expect(writer.bitOffset).toBeGreaterThanOrEqual(minBits)
    expect(writer.bitOffset).toBeLessThanOrEqual(maxBits)
  })
}

/** As `testLayouts`, and again 1 to 7 bits into a byte, where the same bits must appear, moved up. */
export function testLayoutsAtEveryOffset(rows: Layout[]) {
  testLayouts(rows)
  test.each(rows)('%s, at odd offsets', (_, anyCodec, value, hex) => {
    const codec = anyCodec as Codec<unknown>
    for (let offset = 1; offset < 8; offset++) {
      const ones = 2 ** offset - 1
      const shifted = tuple([bits(offset), codec])
      const bytes = shifted.encode([ones, value])
      expect(toBigInt(bytes)).toBe((toBigInt(fromHex(hex)) << BigInt(offset)) | BigInt(ones))
      expect(shifted.decodeOrThrow(bytes)).toStrictEqual([ones, value])
    }
  })
}

/** The bytes as one little-endian number, whose bit n is the message's bit n. */
export const toBigInt = (bytes: Uint8Array) => BigInt(`0x0${toHex(bytes.toReversed()).replaceAll(' ', '')}`)

type Failure<Input> = [
  codec: AnyCodec,
  input: Input,
  code: IssueCode,
  message: string,
  place?: { path?: Path; bitOffset?: number; options?: CodecOptions },
]

/** A test for each value that must be refused. The path is empty and the offset 0 unless given. */
export function testEncodeFailures(rows: Failure<unknown>[]) {
  for (const [codec, value, code, message, { path = [], bitOffset = 0, options } = {}] of rows) {
    test(`encoding: ${message}`, () => {
      const result = (codec as Codec<unknown>).tryEncode(value, options)
      expect(issueOf(result)).toStrictEqual({ code, path, bitOffset, message })
    })
  }
}

/** The same for bytes, given in hex. */
export function testDecodeFailures(rows: Failure<string>[]) {
  for (const [codec, hex, code, message, { path = [], bitOffset = 0, options } = {}] of rows) {
    test(`decoding: ${message}`, () => {
      const result = (codec as Codec<unknown>).decode(fromHex(hex), options)
      expect(issueOf(result)).toStrictEqual({ code, path, bitOffset, message })
    })
  }
}

/** A test for each definition that must be refused as it is built. */
export function testDefinitionErrors(rows: [define: () => unknown, message: string][]) {
  for (const [define, message] of rows) {
    test(`defining: ${message}`, () => expect(define).toThrow(new TypeError(message)))
  }
}
