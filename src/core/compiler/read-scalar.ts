import { float32, float64, halfValue, swapBytes, words } from '../../bits/ieee.js'
import { packedLanes } from '../codes.js'
import { isBigEndian } from '../interpreter/number.js'
import type { ByteOrder, FloatNode, GridNode, IntNode, PackedNode } from '../node.js'
import type { Input } from './input.js'

// Each function gives the name of the value that it read.

export function readInt(input: Input, { min, max, bits, signed, order }: IntNode): string {
  const { source } = input
  if (bits === 'varint') {
    const value = readVarint(input, signed)
    source.failIf(`${value} < ${min} || ${value} > ${max}`)
    return value
  }
  const extend = (word: string, width: number): string =>
    signed ? `(${word} << ${32 - width} >> ${32 - width})` : width === 32 ? `(${word} >>> 0)` : word
  let code: string
  if (bits <= 32) code = extend(takeWord(input, bits, order), bits)
  else {
    const [low, high] = takeWords(input, bits, order)
    code = `${extend(high, bits - 32)} * ${2 ** 32} + (${low} >>> 0)`
  }
  const value = source.define('int', signed || min === 0 ? code : `${code} + ${source.constant(min)}`)
  if (max - min < 2 ** bits - 1) source.failIf(`${value} > ${max}`)
  return value
}

function readVarint(input: Input, signed: boolean): string {
  const { source } = input
  const first = input.take(8)
  const byte = source.variable('byte', first)
  const magnitude = source.variable('magnitude', signed ? `(${first} & 127) >> 1` : `${first} & 127`)
  input.loop(`for (let weight = ${signed ? 64 : 128}; ${byte} > 127; weight *= 128)`, () => {
    source.add(`${byte} = ${input.take(8)}; ${magnitude} += (${byte} & 127) * weight`)
    source.failIf(`${byte} === 0 || weight > ${2 ** 53}`)
  })
  return signed ? source.define('int', `${first} & 1 ? -${magnitude} - 1 : ${magnitude}`) : magnitude
}

export function readFloat(input: Input, { bits, order }: FloatNode): string {
  const { source } = input
  if (bits === 16)
    return source.define('half', `${source.constant(halfValue)}(${takeWord(input, 16, order)})`)
  if (bits === 32 && !isBigEndian(order, input.variant)) return input.takeFloat32()
  const codes = bits === 32 ? [takeWord(input, 32, order)] : takeWords(input, 64, order)
  codes.forEach((code, index) => source.add(`${source.constant(words)}[${index}] = ${code}`))
  return source.define('float', `${source.constant(bits === 32 ? float32 : float64)}[0]`)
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

export function readPacked(input: Input, { widths, unpack }: PackedNode): string {
  const { source } = input
  const lanes = source.constant(packedLanes)
  const codes = widths.map((bits) => input.take(bits))
  codes.forEach((code, lane) => source.add(`${lanes}[${lane}] = ${code}`))
  return source.define('unpacked', `${source.constant(unpack)}(${lanes})`)
}

function takeWord(input: Input, bits: number, order: ByteOrder): string {
  const code = input.take(bits)
  return isBigEndian(order, input.variant) ? `${input.source.constant(swapBytes)}(${code}, ${bits})` : code
}

function takeWords(input: Input, bits: number, order: ByteOrder): [low: string, high: string] {
  if (!isBigEndian(order, input.variant)) return [input.take(32), input.take(bits - 32)]
  const high = takeWord(input, bits - 32, order)
  return [takeWord(input, 32, order), high]
}
