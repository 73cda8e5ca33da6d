import { checkSurrogatePair, fromUnits, type TextConversion } from './encoding.js'

export const utf16le: TextConversion = /* @__PURE__ */ utf16(0, 1)
export const utf16be: TextConversion = /* @__PURE__ */ utf16(1, 0)

/** `low` and `high` are the places of a unit's two bytes. */
function utf16(low: number, high: number): TextConversion {
  return {
    name: low === 0 ? 'utf16le' : 'utf16be',
    unitBytes: 2,
    measure,
    encode(text, bytes, at) {
      for (let index = 0; index < text.length; index++, at += 2) {
        bytes[at + low] = text.charCodeAt(index)
        bytes[at + high] = text.charCodeAt(index) >>> 8
      }
    },
    decode(bytes, at, byteLength) {
      const text = fromUnits(
        byteLength / 2,
        (i) => bytes[at + 2 * i + low]! | (bytes[at + 2 * i + high]! << 8),
      )
      measure(text)
      return text
    },
  }
}

function measure(text: string): number {
  for (let index = 0; index < text.length; index++) {
    if (text.charCodeAt(index) >>> 11 === 0x1b) checkSurrogatePair(text, index++)
  }
  return text.length
}
