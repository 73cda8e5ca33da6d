import { counted, demand, demandInteger, fail, wrongType } from '../bits/fault.js'
import { swapBytes } from '../bits/ieee.js'
import type { Codec } from '../core/codec.js'
import { isBigEndian } from '../core/codes.js'
import { fixedExtent } from '../core/extent.js'
import { makeCodec } from '../core/make.js'
import type { ByteOrder } from '../core/node.js'
import { byteOrderOf, type IntegerOptions } from './integers.js'

/**
 * An unsigned bigint of any number of bits. A value outside 0 to 2^n − 1 is `out_of_range`.
 *
 * @example const uuid = bigUint(128)
 */
export function bigUint(width: number, options: IntegerOptions = {}): Codec<bigint> {
  demandInteger('bigUint', 'the width', width, 1)
  return bigintCodec(0n, (1n << BigInt(width)) - 1n, width, false, byteOrderOf('bigUint', width, options))
}

/** A two's complement bigint of any number of bits. A value that does not fit is `out_of_range`. */
export function bigInt(width: number, options: IntegerOptions = {}): Codec<bigint> {
  demandInteger('bigInt', 'the width', width, 1)
  const limit = 1n << BigInt(width - 1)
  return bigintCodec(-limit, limit - 1n, width, true, byteOrderOf('bigInt', width, options))
}

/** Like `ranged`, for bigints: the distance from `min` in the fewest bits. */
export function bigRanged(min: bigint, max: bigint): Codec<bigint> {
  demand(typeof min === 'bigint' && typeof max === 'bigint', 'bigRanged', 'min and max must be bigints')
  demand(min <= max, 'bigRanged', `min (${min}) is above max (${max})`)
  return bigintCodec(min, max, min === max ? 0 : (max - min).toString(2).length, false, 'little')
}

/** 64 bits, 0 to 2^64 − 1, as a bigint. */
export const u64: Codec<bigint> = /* @__PURE__ */ bigUint(64)
/** 64 bits, −2^63 to 2^63 − 1, as a bigint. */
export const i64: Codec<bigint> = /* @__PURE__ */ bigInt(64)

function bigintCodec(
  min: bigint,
  max: bigint,
  bits: number,
  signed: boolean,
  order: ByteOrder,
): Codec<bigint> {
  const base = signed ? 0n : min
  const lowFirst = Array.from({ length: Math.ceil(bits / 32) }, (_, word) => ({
    shift: BigInt(word * 32),
    width: Math.min(bits - word * 32, 32),
  }))
  const highFirst = [...lowFirst].reverse()
  const checkRange = (value: bigint): bigint => {
    if (value >= min && value <= max) return value
    return fail('out_of_range', `${value} is outside ${min} to ${max} (${counted(bits, 'bit')})`)
  }
  return makeCodec({
    kind: 'custom',
    description: { type: 'bigint', min: String(min), max: String(max), bits, signed, order },
    extent: fixedExtent(bits),
    write(writer, value) {
      const code = checkRange(typeof value === 'bigint' ? value : wrongType('a bigint', value)) - base
      const big = isBigEndian(order, writer)
      writer.need(bits)
      for (const { shift, width } of big ? highFirst : lowFirst) {
        const word = Number(BigInt.asIntN(32, code >> shift))
        writer.put(big ? swapBytes(word, width) : word, width)
      }
    },
    read(reader) {
      const big = isBigEndian(order, reader)
      reader.need(bits)
      let code = 0n
      for (const { shift, width } of big ? highFirst : lowFirst) {
        const word = reader.take(width)
        code |= BigInt(big ? swapBytes(word, width) : word) << shift
      }
      return signed ? BigInt.asIntN(bits, code) : checkRange(code + base)
    },
  })
}
