import { custom, type BitReader, type BitWriter, type Codec } from '../../index.js'
import { checkInteger, refuse, wrongType } from '../checks.js'

// Variable-length integers. The first byte's leading ones count the extra bytes, and its other bits hold the value's
// lowest bits.

const MAX_U32 = 0xffffffff
const MAX_U64 = 0xffffffffffffffffn

export const vlqU32: Codec<number> = /* @__PURE__ */ custom({
  name: 'gridmate.vlqU32',
  minBits: 8,
  maxBits: 40,
  examples: [0, 127, 128, MAX_U32],
  write: writeU32,
  read: readU32,
})

export const vlqU64: Codec<bigint> = /* @__PURE__ */ custom({
  name: 'gridmate.vlqU64',
  minBits: 8,
  maxBits: 72,
  examples: [0n, 127n, 128n, 0xffffffffffffffn, 0x100000000000000n, MAX_U64],
  write: writeU64,
  read: readU64,
})

function writeU32(writer: BitWriter, value: number): void {
  const extra = Math.floor((31 - Math.clz32(checkInteger(value, 0, MAX_U32) | 1)) / 7)
  writer.writeBits(firstByte(extra, value), 8)
  writer.writeBits(value >>> lowBits(extra), extra * 8)
}

function readU32(reader: BitReader): number {
  const first = reader.readBits(8)
  const extra = extraBytes(first)
  if (extra > 4) reader.fail('out_of_range', 'a 32-bit VLQ takes more than 5 bytes')
  return checkInteger(
    (first & lowMask(extra)) + reader.readBits(extra * 8) * (1 << lowBits(extra)),
    0,
    MAX_U32,
  )
}

function writeU64(writer: BitWriter, value: bigint): void {
  if (typeof value !== 'bigint') wrongType('a bigint', value)
  if (value < 0n || value > MAX_U64) refuse('out_of_range', `${value} is outside 0 to ${MAX_U64}`)
  let extra = 0
  while (extra < 8 && value >> BigInt(7 * (extra + 1)) > 0n) extra++
  writer.writeBits(firstByte(extra, Number(value & 0x7fn)), 8)
  let rest = value >> BigInt(lowBits(extra))
  for (let byte = 0; byte < extra; byte++, rest >>= 8n) writer.writeBits(Number(rest & 0xffn), 8)
}

function readU64(reader: BitReader): bigint {
  const first = reader.readBits(8)
  const extra = extraBytes(first)
  const rest = reader.readBytes(extra).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n)
  return (rest << BigInt(lowBits(extra))) | BigInt(first & lowMask(extra))
}

function firstByte(extra: number, value: number): number {
  return ((0xff00 >>> extra) & 0xff) | (value & lowMask(extra))
}

function extraBytes(first: number): number {
  return Math.clz32(~(first << 24))
}

function lowBits(extra: number): number {
  return Math.max(7 - extra, 0)
}

function lowMask(extra: number): number {
  return 0x7f >>> extra
}
