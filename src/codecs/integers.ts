import { demand, demandInteger, demandOneOf } from '../bits/fault.js'
import type { Endian } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { INT, VARINT } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import { knownOptions, noOptions } from '../runtime/options.js'
import type { ByteOrder, IntNode } from '../schema/node.js'

/** Settings for an integer of whole bytes. */
export interface IntegerOptions {
  /** Default: little-endian, unless `bigEndian` or the reader or writer says otherwise. */
  readonly endian?: Endian | undefined
}

/**
 * An unsigned bit field of 1 to 53 bits. It has no byte order. A value outside 0 to 2^n − 1 is `out_of_range`.
 *
 * @example const stance = bits(2)
 */
export function bits(width: number): Codec<number> {
  noOptions('bits', arguments[1])
  demandInteger('bits', 'the width', width, 1, 53)
  return makeCodec(unsignedNode(width))
}

/**
 * An unsigned integer of 1 to 53 bits. A value outside 0 to 2^n − 1 is `out_of_range`.
 *
 * @example const port = uint(16, { endian: 'big' })
 */
export function uint(width: number, options: IntegerOptions = {}): Codec<number> {
  demandInteger('uint', 'the width', width, 1, 53)
  return makeCodec(unsignedNode(width, byteOrderOf('uint', width, options)))
}

/**
 * A two's complement integer of 1 to 53 bits. A value outside −2^(n−1) to 2^(n−1) − 1 is `out_of_range`.
 *
 * @example const lean = int(5)
 */
export function int(width: number, options: IntegerOptions = {}): Codec<number> {
  demandInteger('int', 'the width', width, 1, 53)
  const order = byteOrderOf('int', width, options)
  const limit = 2 ** (width - 1)
  return makeCodec({ ...unsignedNode(width, order), min: -limit, max: limit - 1, signed: true })
}

/**
 * An integer from `min` to `max` inclusive, as its distance from `min` in the fewest bits.
 * A value or a code outside the range is `out_of_range`.
 *
 * @example const level = ranged(1, 100) // 7 bits
 */
export function ranged(min: number, max: number): Codec<number> {
  noOptions('ranged', arguments[2])
  demandInteger('ranged', 'min', min, -Infinity)
  demandInteger('ranged', 'max', max, min)
  demand(Number.isSafeInteger(max - min), 'ranged', 'the range must span less than 2^53')
  return makeCodec({ ...unsignedNode(bitLength(max - min)), min: min + 0, max })
}

/** 8 bits, 0 to 255. */
export const u8: Codec<number> = /* @__PURE__ */ uint(8)
/** 16 bits, 0 to 65,535. */
export const u16: Codec<number> = /* @__PURE__ */ uint(16)
/** 32 bits, 0 to 4,294,967,295. */
export const u32: Codec<number> = /* @__PURE__ */ uint(32)
/** 8 bits, −128 to 127. */
export const i8: Codec<number> = /* @__PURE__ */ int(8)
/** 16 bits, −32,768 to 32,767. */
export const i16: Codec<number> = /* @__PURE__ */ int(16)
/** 32 bits, −2,147,483,648 to 2,147,483,647. */
export const i32: Codec<number> = /* @__PURE__ */ int(32)

/** 0 to 2^53 − 1 as LEB128: 8 bits up to 127, 16 up to 16,383, at most 64. A padded form is `invalid_value`. */
export const varuint: Codec<number> = /* @__PURE__ */ leb128(false)
/** Any safe integer, by zigzag and then LEB128: 8 bits from −64 to 63, at most 64. */
export const varint: Codec<number> = /* @__PURE__ */ leb128(true)

function leb128(signed: boolean): Codec<number> {
  const max = Number.MAX_SAFE_INTEGER
  return makeCodec(runBy(VARINT, { kind: 'varint', min: signed ? -max : 0, max, signed }))
}

/** @internal Takes 0 to 53 bits. */
export function unsignedNode(width: number, order: ByteOrder = 'little'): IntNode {
  return runBy(INT, { kind: 'int', min: 0, max: 2 ** width - 1, bits: width, signed: false, order })
}

/** @internal The fewest bits that hold a safe integer of at least 0. */
export function bitLength(value: number): number {
  return value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32)
}

/** @internal */
export function byteOrderOf(caller: string, width: number, options: IntegerOptions): ByteOrder {
  const { endian } = knownOptions(options, caller, ['endian'])
  if (endian !== undefined) {
    demandOneOf(caller, 'endian', endian, ['little', 'big'])
    demand(width % 8 === 0, caller, `a byte order needs whole bytes, not ${width} bits`)
  }
  return width % 8 === 0 && width > 8 ? (endian ?? 'inherit') : 'little'
}
