import { float32, float64, halfCode, NAN_32, NAN_64_HIGH, swapBytes, words } from '../../bits/ieee.js'
import { EXACT_TURNS, gridScale, packedLanes } from '../codes.js'
import { isBigEndian } from '../interpreter/number.js'
import type { ByteOrder, FloatNode, GridNode, IntNode, PackedNode } from '../node.js'
import type { Output } from './output.js'
import { maskOf } from './source.js'

export function writeInt(out: Output, { min, max, bits, signed, order }: IntNode, value: string): void {
  const { source } = out
  const isWord = min >= -(2 ** 31) && max < 2 ** 31
  const notInteger = isWord ? `(${value} | 0) !== ${value}` : `!Number.isInteger(${value})`
  if (isWord && min === 0 && (max & (max + 1)) === 0) source.failIf(`(${value} & ${max}) !== ${value}`)
  else source.failIf(`${notInteger} || ${value} < ${min} || ${value} > ${max}`)
  if (bits === 'varint') return writeVarint(out, value, signed)
  const code = signed || min === 0 ? value : source.define('offset', `${value} - ${source.constant(min)}`)
  if (bits <= 32) return putWord(out, `${code} & ${maskOf(bits)}`, bits, order)
  putWords(out, `${code} | 0`, `Math.floor(${code} / ${2 ** 32}) & ${maskOf(bits - 32)}`, bits, order)
}

function writeVarint(out: Output, value: string, signed: boolean): void {
  const { source } = out
  const magnitude = signed ? source.define('magnitude', `${value} < 0 ? -${value} - 1 : ${value}`) : value
  const first = signed ? `(${magnitude} & 63) << 1 | (${value} < 0 ? 1 : 0)` : `${value} & 127`
  const above = (number: string, bits: number): string =>
    `${number} < ${2 ** 31} ? ${number} >> ${bits} : Math.floor(${number} / ${2 ** bits})`
  const rest = source.variable('rest', above(magnitude, signed ? 6 : 7))
  out.put(`${first} | (${rest} > 0 ? 128 : 0)`, 8)
  out.loop(`while (${rest} > 0)`, () => {
    out.put(`${rest} & 127 | (${rest} > 127 ? 128 : 0)`, 8)
    source.add(`${rest} = ${above(rest, 7)}`)
  })
}

export function writeFloat(out: Output, { bits, order }: FloatNode, value: string): void {
  const { source } = out
  source.failIf(`typeof ${value} !== 'number'`)
  const word = (index: number, nan: number): string =>
    `(${value} === ${value} ? ${source.constant(words)}[${index}] : ${nan})`
  if (bits === 32) {
    const code = `(${source.constant(float32)}[0] = ${value}, ${word(0, NAN_32)})`
    return isBigEndian(order, out.variant) ? putWord(out, code, 32, order) : out.put(code, 32, value)
  }
  source.add(`${source.constant(float64)}[0] = ${value}`)
  if (bits === 16) putWord(out, `${source.constant(halfCode)}()`, 16, order)
  else putWords(out, word(0, 0), word(1, NAN_64_HIGH), 64, order)
}

export function writeGrid(out: Output, node: GridNode, input: string): void {
  const { source } = out
  const { bits, steps, multiples, outside } = node
  const [min, max, scale] = [node.min, node.max, gridScale(node)].map((number) => source.constant(number))
  source.failIf(`typeof ${input} !== 'number'`)
  if (outside === 'wrap') {
    source.failIf(`${input} - ${input} !== 0`)
    const angle = `(Math.abs(${input}) > ${node.max * EXACT_TURNS} ? ${input} % ${max} : ${input})`
    return out.put(`Math.floor(${angle} * ${scale} + 0.5) & ${maskOf(bits)}`, bits)
  }
  const value =
    outside === 'clamp' ? source.define('clamped', `Math.min(Math.max(${input}, ${min}), ${max})`) : input
  source.failIf(`!(${value} >= ${min} && ${value} <= ${max})`)
  // The sum is never negative, so truncating it is rounding down.
  if (!multiples) return out.put(`(${value} - ${min}) * ${scale} + 0.5 | 0`, bits)
  const code = `Math.floor(${value} * ${scale} + 0.5) - ${source.constant(multiples.first)}`
  const endsRoundInside = [node.min, node.max].every(
    (end, index) => Math.floor(end * gridScale(node) + 0.5) - multiples.first === index * steps,
  )
  out.put(endsRoundInside ? `${code} | 0` : `Math.min(Math.max(${code}, 0), ${steps}) | 0`, bits)
}

export function writePacked(out: Output, { widths, pack }: PackedNode, value: string): void {
  const { source } = out
  const lanes = source.constant(packedLanes)
  source.add(`${source.constant(pack)}(${value}, ${lanes})`)
  widths.forEach((bits, lane) => out.put(`${lanes}[${lane}]`, bits))
}

function putWord(out: Output, code: string, bits: number, order: ByteOrder): void {
  out.put(
    isBigEndian(order, out.variant) ? `${out.source.constant(swapBytes)}(${code}, ${bits})` : code,
    bits,
  )
}

function putWords(out: Output, low: string, high: string, bits: number, order: ByteOrder): void {
  // Both are named first: a put may end the run, and its floats pass through the same scratch words.
  const lowWord = out.source.define('low', low)
  const highWord = out.source.define('high', high)
  const highFirst = isBigEndian(order, out.variant)
  if (highFirst) putWord(out, highWord, bits - 32, order)
  putWord(out, lowWord, 32, order)
  if (!highFirst) putWord(out, highWord, bits - 32, order)
}
