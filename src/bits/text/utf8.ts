import { fail } from '../fault.js'
import { checkSurrogatePair, type TextConversion } from './encoding.js'

// Below these sizes a loop is quicker than a call into the platform.
const MIN_NATIVE_ENCODE = 64
const MIN_NATIVE_DECODE = 48

let encoder: TextEncoder | undefined
let decoder: TextDecoder | undefined

export const utf8: TextConversion = { unitBytes: 1, measure, encode, decode }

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
  if (byteLength >= MIN_NATIVE_ENCODE && isPlainMemory(bytes)) {
    ;(encoder ??= new TextEncoder()).encodeInto(text, bytes.subarray(at, at + byteLength))
  } else if (byteLength === text.length) {
    for (let index = 0; index < byteLength; index++) bytes[at + index] = text.charCodeAt(index)
  } else encodeByHand(text, bytes, at)
}

function encodeByHand(text: string, bytes: Uint8Array, at: number): void {
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index)!
    const following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3
    bytes[at++] = following === 0 ? point : (0xff80 >> following) | (point >> (6 * following))
    for (let left = following - 1; left >= 0; left--) bytes[at++] = 0x80 | ((point >> (6 * left)) & 0x3f)
    if (following === 3) index++
  }
}

function decode(bytes: Uint8Array, at: number, byteLength: number): string {
  const end = at + byteLength
  if (byteLength < MIN_NATIVE_DECODE) {
    let seen = 0
    for (let index = at; index < end; index++) seen |= bytes[index]!
    if (seen < 0x80) return shortAscii(bytes, at, end)
  }
  const part = bytes.subarray(at, end)
  // With `ignoreBOM`, a leading U+FEFF is kept as text.
  decoder ??= new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
  try {
    return decoder.decode(isPlainMemory(part) ? part : new Uint8Array(part))
  } catch {
    return fail('invalid_text', 'the bytes are not valid UTF-8')
  }
}

function shortAscii(b: Uint8Array, at: number, end: number): string {
  const chars = String.fromCharCode
  let text = ''
  for (; at + 8 <= end; at += 8) {
    text += chars(b[at]!, b[at + 1]!, b[at + 2]!, b[at + 3]!, b[at + 4]!, b[at + 5]!, b[at + 6]!, b[at + 7]!)
  }
  if (at + 4 <= end) text += chars(b[at++]!, b[at++]!, b[at++]!, b[at++]!)
  if (at + 2 <= end) text += chars(b[at++]!, b[at++]!)
  return at < end ? text + chars(b[at]!) : text
}

/** Browsers' text classes refuse shared and resizable memory. */
function isPlainMemory({ buffer }: Uint8Array): boolean {
  return buffer instanceof ArrayBuffer && !(buffer as { resizable?: boolean }).resizable
}
