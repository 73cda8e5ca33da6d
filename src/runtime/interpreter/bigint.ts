import type { BitCursor } from '../../bits/cursor.js'
import { counted, fail, wrongType } from '../../bits/fault.js'
import { int64, words } from '../../bits/ieee.js'
import { bigintRange, isBigEndian } from '../../schema/codes.js'
import type { BigintNode } from '../../schema/node.js'
import type { ReadStep, WriteStep } from '../backend.js'
import { putWord, putWordPair, takeWord, takeWordPair } from './number.js'

// Hex digits carry a long number to and from its words in linear time. Shifting it word by word would be quadratic.

export function bigintWriter(node: BigintNode): WriteStep {
  const { bits, order, range } = node
  let known: BigintNode['range']
  return (writer, value) => {
    if (typeof value !== 'bigint') return wrongType('a bigint', value)
    writer.need(bits)
    const code = checkRange(value, (known ??= bigintRange(node)), bits) - (range?.min ?? 0n)
    if (bits === 64) {
      int64[0] = code
      return putWordPair(writer, words[0]!, words[1]!, 64, order)
    }
    const count = Math.ceil(bits / 32)
    const digits = BigInt.asUintN(bits, code)
      .toString(16)
      .padStart(count * 8, '0')
    eachWord(node, writer, (index, width) => {
      const at = (count - 1 - index) * 8
      putWord(writer, parseInt(digits.slice(at, at + 8), 16), width, order)
    })
  }
}

export function bigintReader(node: BigintNode): ReadStep {
  const { bits, signed, order, range } = node
  return (reader) => {
    reader.need(bits)
    let code: bigint
    if (bits === 64) {
      takeWordPair(reader, 64, order)
      code = int64[0]!
    } else {
      const digits: string[] = Array.from({ length: Math.ceil(bits / 32) })
      eachWord(node, reader, (index, width) => {
        digits[digits.length - 1 - index] = takeWord(reader, width, order).toString(16).padStart(8, '0')
      })
      code = BigInt(`0x0${digits.join('')}`)
    }
    if (signed) return BigInt.asIntN(bits, code)
    code = BigInt.asUintN(bits, code)
    return range ? checkRange(code + range.min, range, bits) : code
  }
}

/** Visits the words in wire order. The word at index 0 is the lowest. */
function eachWord(
  { bits, order }: BigintNode,
  cursor: BitCursor,
  visit: (index: number, width: number) => void,
): void {
  const count = Math.ceil(bits / 32)
  for (let done = 0; done < count; done++) {
    const index = isBigEndian(order, cursor.ambient) ? count - 1 - done : done
    visit(index, Math.min(bits - index * 32, 32))
  }
}

export function checkRange(
  value: bigint,
  { min, max }: NonNullable<BigintNode['range']>,
  bits: number,
): bigint {
  if (value >= min && value <= max) return value
  // Printing a very long number in decimal takes far longer than reading it.
  const problem = bits > 1024 ? 'the value is outside its range' : `${value} is outside ${min} to ${max}`
  return fail('out_of_range', `${problem} (${counted(bits, 'bit')})`)
}
