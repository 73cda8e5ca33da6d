import type { Codec, LossyCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { FLOAT, HALF } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import type { Node } from '../schema/node.js'

/**
 * An IEEE 754 binary16 in 16 bits, rounded to nearest even. As IEEE prescribes, a magnitude of 65,520 or
 * more becomes infinite. `maxError` is relative, 2^−11, from 2^−14 up; below that the error is at most 2^−25.
 */
export const half: LossyCodec<number> = /* @__PURE__ */ lossyFloat(
  /* @__PURE__ */ runBy(HALF, { kind: 'half', bits: 16, order: 'inherit' }),
  11,
)

/**
 * An IEEE 754 binary32 in 32 bits, rounded to nearest even. A magnitude beyond about 3.4e38 becomes infinite.
 * `maxError` is relative, 2^−24, from 2^−126 up.
 */
export const f32: LossyCodec<number> = /* @__PURE__ */ lossyFloat(/* @__PURE__ */ floatNode(32), 24)

/** An IEEE 754 binary64 in 64 bits. Exact. Like `half` and `f32`, it writes every NaN as the same bits. */
export const f64: Codec<number> = /* @__PURE__ */ makeCodec(/* @__PURE__ */ floatNode(64))

function floatNode(bits: 32 | 64): Node {
  return runBy(FLOAT, { kind: 'float', bits, order: 'inherit' })
}

function lossyFloat(node: Node, precision: number): LossyCodec<number> {
  return makeCodec(node, { maxError: 2 ** -precision })
}
