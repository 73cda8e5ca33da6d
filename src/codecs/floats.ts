import type { Codec, LossyCodec } from '../core/codec.js'
import { HALF } from '../core/engines.js'
import { makeCodec } from '../core/make.js'
import type { FloatNode } from '../core/node.js'

/**
 * An IEEE 754 binary16 in 16 bits, rounded to nearest even. As IEEE prescribes, a magnitude of 65,520 or
 * more becomes infinite. `maxError` is relative, 2^−11, from 2^−14 up; below that the error is at most 2^−25.
 */
export const half: LossyCodec<number> = /* @__PURE__ */ lossyFloat(
  { kind: 'float', engine: HALF, bits: 16, order: 'inherit' },
  11,
)

/**
 * An IEEE 754 binary32 in 32 bits, rounded to nearest even. A magnitude beyond about 3.4e38 becomes infinite.
 * `maxError` is relative, 2^−24, from 2^−126 up.
 */
export const f32: LossyCodec<number> = /* @__PURE__ */ lossyFloat(
  { kind: 'float', bits: 32, order: 'inherit' },
  24,
)

/** An IEEE 754 binary64 in 64 bits. Exact. Like `half` and `f32`, it writes every NaN as the same bits. */
export const f64: Codec<number> = /* @__PURE__ */ makeCodec({ kind: 'float', bits: 64, order: 'inherit' })

function lossyFloat(node: FloatNode, precision: number): LossyCodec<number> {
  return makeCodec(node, { maxError: 2 ** -precision })
}
