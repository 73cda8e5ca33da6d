import { BitReader, BitWriter, type Codec, type CodecOptions } from 'bitloom'
import { expect } from 'vitest'
import { fromHex, toHex } from '../support/bytes.js'

/** Some bits of a conformance vector. The bits around them may be anything. */
export interface Bits {
  hex: string
  bits: number
  bitOffset?: number
}

export function decodeBits<T>(codec: Codec<T>, { hex, bits, bitOffset = 0 }: Bits, options?: CodecOptions) {
  const reader = new BitReader(fromHex(hex), options)
  reader.skipBits(bitOffset)
  const value = reader.read(codec)
  expect(reader.bitOffset - bitOffset).toBe(bits)
  return value
}

export function expectEncoding<T>(codec: Codec<T>, value: T, row: Bits, options?: CodecOptions) {
  const { hex, bits, bitOffset = 0 } = row
  const writer = new BitWriter(options)
  writer.write(codec, value)
  const wire = BigInt(`0x${toHex(fromHex(hex).reverse()).replaceAll(' ', '')}`)
  const wanted = BigInt.asUintN(bits, wire >> BigInt(bitOffset))
  const bytes = Uint8Array.from({ length: Math.ceil(bits / 8) }, (_, at) =>
    Number((wanted >> BigInt(at * 8)) & 0xffn),
  )
  expect([toHex(writer.toBytes()), writer.bitOffset]).toEqual([toHex(bytes), bits])
  expect(toHex(codec.encode(value, options))).toBe(toHex(bytes))
}

export const vectorOf = (parts: number[]) => Object.fromEntries(parts.map((part, at) => ['xyzw'[at], part]))

/** Packs `[value, width]` fields from the lowest bit, with no help from the library. */
export function pack(...fields: [value: number | bigint, width: number][]) {
  const bits = fields.flatMap(([value, width]) =>
    Array.from({ length: width }, (_, bit) => Number((BigInt(value) >> BigInt(bit)) & 1n)),
  )
  const bytes = new Uint8Array(Math.ceil(bits.length / 8))
  bits.forEach((bit, at) => (bytes[at >> 3]! |= bit << (at & 7)))
  return toHex(bytes)
}
