import { hex } from '../../bits/hex.js'
import type { Endian } from '../../bits/options.js'
import { bigintRange, fillsWidth } from '../../schema/codes.js'
import type {
  BigintNode,
  ByteOrder,
  CharArrayNode,
  DelimitedNode,
  GridNode,
  IntNode,
  TableNode,
} from '../../schema/node.js'
import type { Json } from './fingerprint.js'

/** How a codec lays out its bits, as plain JSON. `type` tells which settings there are. */
export interface Layout {
  readonly type: string
  readonly [setting: string]: Json
}

/** @internal Only a big-endian part says so, however it came to be one. */
export function endianOf(order: ByteOrder, inherited: Endian): { readonly endian?: 'big' } {
  return (order === 'inherit' ? inherited : order) === 'big' ? { endian: 'big' } : {}
}

/** @internal */
export function describeInt(node: IntNode, inherited: Endian): Layout {
  const { min, max, bits, signed, order } = node
  const range = !fillsWidth(node) && { min, max }
  return { type: signed ? 'int' : 'uint', bits, ...range, ...(bits > 8 && endianOf(order, inherited)) }
}

/** @internal */
export function describeBigint(node: BigintNode, inherited: Endian): Layout {
  const { min, max } = bigintRange(node)
  const { bits, signed, order } = node
  return { type: 'bigint', min: String(min), max: String(max), bits, signed, ...endianOf(order, inherited) }
}

/** @internal Clamping changes no code, so it does not show. */
export function describeGrid({ bits, steps, min, max, outside, multiples }: GridNode): Layout {
  if (outside === 'wrap') return { type: 'angle', bits, turn: max }
  const spacing = multiples ? { step: multiples.numerator / multiples.denominator } : { steps }
  return { type: 'quantized', bits, min: min + 0, max: max + 0, ...spacing }
}

/** @internal `tag` is the description of the table's tag. */
export function describeTable({ values, codes, open }: TableNode, tag: Layout): Layout {
  const bits = tag.type === 'uint' && tag.min === undefined ? tag.bits : undefined
  if (bits === 0) return { type: 'literal', value: toJson(values[0]) }
  if (bits === 1 && values[codes.indexOf(0)] === false && values[codes.indexOf(1)] === true)
    return { type: 'bool' }
  if (bits && values.length === 1 && values[0] === undefined) return { type: 'padding', bits, strict: true }
  const entries = values.map((value, index) => ({ code: codes[index]!, value: toJson(value) }))
  return { type: 'enumeration', tag, values: entries.sort((a, b) => a.code - b.code), ...(open && { open }) }
}

/** @internal */
export function describeDelimited({ encoding, terminator, maxLength }: DelimitedNode): Layout {
  return {
    ...(encoding ? { type: 'stringUntil', encoding: encoding.name } : { type: 'bytesUntil' }),
    terminator: hex(terminator),
    ...(maxLength !== Infinity && { maxLength }),
  }
}

/** @internal Keeping junk accepts the same bytes as skipping it, so it does not show. */
export function describeCharArray({ encoding, byteLength, junk }: CharArrayNode): Layout {
  return { type: 'charArray', encoding: encoding.name, byteLength, strict: junk === 'fail' }
}

/** @internal A value that JSON lacks becomes an object that names its type, such as `{ bigint: '1' }`. */
export function toJson(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  if (Number.isFinite(value)) return (value as number) + 0
  if (Array.isArray(value)) return value.map(toJson)
  if (typeof value !== 'object') return { [typeof value]: String(value) }
  const given = Object.entries(value).filter(([, item]) => item !== undefined)
  return Object.fromEntries(given.map(([key, item]) => [key, toJson(item)]))
}
