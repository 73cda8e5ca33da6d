/** Any decimal of this many characters survives a double, unless it has an exponent. */
const ALWAYS_EXACT = 15
/** `%.17g` is how C, and many tools after it, print a double. */
const PRINTF_DIGITS = 17
const MAX_SHOWN = 40

/** Why `value`, the nearest double, is not the number that `text` states. `undefined` if it is. */
export function whyInexact(text: string, value: number): string | undefined {
  if ((text.length <= ALWAYS_EXACT && !/e/i.test(text)) || String(value) === text) return undefined
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text
  if (!Number.isFinite(value)) return `${shown} is too large for a number, and would become ${value}`
  const digits = significantDigits(text)
  if (value === 0) return digits === '' ? undefined : `${shown} is too small for a number, and would become 0`
  if (digits === significantDigits(String(value))) return undefined
  if (/^-?\d+$/.test(text)) {
    if (BigInt(text) === BigInt(value)) return undefined
    return `${shown} is too large to be exact as a number: for a 64-bit field, put it in quotes`
  }
  // More digits than the shortest form has are harmless if they are the double's own.
  const precision = Math.min(Math.max(digits.length, PRINTF_DIGITS), 100)
  if (digits === significantDigits(value.toPrecision(precision))) return undefined
  return `${shown} has more digits than a number can keep: the nearest is ${value}`
}

function significantDigits(text: string): string {
  const digits = text.split(/e/i)[0]!.replace(/[-.]/g, '')
  let end = digits.length
  while (digits[end - 1] === '0') end--
  return digits.slice(0, end).replace(/^0+/, '')
}
