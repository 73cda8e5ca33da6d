import { counted, fail, Fault, listed, show, wrongType } from '../bits/fault.js'
import type { BigintNode, ByteOrder, GridNode, IntNode, TableNode, UnionNode, VarintNode } from './node.js'

// Conversions between values and their wire codes. The compiler emits the same arithmetic.

/** The remainder is slow, so it is taken only of angles large enough to lose precision without it. */
export const EXACT_TURNS = 64

export function checkInt(node: IntNode | VarintNode, value: unknown): number {
  if (typeof value !== 'number' || Math.floor(value) !== value) return wrongType('an integer', value)
  const { min, max } = node
  if (value >= min && value <= max) return value
  const range = `${min} to ${max}`
  const isFull = node.kind === 'int' && fillsWidth(node)
  const problem = isFull ? `does not fit in ${counted(node.bits, 'bit')} (${range})` : `is outside ${range}`
  return fail('out_of_range', `${value} ${problem}`)
}

/** Whether the range is all that the width holds, as it is for `uint` and `int`. */
export function fillsWidth({ min, max, bits, signed }: IntNode): boolean {
  return max - min === 2 ** bits - 1 && (signed || min === 0)
}

/** The least and the greatest value. They are as long as the codes, so ask only with a value in hand. */
export function bigintRange({
  bits,
  signed,
  range,
}: Pick<BigintNode, 'bits' | 'signed' | 'range'>): NonNullable<BigintNode['range']> {
  if (range) return range
  const limit = 1n << BigInt(signed ? bits - 1 : bits)
  return { min: signed ? -limit : 0n, max: limit - 1n }
}

export function checkNumber(value: unknown): number {
  return typeof value === 'number' ? value : wrongType('a number', value)
}

export function gridScale({ min, max, steps, multiples }: GridNode): number {
  return multiples ? multiples.denominator / multiples.numerator : steps / (max - min)
}

/** The code is an int32 for a wrapping grid, so mask it to the node's width. */
export function gridCode(node: GridNode, input: unknown): number {
  const { min, max, multiples, outside } = node
  let value = checkNumber(input)
  if (outside === 'wrap') {
    if (value - value !== 0) fail('out_of_range', `${value} is not a finite angle`)
    if (Math.abs(value) > max * EXACT_TURNS) value %= max
    return Math.floor(value * gridScale(node) + 0.5) | 0
  }
  if (outside === 'clamp') value = Math.min(Math.max(value, min), max)
  if (!(value >= min && value <= max)) fail('out_of_range', `${value} is outside ${min} to ${max}`)
  if (!multiples) return Math.floor((value - min) * gridScale(node) + 0.5)
  return Math.min(Math.max(Math.floor(value * gridScale(node) + 0.5) - multiples.first, 0), node.steps)
}

export function gridValue({ min, max, steps, multiples }: GridNode, code: number): number {
  if (code > steps) fail('out_of_range', `the code ${code} is above the largest, ${steps}`)
  if (multiples) return ((code + multiples.first) * multiples.numerator) / multiples.denominator
  // Interpolating between both ends, instead of adding steps to `min`, makes the ends and the midpoint exact.
  const share = code / steps
  return min * (1 - share) + max * share
}

export function tableEncoder({ values, codes, open }: TableNode): (value: unknown) => number {
  const codeOf = new Map(values.map((value, index) => [value, codes[index]!]))
  return (value) => {
    const code = codeOf.get(value)
    if (code !== undefined) return code
    if (open && Number.isInteger(value)) {
      const name = values[codes.indexOf(value as number)]
      return name === undefined
        ? (value as number)
        : fail('invalid_value', `${value} would be read as ${show(name)}`)
    }
    const sameType = values.some((known) => typeof known === typeof value)
    return fail(sameType ? 'out_of_range' : 'wrong_type', `expected ${listed(values)}, got ${show(value)}`)
  }
}

export function tableDecoder({ values, codes, open }: TableNode): (code: number) => unknown {
  const indexOf = new Map(codes.map((code, index) => [code, index]))
  return (code) => {
    const index = indexOf.get(code)
    if (index !== undefined) return values[index]
    if (open) return code
    if (values[0] === undefined) fail('invalid_value', 'the padding is not all zeros')
    return fail('unknown_tag', `expected ${listed(codes)}, read ${code}`)
  }
}

/** Gives the index of a value's case. */
export function casePicker({ by, cases }: UnionNode): (value: unknown) => number {
  if (by.rule === 'function') return by.pick
  if (by.rule === 'absence') return (value) => (value === by.absent ? 0 : 1)
  const indexOf = new Map<unknown, number>(cases.map(({ name }, index) => [name, index]))
  return (value) => {
    const name = checkObject(value)[by.key]
    const index = indexOf.get(name)
    if (index !== undefined) return index
    throw new Fault('unknown_tag', `expected ${listed([...indexOf.keys()])}, got ${show(name)}`, undefined, [
      by.key,
    ])
  }
}

/** Checks a length against its definition. `fixed` is the only length allowed, if there is one. */
export function checkLength(count: unknown, unit: string, maxLength: number, fixed?: number): number {
  if (!Number.isInteger(count) || (count as number) < 0)
    fail('out_of_range', `${show(count)} is not a length`)
  const length = count as number
  if (fixed !== undefined && length !== fixed)
    fail('wrong_length', `expected ${counted(fixed, unit)}, got ${length}`)
  if (length > maxLength) fail('limit_exceeded', `the length ${length} is more than ${maxLength} (maxLength)`)
  return length
}

export function checkObject(value: unknown): Readonly<Record<string | number, unknown>> {
  if (typeof value !== 'object' || value === null) wrongType('an object', value)
  return value as Record<string, unknown>
}

export function checkArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : wrongType('an array', value)
}

export function isBigEndian(order: ByteOrder, inForce: { readonly bigEndian: boolean }): boolean {
  return order === 'inherit' ? inForce.bigEndian : order === 'big'
}
