import { fail, show, wrongType } from '../bits/fault.js'
import { float64, halfCode, halfValue } from '../bits/ieee.js'
import { checkNumber } from '../schema/codes.js'
import type { Form } from './form.js'

/** The numbers that JSON lacks, by the strings that stand for them. */
const NAMED_NUMBERS: ReadonlyMap<unknown, number> = /* @__PURE__ */ new Map([
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
  ['-0', -0],
])

export function numberToJson(value: number): number | string {
  if (Object.is(value, -0)) return '-0'
  return Number.isFinite(value) ? value : String(value)
}

export function numberFromJson(json: unknown): number {
  if (typeof json !== 'number') return NAMED_NUMBERS.get(json) ?? wrongType('a number', json)
  // `JSON.parse` turns 1e999 into Infinity.
  return Number.isFinite(json)
    ? json
    : fail('out_of_range', `a number must be finite, or the string "${json}"`)
}

export const NUMBER: Form = { toJson: (value) => numberToJson(checkNumber(value)), fromJson: numberFromJson }

export const INTEGER: Form = { toJson: checkInteger, fromJson: checkInteger }

export function checkInteger(value: unknown): number {
  // Adding 0 turns −0 into 0, since an integer has only one zero.
  if (Number.isSafeInteger(value)) return (value as number) + 0
  if (!Number.isInteger(value)) return wrongType('an integer', value)
  return fail('out_of_range', `${value} is too large to be exact`)
}

/** A string of digits. `bits` bounds its length, since parsing a very long one takes a long time. */
export function bigintForm(bits: number): Form {
  const maxLength = Math.ceil(bits * Math.log10(2)) + 1
  return {
    toJson: (value) => (typeof value === 'bigint' ? String(value) : wrongType('a bigint', value)),
    fromJson(json) {
      if (Number.isSafeInteger(json)) return BigInt(json as number)
      if (Number.isInteger(json))
        fail('out_of_range', `${json} is too large to be exact as a JSON number: put its digits in quotes`)
      if (typeof json !== 'string' || !/^-?\d+$/.test(json))
        wrongType('an integer in quotes, such as "42"', json)
      // A range such as 10^30 to 10^30 + 9 takes few bits, so short strings always pass.
      if (json.length > Math.max(maxLength, 10_000)) fail('out_of_range', `${show(json)} has too many digits`)
      return BigInt(json)
    },
  }
}

export function floatForm(bits: 16 | 32 | 64): Form {
  if (bits === 64) return NUMBER
  const [round, shorten] = bits === 32 ? [Math.fround, shortestFloat32] : [roundToHalf, shortestHalf]
  return {
    toJson: (value) => numberToJson(shorten(round(checkNumber(value)))),
    fromJson(json) {
      const given = numberFromJson(json)
      const value = round(given)
      if (Object.is(value, given)) return value
      // A fraction may be rounded, but a whole number, such as an amount of gold, must not change.
      const isLost =
        value === 0 || !Number.isFinite(value) || (Number.isInteger(given) && shorten(value) !== given)
      return isLost
        ? fail(
            'out_of_range',
            `a ${bits}-bit float cannot hold ${given}, which would become ${shorten(value)}`,
          )
        : value
    },
  }
}

/** Up to 10^22, a power of ten is exact as a double. */
const POWERS_OF_TEN = /* @__PURE__ */ Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))

/** The number with the fewest digits that rounds to this 32-bit float. */
export function shortestFloat32(value: number): number {
  const size = Math.abs(value)
  if (size < 2 ** 24 && Number.isInteger(value)) return value
  if (!(size >= 1e-12 && size < 1e6)) return shortestByPrinting(value, Math.fround)
  // Much quicker than printing. Six digits always survive a float, so a shorter form is that one without its zeros.
  for (let decimals = 5 - Math.floor(Math.log10(size)); ; decimals++) {
    const scale = POWERS_OF_TEN[decimals]!
    const candidate = Math.round(value * scale) / scale
    if (Math.fround(candidate) === value) return candidate
  }
}

function shortestHalf(value: number): number {
  // A half's largest value is 65504, which should not print as 65500.
  return Number.isInteger(value) ? value : shortestByPrinting(value, roundToHalf)
}

function shortestByPrinting(value: number, round: (value: number) => number): number {
  if (!Number.isFinite(value)) return value
  for (let digits = 1; ; digits++) {
    const candidate = Number(value.toPrecision(digits))
    if (round(candidate) === value) return candidate
  }
}

function roundToHalf(value: number): number {
  float64[0] = value
  return halfValue(halfCode())
}
