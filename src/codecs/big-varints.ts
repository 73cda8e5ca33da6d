import { fail, wrongType } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { checkRange } from '../runtime/interpreter/bigint.js'
import { makeCodec } from '../runtime/make.js'
import { bigintRange } from '../schema/codes.js'
import { fixedExtent } from '../schema/extent.js'
import type { BigVarintNode } from '../schema/node.js'
import { numberNode } from './as-number.js'

const BIG_VARINT: Engine<BigVarintNode> = {
  measure: () => ({ ...fixedExtent(8), maxBits: 80 }),
  asCount: numberNode,
  writer(node) {
    const range = bigintRange(node)
    return (writer, value) => {
      if (typeof value !== 'bigint') return wrongType('a bigint', value)
      checkRange(value, range, node.bits)
      let rest = node.signed ? (value << 1n) ^ (value >> 63n) : value
      for (; rest > 127n; rest >>= 7n) writer.put(Number(rest & 127n) | 128, 8)
      writer.put(Number(rest), 8)
    }
  },
  reader:
    ({ signed }) =>
    (reader) => {
      let byte = reader.take(8)
      let code = BigInt(byte & 127)
      for (let shift = 7n; byte > 127; shift += 7n) {
        byte = reader.take(8)
        if (byte === 0) fail('invalid_value', 'the varint is longer than its value needs')
        if (shift === 63n && byte > 1) fail('out_of_range', 'the varint is beyond 64 bits')
        code |= BigInt(byte & 127) << shift
      }
      return signed ? (code >> 1n) ^ -(code & 1n) : code
    },
}

/** 0 to 2^64 − 1 as LEB128, as a bigint: the bytes of `varuint`, up to 80 bits. A padded form is `invalid_value`. */
export const varuint64: Codec<bigint> = /* @__PURE__ */ leb128(false)
/** −2^63 to 2^63 − 1 by zigzag and then LEB128, as a bigint: the bytes of `varint`, up to 80 bits. */
export const varint64: Codec<bigint> = /* @__PURE__ */ leb128(true)

function leb128(signed: boolean): Codec<bigint> {
  return makeCodec(runBy(BIG_VARINT, { kind: 'bigVarint', bits: 64, signed }))
}
