import {
  array,
  custom,
  f32,
  f64,
  imap,
  nullable,
  string,
  u32,
  uint,
  type BitReader,
  type BitWriter,
  type Codec,
} from '../../index.js'
import { refuse, wrongType } from '../checks.js'
import { nextQuirk, noteQuirk } from './quirks.js'

/** `TArray`. */
export function counted<T>(item: Codec<T>): Codec<T[]> {
  return array(item, { length: u32 })
}

export const bool8: Codec<boolean> = /* @__PURE__ */ wholeBool(8)
export const bool32: Codec<boolean> = /* @__PURE__ */ wholeBool(32)

function wholeBool(bits: number): Codec<boolean> {
  return uint(bits).pipe(
    imap(
      (code) => (code <= 1 ? code === 1 : refuse('out_of_range', `${code} is not a boolean`)),
      (value) => (typeof value === 'boolean' ? Number(value) : wrongType('a boolean', value)),
    ),
  )
}

/** A 32-bit boolean, and the value if that is true. */
export function orNull<T>(codec: Codec<T>): Codec<T | null> {
  return custom<T | null>({
    name: 'TOptional',
    minBits: 32,
    json: nullable(codec),
    read: (reader) => (reader.read(bool32) ? reader.read(codec) : null),
    write(writer, value) {
      writer.write(bool32, value !== null)
      if (value !== null) writer.write(codec, value)
    },
  })
}

/** A codec that only reads, for a part that other code writes or that is only peeked at. */
export function readOnly<T>(name: string, read: (reader: BitReader) => T, minBits = 0): Codec<T> {
  return custom({
    name,
    minBits,
    read,
    write: (writer) => writer.fail('invalid_value', `${name} is only read`),
  })
}

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))

/** Like `f32` and `f64`, but a NaN keeps its sign and payload. Processors differ in the ones that they produce. */
export const float: Codec<number> = /* @__PURE__ */ exactFloat(32, '7fc00000')
export const double: Codec<number> = /* @__PURE__ */ exactFloat(64, '7ff8000000000000')

function exactFloat(bits: 32 | 64, usualNaN: string): Codec<number> {
  const isDouble = bits === 64
  return custom({
    name: isDouble ? 'double' : 'float',
    minBits: bits,
    maxBits: bits,
    json: isDouble ? f64 : f32,
    read(reader) {
      if (isDouble) scratch.setUint32(4, reader.readBits(32))
      scratch.setUint32(0, reader.readBits(32))
      const value = isDouble ? scratch.getFloat64(0) : scratch.getFloat32(0)
      if (!Number.isNaN(value)) return value
      const digits = hex32(scratch.getUint32(0)) + (isDouble ? hex32(scratch.getUint32(4)) : '')
      noteQuirk(reader, 'NaN', digits === usualNaN ? undefined : digits)
      return NaN
    },
    write(writer, value) {
      if (typeof value !== 'number') wrongType('a number', value)
      if (Number.isNaN(value)) storeNaN(writer, usualNaN)
      else if (isDouble) scratch.setFloat64(0, value)
      else scratch.setFloat32(0, value)
      if (isDouble) writer.writeBits(scratch.getUint32(4), 32)
      writer.writeBits(scratch.getUint32(0), 32)
    },
  })
}

/**
 * Writes a NaN with its original bits. After an edit the quirk may belong to another number, so it is used only if it
 * is a NaN of this width.
 */
function storeNaN(writer: BitWriter, usual: string): void {
  const store = (digits: string): number => {
    scratch.setUint32(0, parseInt(digits.slice(0, 8), 16))
    scratch.setUint32(4, parseInt(digits.slice(8), 16))
    return digits.length === 8 ? scratch.getFloat32(0) : scratch.getFloat64(0)
  }
  const quirk = nextQuirk(writer, 'NaN')
  if (quirk?.length !== usual.length || !Number.isNaN(store(quirk))) store(usual)
}

export const NO_GUID = '00000000-0000-0000-0000-000000000000'

/** `FGuid`: four 32-bit numbers, as the engine prints them with hyphens. */
export const guid: Codec<string> = /* @__PURE__ */ custom({
  name: 'FGuid',
  minBits: 128,
  maxBits: 128,
  json: /* @__PURE__ */ string(),
  read: readGuid,
  write: writeGuid,
})

export function readGuid(reader: BitReader): string {
  const a = reader.readBits(32)
  const b = reader.readBits(32)
  const c = reader.readBits(32)
  const d = reader.readBits(32)
  if ((a | b | c | d) === 0) return NO_GUID
  return `${hex32(a)}-${hex16(b >>> 16)}-${hex16(b)}-${hex16(c >>> 16)}-${hex16(c)}${hex32(d)}`
}

export function writeGuid(writer: BitWriter, text: string): void {
  if (typeof text !== 'string') wrongType('a GUID as a string', text)
  let isValid = text.length === NO_GUID.length
  for (let at = 0, word = 0, digits = 0; isValid && at < text.length; at++) {
    const char = text.charCodeAt(at)
    if (NO_GUID[at] === '-') {
      isValid = char === 0x2d
      continue
    }
    const letter = char | 0x20
    const isLetter = letter >= 0x61 && letter <= 0x66
    isValid = isLetter || (char >= 0x30 && char <= 0x39)
    word = (word << 4) | (isLetter ? letter - 0x57 : char & 15)
    if (++digits % 8 === 0) writer.writeBits(word >>> 0, 32)
  }
  if (!isValid) writer.fail('invalid_value', `expected a GUID in the form ${NO_GUID}`)
}

const HEX = /* @__PURE__ */ Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'))

function hex16(word: number): string {
  return HEX[(word >>> 8) & 255]! + HEX[word & 255]!
}

function hex32(word: number): string {
  return hex16(word >>> 16) + hex16(word)
}
