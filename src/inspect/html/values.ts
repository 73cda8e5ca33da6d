import { hex } from '../../bits/hex.js'
import { halfValue } from '../../bits/ieee.js'
import { fromUnits } from '../../bits/text/encoding.js'
import { SMALLEST_THREE } from '../../codecs/quaternion.js'
import { OCTAHEDRAL } from '../../codecs/unit-vector.js'
import type { PackedNode } from '../../schema/node.js'
import { unpackValue } from '../../schema/packing.js'
import type { Reading, TextEncoding } from './format.js'

// Values from bits. The viewer shows them, and the page's writer checks with the same functions that it can.

const PACKINGS = [SMALLEST_THREE, OCTAHEDRAL]

/** A run of bits. */
export interface Bits {
  readonly bytes: Uint8Array
  readonly start: number
  readonly count: number
  /** Inside `msbFirst`, the start of one of the group's bytes. */
  readonly mirroredFrom: number | undefined
}

/** The value as text, with a string in quotes. Text and bytes are cut after about `maxBytes`. */
export function readValue(reading: Reading, bits: Bits, maxBytes = Infinity): string {
  const text = plainText(reading, bits, maxBytes)
  return reading.names?.[text] ?? text
}

function plainText(reading: Reading, bits: Bits, maxBytes: number): string {
  const shown = { ...bits, count: Math.min(bits.count, maxBytes * 8) }
  const ellipsis = shown.count < bits.count ? '…' : ''
  switch (reading.kind) {
    case 'int': {
      const code = codeOf(bits, reading.bigEndian)
      return String(reading.signed ? BigInt.asIntN(bits.count, code) : code + BigInt(reading.min))
    }
    case 'varint': {
      const code = bytesOf(bits).reduceRight((high, byte) => (high << 7n) | BigInt(byte & 127), 0n)
      return String(reading.signed ? (code >> 1n) ^ -(code & 1n) : code)
    }
    case 'float':
      return floatText(codeOf(bits, reading.bigEndian), bits.count)
    case 'grid': {
      const { min, max, steps, multiples } = reading
      const code = numberAt(bits, 0, bits.count)
      const value = multiples
        ? ((code + multiples.first) * multiples.numerator) / multiples.denominator
        : min + ((max - min) * code) / steps
      return String(Number(value.toPrecision(10)))
    }
    case 'packed': {
      let end = 0
      const lanes = Int32Array.from(reading.widths, (width) => numberAt(bits, (end += width) - width, width))
      const packing = PACKINGS.find(({ name }) => name === reading.packing)
      const axes = Object.entries(unpackValue({ packing, bits: reading.bits } as PackedNode, lanes) as object)
      return `{ ${axes.map(([axis, value]) => `${axis}: ${Number(value.toPrecision(6))}`).join(', ')} }`
    }
    case 'text':
      return JSON.stringify(textOf(shown, reading.encoding)) + ellipsis
    case 'bytes':
      return `<${hex(bytesOf(shown))}${ellipsis}>`
    case 'stored':
      return ''
  }
}

/** Up to 32 bits as an unsigned number. */
export function numberAt({ bytes, start, mirroredFrom }: Bits, offset: number, count: number): number {
  let code = 0
  for (let index = 0; index < count; index++) {
    const at = start + offset + index
    const bit = mirroredFrom === undefined ? at : mirroredFrom + ((at - mirroredFrom) ^ 7)
    const digit = (bytes[Math.floor(bit / 8)]! >> (bit & 7)) & 1
    code |= digit << (mirroredFrom === undefined ? index : count - 1 - index)
  }
  return code >>> 0
}

export function bytesOf(bits: Bits): Uint8Array {
  const { bytes, start, count, mirroredFrom = 0 } = bits
  if (start % 8 === 0 && mirroredFrom % 8 === 0) return bytes.subarray(start / 8, (start + count) / 8)
  return new Uint8Array(Math.floor(count / 8)).map((_, index) => numberAt(bits, index * 8, 8))
}

const decoders = /* @__PURE__ */ new Map<TextEncoding, TextDecoder>()

export function textOf(bits: Bits, encoding: TextEncoding): string {
  const bytes = bytesOf(bits)
  // To a `TextDecoder`, latin1 is Windows-1252.
  if (encoding === 'latin1') return fromUnits(bytes.length, (index) => bytes[index]!)
  if (!decoders.has(encoding)) decoders.set(encoding, new TextDecoder(encoding, { ignoreBOM: true }))
  return decoders.get(encoding)!.decode(bytes)
}

function codeOf(bits: Bits, bigEndian: boolean): bigint {
  const isHighFirst = bigEndian || bits.mirroredFrom !== undefined
  let code = 0n
  for (let offset = 0; offset < bits.count; offset += 8) {
    const count = Math.min(8, bits.count - offset)
    const piece = BigInt(numberAt(bits, offset, count))
    code = isHighFirst ? (code << BigInt(count)) | piece : code | (piece << BigInt(offset))
  }
  return code
}

/** The fewest digits that give the same float again. */
function floatText(code: bigint, width: number): string {
  const view = new DataView(new ArrayBuffer(8))
  view.setBigUint64(0, code)
  const value =
    width === 64 ? view.getFloat64(0) : width === 32 ? view.getFloat32(4) : halfValue(Number(code))
  if (Object.is(value, -0)) return '-0'
  for (let digits = 1; width === 32 && digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits))
    if (Math.fround(rounded) === value) return String(rounded)
  }
  return String(value)
}
