import {
  custom,
  i32,
  littleEndian,
  string,
  struct,
  tagged,
  u32,
  type BitReader,
  type BitWriter,
  type Codec,
} from '../../index.js'
import { byVersion } from '../../replication/index.js'
import { wrongType } from '../checks.js'
import { packedInt } from './integers.js'

/** An entry in the engine's table of built-in names, or text with an instance number. */
export type FName = { kind: 'hardcoded'; index: number } | { kind: 'text'; text: string; number: number }

export const int32 = /* @__PURE__ */ littleEndian(i32)
const narrow = /* @__PURE__ */ string({ encoding: 'windows1252', length: 'rest' })
const wide = /* @__PURE__ */ string({ encoding: 'utf16le', length: 'rest' })

/**
 * `FString`: a 32-bit count, the text and a NUL. ASCII is written in bytes and all else in UTF-16; bytes are
 * read as Windows-1252. A lone surrogate or a missing NUL is `invalid_text`.
 *
 * @example fString.encode('Hi') // 03 00 00 00 48 69 00
 */
export const fString: Codec<string> = /* @__PURE__ */ custom({
  name: 'unreal.fString',
  minBits: 32,
  examples: ['', 'Actor', 'a\0b', 'Zoë', '😀'],
  write: writeString,
  read: readString,
})

/**
 * `FName`: a bit, then a packed index (32 bits before version 6), or an {@link fString} and a 32-bit number.
 * Decoding an index needs the version.
 */
export const fName: Codec<FName> = /* @__PURE__ */ nameCodec()

function nameCodec(): Codec<FName> {
  return tagged('kind', {
    text: struct({ text: fString, number: int32 }),
    hardcoded: struct({ index: byVersion(littleEndian(u32), { 6: packedInt }) }),
  })
}

function writeString(writer: BitWriter, text: string): void {
  if (typeof text !== 'string') wrongType('a string', text)
  if (text === '') return writer.write(int32, 0)
  const isWide = /[\u0080-\uffff]/.test(text)
  writer.write(int32, isWide ? -(text.length + 1) : text.length + 1)
  writer.write(isWide ? wide : narrow, text)
  writer.writeBits(0, isWide ? 16 : 8)
}

function readString(reader: BitReader): string {
  const count = reader.read(int32)
  if (count === 0) return ''
  const bytes = reader.readBytes(count > 0 ? count : -count * 2)
  const text = (count > 0 ? narrow : wide).decodeOrThrow(bytes)
  return text.endsWith('\0') ? text.slice(0, -1) : reader.fail('invalid_text', 'the text lacks its final NUL')
}
