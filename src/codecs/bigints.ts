import { demand, demandInteger } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { bigintReader, bigintWriter } from '../runtime/interpreter/bigint.js'
import { makeCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { measureInteger } from '../schema/measure.js'
import type { BigintNode } from '../schema/node.js'
import { numberNode } from './as-number.js'
import { byteOrderOf, type IntegerOptions } from './integers.js'

const BIGINT: Engine<BigintNode> = {
  measure: measureInteger,
  writer: bigintWriter,
  reader: bigintReader,
  asCount: numberNode,
}

/**
 * An unsigned bigint of any number of bits. A value outside 0 to 2^n − 1 is `out_of_range`.
 *
 * @example const uuid = bigUint(128)
 */
export function bigUint(width: number, options: IntegerOptions = {}): Codec<bigint> {
  demandInteger('bigUint', 'the width', width, 1)
  return bigintCodec({ bits: width, signed: false, order: byteOrderOf('bigUint', width, options) })
}

/** A two's complement bigint of any number of bits. A value that does not fit is `out_of_range`. */
export function bigInt(width: number, options: IntegerOptions = {}): Codec<bigint> {
  demandInteger('bigInt', 'the width', width, 1)
  return bigintCodec({ bits: width, signed: true, order: byteOrderOf('bigInt', width, options) })
}

/** Like `ranged`, for bigints: the distance from `min` in the fewest bits. */
export function bigRanged(min: bigint, max: bigint): Codec<bigint> {
  noOptions('bigRanged', arguments[2])
  demand(typeof min === 'bigint' && typeof max === 'bigint', 'bigRanged', 'min and max must be bigints')
  demand(min <= max, 'bigRanged', `min (${min}) is above max (${max})`)
  const bits = min === max ? 0 : (max - min).toString(2).length
  return bigintCodec({ bits, signed: false, order: 'little', range: { min, max } })
}

/** 64 bits, 0 to 2^64 − 1, as a bigint. */
export const u64: Codec<bigint> = /* @__PURE__ */ bigUint(64)
/** 64 bits, −2^63 to 2^63 − 1, as a bigint. */
export const i64: Codec<bigint> = /* @__PURE__ */ bigInt(64)

function bigintCodec(settings: Omit<BigintNode, 'kind' | 'extent'>): Codec<bigint> {
  return makeCodec(runBy(BIGINT, { kind: 'bigint', ...settings }))
}
