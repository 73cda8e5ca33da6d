import { fail } from '../fault.js'
import { fromUnits, unitName, type TextConversion } from './encoding.js'

/** The bytes 80 to 9f. The five that Windows leaves unassigned stand for themselves, as in browsers. */
const WINDOWS_EXTRAS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ'

export const ascii: TextConversion = /* @__PURE__ */ singleByte('ASCII', 0x7f, '')
export const latin1: TextConversion = /* @__PURE__ */ singleByte('Latin-1', 0xff, '')
export const windows1252: TextConversion = /* @__PURE__ */ singleByte('Windows-1252', 0xff, WINDOWS_EXTRAS)

/** Bytes up to `last` stand for the code point of the same number, but for `extras`, which start at 80. */
function singleByte(name: string, last: number, extras: string): TextConversion {
  const isExtra = (byte: number): boolean => byte >= 0x80 && byte < 0x80 + extras.length
  const byteOf = (unit: number): number => {
    if (unit <= last && !isExtra(unit)) return unit
    const index = extras.indexOf(String.fromCharCode(unit))
    return index < 0 ? -1 : 0x80 + index
  }
  return {
    name: name.toLowerCase().replace('-', ''),
    unitBytes: 1,
    measure(text) {
      for (let index = 0; index < text.length; index++) {
        if (byteOf(text.charCodeAt(index)) >= 0) continue
        fail('invalid_text', `${name} has no ${unitName(text.codePointAt(index)!)} (at index ${index})`)
      }
      return text.length
    },
    encode(text, bytes, at) {
      for (let index = 0; index < text.length; index++) bytes[at + index] = byteOf(text.charCodeAt(index))
    },
    decode: (bytes, at, byteLength) =>
      fromUnits(byteLength, (index) => {
        const byte = bytes[at + index]!
        if (byte > last) fail('invalid_text', `the byte ${byte} (at index ${index}) is not ${name}`)
        return isExtra(byte) ? extras.charCodeAt(byte - 0x80) : byte
      }),
  }
}
