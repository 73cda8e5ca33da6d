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
import { checkObject, refuseAt, wrongType } from '../checks.js'
import { packedInt } from './integers.js'

/** An entry in the engine's table of built-in names, or text with an instance number. */
export type FName = { kind: 'hardcoded'; index: number } | { kind: 'text'; text: string; number: number }

/** An `FString` with the form in which it is stored. */
export interface ExactFString {
  /** Without its NUL. */
  text: string
  /**
   * The bits of a code unit: 8 for Windows-1252, 16 for UTF-16. Without it, the text is written as by
   * {@link fString}. Decoding leaves it out only for an empty string that is stored without a NUL.
   */
  width?: 8 | 16 | undefined
}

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
  write: (writer, text) => writeString(writer, text),
  read: (reader) => readText(reader, reader.read(int32)),
})

/**
 * An {@link fString} that keeps its width, so that whatever it reads is written back byte for byte. Text that
 * Windows-1252 lacks is `invalid_text` at a width of 8.
 *
 * @example exactFString.encode({ text: 'A', width: 16 }) // fe ff ff ff 41 00 00 00
 */
export const exactFString: Codec<ExactFString> = /* @__PURE__ */ custom<ExactFString>({
  name: 'unreal.exactFString',
  minBits: 32,
  examples: [
    { text: '' },
    { text: '', width: 8 },
    { text: '', width: 16 },
    { text: 'Zoë', width: 8 },
    { text: 'Actor', width: 16 },
  ],
  write(writer, value) {
    const { text, width } = checkObject(value)
    if (typeof text !== 'string')
      refuseAt('text', 'wrong_type', `expected a string, got a value of type ${typeof text}`)
    if (width !== undefined && width !== 8 && width !== 16)
      refuseAt('width', 'invalid_value', 'expected 8 or 16')
    writeString(writer, text, width)
  },
  read(reader) {
    const count = reader.read(int32)
    const text = readText(reader, count)
    return count === 0 ? { text } : { text, width: count > 0 ? 8 : 16 }
  },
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

function writeString(writer: BitWriter, text: string, width?: ExactFString['width']): void {
  if (typeof text !== 'string') wrongType('a string', text)
  if (text === '' && width === undefined) return writer.write(int32, 0)
  const isWide = width === undefined ? /[\u0080-\uffff]/.test(text) : width === 16
  writer.write(int32, isWide ? -(text.length + 1) : text.length + 1)
  writer.write(isWide ? wide : narrow, text)
  writer.writeBits(0, isWide ? 16 : 8)
}

/** Reads what follows the count, which includes the NUL and is negative for UTF-16. */
function readText(reader: BitReader, count: number): string {
  if (count === 0) return ''
  const bytes = reader.readBytes(count > 0 ? count : -count * 2)
  const text = (count > 0 ? narrow : wide).decodeOrThrow(bytes)
  return text.endsWith('\0') ? text.slice(0, -1) : reader.fail('invalid_text', 'the text lacks its final NUL')
}
