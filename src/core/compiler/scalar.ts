import { EXACT_TURNS, gridScale, packedLanes, tableDecoder, tableEncoder } from '../codes.js'
import type { GridNode, PackedNode, TableNode } from '../node.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import { maskOf } from './source.js'

/** Up to this many comparisons beat a lookup. */
const MAX_COMPARED_VALUES = 8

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

export function readGrid(input: Input, { bits, steps, min, max, multiples }: GridNode): string {
  const { source } = input
  const code = `(${input.take(bits)} >>> 0)`
  if (steps < 2 ** bits - 1) source.failIf(`${code} > ${steps}`)
  if (multiples) {
    const { first, numerator, denominator } = multiples
    return source.define('real', `(${code} + ${source.constant(first)}) * ${numerator} / ${denominator}`)
  }
  const share = source.define('share', `${code} / ${steps}`)
  return source.define(
    'real',
    `${source.constant(min)} * (1 - ${share}) + ${source.constant(max)} * ${share}`,
  )
}

export function writePacked(out: Output, { widths, pack }: PackedNode, value: string): void {
  const { source } = out
  const lanes = source.constant(packedLanes)
  source.add(`${source.constant(pack)}(${value}, ${lanes})`)
  widths.forEach((bits, lane) => out.put(`${lanes}[${lane}]`, bits))
}

export function readPacked(input: Input, { widths, unpack }: PackedNode): string {
  const { source } = input
  const lanes = source.constant(packedLanes)
  const codes = widths.map((bits) => input.take(bits))
  codes.forEach((code, lane) => source.add(`${lanes}[${lane}] = ${code}`))
  return source.define('unpacked', `${source.constant(unpack)}(${lanes})`)
}

export function writeTable(out: Output, node: TableNode, value: string): void {
  const { source } = out
  if (node.values.length > MAX_COMPARED_VALUES) {
    return out.emit(node.tag, source.define('code', `${source.constant(tableEncoder(node))}(${value})`))
  }
  // Arithmetic instead of branches, which a processor cannot predict for flags.
  const matches = node.values.map((known) =>
    source.define('match', `${value} === ${source.constant(known)} | 0`),
  )
  source.failIf(`(${matches.join(' | ')}) === 0`)
  out.emit(
    node.tag,
    source.define('code', matches.map((match, index) => `${match} * ${node.codes[index]}`).join(' + ')),
  )
}

export function readTable(input: Input, node: TableNode): string {
  const { source } = input
  const { values, codes } = node
  const code = input.emit(node.tag)
  if (values.length <= 2) {
    source.failIf(`!(${codes.map((known) => `${code} === ${known}`).join(' | ')})`)
    const [first, last] = [values[0], values.at(-1)].map((value) => source.constant(value))
    return source.define('entry', `${code} === ${codes[0]} ? ${first} : ${last}`)
  }
  if (codes.some((known, index) => known !== index)) {
    return source.define('entry', `${source.constant(tableDecoder(node))}(${code})`)
  }
  source.failIf(`!(${code} in ${source.constant(values)})`)
  return source.define('entry', `${source.constant(values)}[${code}]`)
}
