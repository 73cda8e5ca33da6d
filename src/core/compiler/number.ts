import {
  float32,
  float64,
  halfCode,
  halfValue,
  NAN_32,
  NAN_64_HIGH,
  swapBytes,
  words,
} from '../../bits/ieee.js'
import { isBigEndian } from '../codes.js'
import type { ByteOrder, FixedIntNode, FloatNode } from '../node.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import { maskOf, type Source } from './source.js'

export function writeInt(out: Output, { min, max, bits, signed, order }: FixedIntNode, value: string): void {
  const { source } = out
  checkInteger(source, min, max, value)
  const code = signed || min === 0 ? value : source.define('offset', `${value} - ${source.constant(min)}`)
  if (bits <= 32) return putWord(out, `${code} & ${maskOf(bits)}`, bits, order)
  putWords(out, `${code} | 0`, `Math.floor(${code} / ${2 ** 32}) & ${maskOf(bits - 32)}`, bits, order)
}

export function checkInteger(source: Source, min: number, max: number, value: string): void {
  const isWord = min >= -(2 ** 31) && max < 2 ** 31
  const notInteger = isWord ? `(${value} | 0) !== ${value}` : `!Number.isInteger(${value})`
  if (isWord && min === 0 && (max & (max + 1)) === 0) source.failIf(`(${value} & ${max}) !== ${value}`)
  else source.failIf(`${notInteger} || ${value} < ${min} || ${value} > ${max}`)
}

export function readInt(input: Input, { min, max, bits, signed, order }: FixedIntNode): string {
  const { source } = input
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

export function writeHalf(out: Output, { order }: FloatNode, value: string): void {
  const { source } = out
  source.failIf(`typeof ${value} !== 'number'`)
  source.add(`${source.constant(float64)}[0] = ${value}`)
  putWord(out, `${source.constant(halfCode)}()`, 16, order)
}

export function readHalf(input: Input, { order }: FloatNode): string {
  return input.source.define('half', `${input.source.constant(halfValue)}(${takeWord(input, 16, order)})`)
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
  putWords(out, word(0, 0), word(1, NAN_64_HIGH), 64, order)
}

export function readFloat(input: Input, { bits, order }: FloatNode): string {
  const { source } = input
  if (bits === 32 && !isBigEndian(order, input.variant)) return input.takeFloat32()
  const codes = bits === 32 ? [takeWord(input, 32, order)] : takeWords(input, 64, order)
  codes.forEach((code, index) => source.add(`${source.constant(words)}[${index}] = ${code}`))
  return source.define('float', `${source.constant(bits === 32 ? float32 : float64)}[0]`)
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

function takeWord(input: Input, bits: number, order: ByteOrder): string {
  const code = input.take(bits)
  return isBigEndian(order, input.variant) ? `${input.source.constant(swapBytes)}(${code}, ${bits})` : code
}

function takeWords(input: Input, bits: number, order: ByteOrder): [low: string, high: string] {
  if (!isBigEndian(order, input.variant)) return [input.take(32), input.take(bits - 32)]
  const high = takeWord(input, bits - 32, order)
  return [takeWord(input, 32, order), high]
}
