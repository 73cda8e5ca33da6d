import {
  bigEndian,
  BitReader,
  bits,
  BitWriter,
  bytes,
  half,
  i16,
  i32,
  i64,
  u16,
  u32,
  u64,
  type AnyCodec,
  type Codec,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex, toHex } from '../support/bytes.js'
import { hasVectors, loadVectors } from '../support/vectors.js'
import { toBigInt } from './rows.js'

describe.skipIf(!hasVectors)('bytes from outside the project', () => {
  const bigHalf = bigEndian(half)

  test.each(['half-rfc7049.json', 'half-rounding.json'])('%s', (file) => {
    type Row = { hex: string; value?: number | string; input?: number; decoded?: number | string }
    const rows = loadVectors<Row>(file)
    expect(rows).not.toHaveLength(0)
    for (const { hex, value, input = value, decoded = value } of rows) {
      expect(toHex(bigHalf.encode(Number(input)))).toBe(toHex(fromHex(hex)))
      expect(bigHalf.decodeOrThrow(fromHex(hex))).toBe(Number(decoded))
    }
  })

  type Row = { codec: string; hex: string; bits: number; bitOffset?: number; value: string }
  const integerRows: Record<string, (row: Row) => [AnyCodec, unknown]> = {
    bits: (row) => [bits(row.bits), row.value],
    bytes: (row) => [bytes({ length: row.bits / 8 }), fromHex(row.value)],
    u16: (row) => [u16, row.value],
    i16: (row) => [i16, row.value],
    u32: (row) => [u32, row.value],
    i32: (row) => [i32, row.value],
    u64: (row) => [u64, BigInt(row.value)],
    i64: (row) => [i64, BigInt(row.value)],
  }

  test.each(Object.keys(integerRows))('the %s rows of unreal.json', (name) => {
    const rows = loadVectors<Row>('unreal.json').filter(({ codec }) => codec === name)
    expect(rows).not.toHaveLength(0)
    for (const row of rows) {
      const [codec, value] = integerRows[name]!(row) as [Codec<unknown>, unknown]
      const { bitOffset = 0 } = row
      const reader = new BitReader(fromHex(row.hex))
      reader.skipBits(bitOffset)
      expect(reader.read(codec)).toStrictEqual(value)
      expect(reader.bitOffset).toBe(bitOffset + row.bits)

      const writer = new BitWriter()
      writer.write(codec, value)
      const ownBits = BigInt.asUintN(row.bits, toBigInt(fromHex(row.hex)) >> BigInt(bitOffset))
      expect(toBigInt(writer.toBytes())).toBe(ownBits)
    }
  })
})
