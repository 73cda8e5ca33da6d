import { float32, float64, NAN_32, words } from '../bits/ieee.js'
import type { Builder } from './builder.js'
import { cond, constant, eq, item, type Expression } from './form.js'

// Conversions between floats and their bits, through scratch arrays that share memory.

/** A word of the scratch memory. */
export function scratchWord(index: number): Expression {
  return item(constant(words), index)
}

/** Emits the conversion of a number to the bits of a float32, and gives them. */
export function float32Code(code: Builder, value: Expression): Expression {
  code.assign(item(constant(float32), 0), value)
  return cond(eq(value, value), scratchWord(0), NAN_32)
}

/** Emits the conversion of one word to a float32, or of a low and a high one to a float64, and gives the number. */
export function floatValue(code: Builder, ...parts: Expression[]): Expression {
  parts.forEach((word, index) => code.assign(scratchWord(index), word))
  return item(constant(parts.length === 1 ? float32 : float64), 0)
}
