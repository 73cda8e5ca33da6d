import { custom, string, type BitReader, type BitWriter, type Codec } from '../../index.js'
import { wrongType } from '../checks.js'
import { memo } from './memo.js'
import { hasQuirks, nextQuirk, noteQuirk } from './quirks.js'
import { MAX_NAME_BYTES, readRecent, type StoredText } from './recent-names.js'

/**
 * `FString`: a count that is negative for UTF-16, the text and a NUL. Unlike the network format's, this one
 * writes back exactly what it read. The engine writes ASCII in bytes, all else in UTF-16, and empty text as a bare 0.
 */
export const fString: Codec<string> = /* @__PURE__ */ custom({
  name: 'FString',
  minBits: 32,
  json: /* @__PURE__ */ string(),
  read: readString,
  write: writeString,
})

export function readString(reader: BitReader): string {
  const count = reader.readBits(32) | 0
  if (count === 0) {
    noteQuirk(reader, 'string', undefined)
    return ''
  }
  const isWide = count < 0
  const { text, isAscii, isTerminated } =
    isWide || count > MAX_NAME_BYTES
      ? readUnits(reader, Math.abs(count) - 1, isWide)
      : readRecent(reader, count)
  if (!isTerminated) reader.fail('invalid_text', 'the text lacks its final NUL')
  if (isWide) noteQuirk(reader, 'string', isAscii ? 'utf16' : undefined)
  else noteQuirk(reader, 'string', !isAscii ? 'latin1' : count === 1 ? 'terminated' : undefined)
  return text
}

function readUnits(reader: BitReader, length: number, isWide: boolean): StoredText {
  const units = isWide ? readWideUnits(reader, length) : reader.readBytes(length)
  const isTerminated = reader.readBits(isWide ? 16 : 8) === 0
  return { text: textOf(units), isAscii: units.every((unit) => unit < 0x80), isTerminated }
}

function readWideUnits(reader: BitReader, length: number): Uint16Array {
  const bytes = reader.readBytes(length * 2)
  const units = new Uint16Array(length)
  for (let index = 0; index < length; index++) units[index] = bytes[2 * index]! | (bytes[2 * index + 1]! << 8)
  return units
}

/** Engines limit the number of arguments in a call. */
const UNITS_PER_CALL = 4096

function textOf(units: Uint8Array | Uint16Array): string {
  if (units.length <= UNITS_PER_CALL) return String.fromCharCode.apply(null, units as unknown as number[])
  let text = ''
  for (let at = 0; at < units.length; at += UNITS_PER_CALL)
    text += textOf(units.subarray(at, at + UNITS_PER_CALL))
  return text
}

export function writeString(writer: BitWriter, text: string): void {
  if (typeof text !== 'string') wrongType('a string', text)
  const { length } = text
  const quirk = nextQuirk(writer, 'string')
  if (length === 0 && quirk !== 'terminated' && quirk !== 'utf16') return writer.writeBits(0, 32)
  let allBits = 0
  for (let index = 0; index < length; index++) allBits |= text.charCodeAt(index)
  const isWide = quirk === 'utf16' || allBits >= (quirk === 'latin1' ? 0x100 : 0x80)
  writer.writeBits((isWide ? -(length + 1) : length + 1) >>> 0, 32)
  let at = 0
  // Three bytes a call, since that many are always a small integer, which needs no allocation.
  for (; !isWide && at + 3 <= length; at += 3)
    writer.writeBits(
      text.charCodeAt(at) | (text.charCodeAt(at + 1) << 8) | (text.charCodeAt(at + 2) << 16),
      24,
    )
  const unitBits = isWide ? 16 : 8
  for (; at < length; at++) writer.writeBits(text.charCodeAt(at), unitBits)
  writer.writeBits(0, unitBits)
}

const encodedName = /* @__PURE__ */ memo((name: string) => fString.encode(name))

/** Like `writeString`, and quicker for a string that is written often. */
export function writeName(writer: BitWriter, name: string): void {
  if (hasQuirks() || typeof name !== 'string' || name.length > MAX_NAME_BYTES) writeString(writer, name)
  else writer.writeBytes(encodedName(name))
}
