import { counted, fail, show, wrongType } from '../bits/fault.js'
import { loadBytes } from '../bits/runs.js'
import type { TextConversion } from '../bits/text/encoding.js'
import { MAX_SHORT_UNITS } from '../bits/text/utf8.js'
import { checkLength } from './codes.js'
import type { TextNode } from './node.js'

// Conversions between text and its stored bytes. Both back ends call these.

/** The most UTF-16 units of text that is stored in one pass, behind a length of one byte. Negative if none is. */
export function shortLimitOf({ encoding, length, maxLength }: TextNode): number {
  const isUsual = encoding.name === 'utf8' && length.rule === 'prefix' && length.node.kind === 'varint'
  return isUsual && !length.node.signed ? Math.min(MAX_SHORT_UNITS, Math.floor(maxLength / 3)) : -1
}

/** The text with its padding or its terminator. Refuses text that would not come back unchanged. */
export function storedText({ encoding, length, maxLength, pad }: TextNode, value: unknown): string {
  if (typeof value !== 'string') return wrongType('a string', value)
  const text = encoding.pack ? encoding.pack(value) : value
  if (length.rule === 'terminated') {
    if (text.includes('\0')) fail('invalid_text', `the NUL at index ${text.indexOf('\0')} would end the text`)
    checkLength(encoding.measure(text), unitOf(encoding), maxLength)
    return `${text}\0`
  }
  if (pad === undefined || length.rule !== 'fixed') return text
  const units = encoding.measure(text)
  if (units > length.count)
    fail('wrong_length', `expected at most ${counted(length.count, unitOf(encoding))}, got ${units}`)
  if (text.endsWith(pad)) fail('invalid_text', `the final ${show(pad)} would be read as padding`)
  return text + pad.repeat(length.count - units)
}

const unshifted = /* @__PURE__ */ new Uint8Array(1024)

/** The text that is stored in `units` units from the bit `position` on, without its padding or its terminator. */
export function loadText(node: TextNode, bytes: Uint8Array, position: number, units: number): string {
  const { encoding, pad } = node
  const count = (node.length.rule === 'terminated' ? units - 1 : units) * encoding.unitBytes
  const isAligned = (position & 7) === 0
  if (!isAligned) bytes = loadBytes(bytes, position, count, count <= unshifted.length ? unshifted : undefined)
  let text = encoding.decode(bytes, isAligned ? (position / 8) >>> 0 : 0, count)
  if (pad !== undefined) {
    let end = text.length
    while (end > 0 && text[end - 1] === pad) end--
    text = text.slice(0, end)
  }
  return encoding.unpack ? encoding.unpack(text) : text
}

/** The units from the bit `position` up to and including a NUL. If none comes before `end`, the last does not fit. */
export function terminatedUnits(node: TextNode, bytes: Uint8Array, position: number, end: number): number {
  const { encoding, maxLength } = node
  const { unitBytes } = encoding
  const shift = position & 7
  const mask = (1 << (unitBytes * 8)) - 1
  const room = Math.floor((end - position) / (unitBytes * 8))
  let units = 0
  for (let at = (position / 8) >>> 0; units < room; at += unitBytes) {
    const window = bytes[at]! | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16)
    if (((window >> shift) & mask) === 0) break
    if (++units > maxLength) checkLength(units, unitOf(encoding), maxLength)
  }
  return units + 1
}

export function unitOf({ unitBytes }: TextConversion): string {
  return unitBytes === 1 ? 'byte' : 'unit'
}
