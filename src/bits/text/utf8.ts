import { fail } from '../fault.js'
import { checkSurrogatePair, type TextConversion } from './encoding.js'

/** From about this many bytes, a call into the platform is quicker than a loop. */
const MIN_NATIVE_BYTES = 96

// Made on first use. Where the platform has none, as under jsdom, the loops do all the work.
let encoder: TextEncoder | undefined
let decoder: TextDecoder | undefined

export const utf8: TextConversion = { name: 'utf8', unitBytes: 1, measure, encode, decode }

/** A UTF-16 unit takes at most three bytes, so the length of such text is a `varuint` of one byte. */
export const MAX_SHORT_UNITS = 42

/** Stores short text behind its length, in one pass, and gives the count of all those bytes. */
export function storeShortUtf8(text: string, bytes: Uint8Array, at: number): number {
  const count = encodeByHand(text, bytes, at + 1) - at
  bytes[at] = count - 1
  return count
}

function measure(text: string): number {
  let size = text.length
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit < 0x80) continue
    size += unit < 0x800 ? 1 : 2
    if (unit >>> 11 === 0x1b) checkSurrogatePair(text, index++)
  }
  return size
}

function encode(text: string, bytes: Uint8Array, at: number, byteLength: number): void {
  if (byteLength >= MIN_NATIVE_BYTES && isPlainMemory(bytes)) {
    encoder ??= globalThis.TextEncoder && new TextEncoder()
    // Polyfills often lack `encodeInto`.
    if (encoder?.encodeInto) return void encoder.encodeInto(text, bytes.subarray(at, at + byteLength))
  }
  encodeByHand(text, bytes, at)
}

/** Gives the index after the text. */
function encodeByHand(text: string, bytes: Uint8Array, at: number): number {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit < 0x80) {
      bytes[at++] = unit
      continue
    }
    const point = text.codePointAt(index)!
    if (unit >>> 11 === 0x1b) checkSurrogatePair(text, index++)
    const following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3
    bytes[at++] = (0xff80 >> following) | (point >> (6 * following))
    for (let left = following - 1; left >= 0; left--) bytes[at++] = 0x80 | ((point >> (6 * left)) & 0x3f)
  }
  return at
}

function decode(bytes: Uint8Array, at: number, byteLength: number): string {
  if (byteLength < MIN_NATIVE_BYTES) return decodeByHand(bytes, at, at + byteLength)
  // With `ignoreBOM`, a leading U+FEFF is kept as text.
  decoder ??= globalThis.TextDecoder && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
  if (!decoder) return decodeByHand(bytes, at, at + byteLength)
  const part = bytes.subarray(at, at + byteLength)
  try {
    return decoder.decode(isPlainMemory(part) ? part : new Uint8Array(part))
  } catch {
    return malformed()
  }
}

/** The least code point that needs so many following bytes. A longer form than needed is malformed. */
const LEAST_POINTS = [0, 0x80, 0x800, 0x10000]

function decodeByHand(bytes: Uint8Array, at: number, end: number): string {
  let text = ''
  while (at < end) {
    // ASCII goes several characters to a call, since each call makes a string.
    const a = bytes[at]!
    if (at + 4 <= end) {
      const b = bytes[at + 1]!,
        c = bytes[at + 2]!,
        d = bytes[at + 3]!
      if (at + 8 <= end) {
        const e = bytes[at + 4]!,
          f = bytes[at + 5]!,
          g = bytes[at + 6]!,
          h = bytes[at + 7]!
        if ((a | b | c | d | e | f | g | h) < 0x80) {
          text += String.fromCharCode(a, b, c, d, e, f, g, h)
          at += 8
          continue
        }
      }
      if ((a | b | c | d) < 0x80) {
        text += String.fromCharCode(a, b, c, d)
        at += 4
        continue
      }
    }
    at++
    if (a < 0x80) {
      text += String.fromCharCode(a)
      continue
    }
    const following = Math.clz32(~a << 24) - 1
    if (following < 1 || following > 3 || at + following > end) malformed()
    let point = a & (0x3f >> following)
    for (const last = at + following; at < last; at++) {
      if ((bytes[at]! & 0xc0) !== 0x80) malformed()
      point = (point << 6) | (bytes[at]! & 0x3f)
    }
    if (point < LEAST_POINTS[following]! || point > 0x10ffff || point >>> 11 === 0x1b) malformed()
    text += point < 0x10000 ? String.fromCharCode(point) : String.fromCodePoint(point)
  }
  return text
}

function malformed(): never {
  fail('invalid_text', 'the bytes are not valid UTF-8')
}

/** Browsers' text classes refuse shared and resizable memory. */
function isPlainMemory({ buffer }: Uint8Array): boolean {
  return buffer instanceof ArrayBuffer && !(buffer as { resizable?: boolean }).resizable
}
