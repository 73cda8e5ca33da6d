import { fail, show, wrongType } from './fault.js'
import { utf8 } from './text/utf8.js'

/** Two lower-case digits for each byte. */
export function hex(bytes: Uint8Array, separator = ' '): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(separator)
}

const DIGITS = '0123456789abcdef'

/** The same with no separator, for megabytes: it makes no string for each byte. */
export function toHex(bytes: Uint8Array): string {
  const text = new Uint8Array(bytes.length * 2)
  for (let at = 0; at < text.length; at++)
    text[at] = DIGITS.charCodeAt((bytes[at >> 1]! >> (at & 1 ? 0 : 4)) & 15)
  return utf8.decode(text, 0, text.length)
}

/** Takes digits of either case. Anything else is `wrong_type`. */
export function fromHex(text: unknown): Uint8Array {
  if (typeof text !== 'string') return wrongType('bytes in hex', text)
  const bytes = new Uint8Array(text.length >> 1)
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at)
    const isLetter = (char | 0x20) >= 0x61 && (char | 0x20) <= 0x66
    if (!isLetter && (char < 0x30 || char > 0x39))
      fail('wrong_type', `expected bytes in hex, got ${show(text[at])} at index ${at}`)
    bytes[at >> 1]! |= ((char & 15) + (isLetter ? 9 : 0)) << (at & 1 ? 0 : 4)
  }
  return text.length % 2 === 0
    ? bytes
    : fail('wrong_type', 'expected bytes in hex, got an odd number of digits')
}
