import { NO_BYTES } from '../bits/cursor.js'
import { counted, demandInteger, demandOneOf, fail, wrongType } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import { takeBytes } from '../bits/reader.js'
import { decodeText, encodeText } from '../bits/text/whole.js'
import { putBits, putZeros } from '../bits/writer.js'
import type { AnyCodec, Codec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { makeCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { checkObject } from '../schema/codes.js'
import { fixedExtent } from '../schema/extent.js'
import type { CharArrayNode } from '../schema/node.js'
import { unitOf } from '../schema/text.js'
import { conversionOf, type ExtendedStringOptions } from './string.js'

/** Settings for {@link charArray}. */
export interface CharArrayOptions extends Pick<ExtendedStringOptions, 'encoding'> {
  /** What to do with bytes after the NUL that are not zeros. Default: `'skip'`, as C does. */
  readonly junk?: 'skip' | 'fail' | undefined
}

/** The value of {@link charArray} with `junk: 'keep'`. */
export interface TextWithJunk {
  /** What stands before the first NUL. */
  text: string
  /** The end of the field, from the first byte after the NUL that is not zero. Longer text is written over it. */
  junk?: Uint8Array
}

/** Like `charArray` without `'keep'`, but the value holds the junk too, so that a file comes back identical. */
export function charArray(
  length: number,
  options: Omit<CharArrayOptions, 'junk'> & { readonly junk: 'keep' },
): Codec<TextWithJunk>
/**
 * C's `char[N]`: a field of `length` bytes, or 16-bit units in UTF-16, whose text ends at the first NUL or fills it.
 * Writing fills it up with zeros. Longer text is `wrong_length`, and a NUL in the text is `invalid_text`.
 *
 * @example const lumpName = charArray(8, { encoding: 'ascii' })
 */
export function charArray(length: number, options?: CharArrayOptions): Codec<string>
export function charArray(
  length: number,
  options: Omit<CharArrayOptions, 'junk'> & { readonly junk?: CharArrayNode['junk'] | undefined } = {},
): AnyCodec {
  demandInteger('charArray', 'the length', length, 0)
  const { encoding: given, junk = 'skip' } = knownOptions(options, 'charArray', ['encoding', 'junk'])
  demandOneOf('charArray', 'junk', junk, ['skip', 'fail', 'keep'])
  const encoding = conversionOf(given, 'charArray')
  return makeCodec(
    runBy(CHAR_ARRAY, { kind: 'charArray', encoding, byteLength: length * encoding.unitBytes, junk }),
  )
}

const CHAR_ARRAY: Engine<CharArrayNode> = {
  measure: ({ byteLength, junk }) => fixedExtent(byteLength * 8, junk !== 'keep'),
  writer: (node) => (writer, value) => {
    const { encoding, byteLength } = node
    const { unitBytes } = encoding
    const { text, junk = NO_BYTES } = node.junk === 'keep' ? checkObject(value) : { text: value }
    if (!isUint8Array(junk)) return wrongType('a Uint8Array as junk', junk)
    const content = encodeText(encoding, text)
    if (content.length > byteLength) {
      const most = counted(byteLength / unitBytes, unitOf(encoding))
      fail('wrong_length', `expected at most ${most}, got ${content.length / unitBytes}`)
    }
    if (junk.length > byteLength)
      fail('wrong_length', `the junk is longer than ${counted(byteLength, 'byte')}`)
    const end = textEnd(content, unitBytes)
    if (end < content.length) fail('invalid_text', `the NUL at byte ${end} would end the text`)
    const kept = Math.max(Math.min(junk.length, byteLength - end - unitBytes), 0)
    putBits(writer, content, 0, end * 8)
    putZeros(writer, (byteLength - end - kept) * 8)
    putBits(writer, junk, (junk.length - kept) * 8, kept * 8)
  },
  reader:
    ({ encoding, byteLength, junk }) =>
    (reader) => {
      const field = takeBytes(reader, byteLength)
      const end = textEnd(field, encoding.unitBytes)
      const text = decodeText(encoding, field.subarray(0, end))
      if (junk === 'skip') return text
      let first = end
      while (first < byteLength && field[first] === 0) first++
      if (junk === 'keep') return first < byteLength ? { text, junk: field.slice(first) } : { text }
      return first < byteLength ? fail('invalid_value', `byte ${first}, after the NUL, is not zero`) : text
    },
}

/** The index of the first unit of zero, or else the length. */
function textEnd(bytes: Uint8Array, unitBytes: number): number {
  let end = 0
  while (end < bytes.length && (bytes[end] !== 0 || bytes[end + unitBytes - 1] !== 0)) end += unitBytes
  return end
}
