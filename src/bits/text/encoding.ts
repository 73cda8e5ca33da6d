import { fail } from '../fault.js'
import type { BitReader } from '../reader.js'
import type { BitWriter } from '../writer.js'

/** A conversion between strings and bytes that refuses whatever it could not give back unchanged. */
export interface TextConversion {
  readonly unitBytes: 1 | 2
  /** Checks the text and gives its length in units. */
  readonly measure: (text: string) => number
  /** Writes text that `measure` found to take `byteLength` bytes. */
  readonly encode: (text: string, bytes: Uint8Array, at: number, byteLength: number) => void
  readonly decode: (bytes: Uint8Array, at: number, byteLength: number) => string
}

export function writeText(
  writer: BitWriter,
  conversion: TextConversion,
  text: string,
  byteLength: number,
): void {
  if (byteLength === 0) return
  writer.need(byteLength * 8)
  const first = (writer.position / 8) >>> 0
  const partial = writer.bytes[first]!
  conversion.encode(text, writer.bytes, first, byteLength)
  settle(writer, partial, byteLength)
}

/** Moves bytes that were stored from the writer's current byte up to its bit. `partial` was that byte. */
export function settle(writer: BitWriter, partial: number, byteLength: number): void {
  const { bytes, position } = writer
  const shift = position & 7
  writer.position = position + byteLength * 8
  if (shift === 0) return
  const first = (position / 8) >>> 0
  let carry = partial & ((1 << shift) - 1)
  for (let index = first; index < first + byteLength; index++) {
    carry |= bytes[index]! << shift
    bytes[index] = carry
    carry >>>= 8
  }
  bytes[first + byteLength] = carry
}

const shortText = /* @__PURE__ */ new Uint8Array(1024)

export function readText(reader: BitReader, conversion: TextConversion, byteLength: number): string {
  reader.need(byteLength * 8)
  const { position } = reader
  if ((position & 7) === 0) {
    reader.position = position + byteLength * 8
    return conversion.decode(reader.bytes, (position / 8) >>> 0, byteLength)
  }
  const shifted = byteLength <= shortText.length ? shortText : new Uint8Array(byteLength)
  reader.takeBytes(shifted, byteLength)
  return conversion.decode(shifted, 0, byteLength)
}

/** Builds a string in pieces, because a call takes only so many arguments. */
export function fromUnits(count: number, unitAt: (index: number) => number): string {
  let text = ''
  for (let start = 0; start < count; start += 4096) {
    const units: number[] = []
    for (let index = start; index < Math.min(start + 4096, count); index++) units.push(unitAt(index))
    text += String.fromCharCode(...units)
  }
  return text
}

/** Refuses the surrogate at `index` unless it starts a pair. */
export function checkSurrogatePair(text: string, index: number): void {
  if (text.codePointAt(index)! > 0xffff) return
  fail('invalid_text', `a lone surrogate (${unitName(text.charCodeAt(index))}) at index ${index}`)
}

export function unitName(unit: number): string {
  return `U+${unit.toString(16).toUpperCase().padStart(4, '0')}`
}
