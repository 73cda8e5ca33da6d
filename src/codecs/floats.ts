import type { Codec, LossyCodec } from '../core/codec.js'
import { makeCodec } from '../core/make.js'

/**
 * An IEEE 754 binary16 in 16 bits, rounded to nearest even. As IEEE prescribes, a magnitude of 65,520 or
 * more becomes infinite. `maxError` is relative, 2^−11, from 2^−14 up; below that the error is at most 2^−25.
 */
export const half: LossyCodec<number> = /* @__PURE__ */ lossyFloat(16, 11)

/**
 * An IEEE 754 binary32 in 32 bits, rounded to nearest even. A magnitude beyond about 3.4e38 becomes infinite.
 * `maxError` is relative, 2^−24, from 2^−126 up.
 */
export const f32: LossyCodec<number> = /* @__PURE__ */ lossyFloat(32, 24)

/** An IEEE 754 binary64 in 64 bits. Exact. Like `half` and `f32`, it writes every NaN as the same bits. */
export const f64: Codec<number> = /* @__PURE__ */ makeCodec({ kind: 'float', bits: 64, order: 'inherit' })

function lossyFloat(bits: 16 | 32, precision: number): LossyCodec<number> {
  return makeCodec({ kind: 'float', bits, order: 'inherit' }, { maxError: 2 ** -precision })
}
