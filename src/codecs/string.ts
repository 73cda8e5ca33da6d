import { counted, demand, demandOneOf, fail, show, wrongType } from '../bits/fault.js'
import { readText, writeText, type TextConversion } from '../bits/text/encoding.js'
import { ascii, latin1, windows1252 } from '../bits/text/single-byte.js'
import { utf16be, utf16le } from '../bits/text/utf16.js'
import { readShortUtf8, utf8, writeShortUtf8 } from '../bits/text/utf8.js'
import type { Codec } from '../core/codec.js'
import { fixedExtent, repetition } from '../core/extent.js'
import { checkLength } from '../core/length.js'
import { makeCodec } from '../core/make.js'
import type { CustomNode } from '../core/node.js'
import { varuint } from './integers.js'
import { knownOptions } from './options.js'
import { maxLengthOf, sizingOf, type Length, type LengthOptions } from './sizing.js'

/** The encodings that {@link string} knows. */
export type TextEncoding = 'utf8' | 'ascii' | 'latin1' | 'windows1252' | 'utf16le' | 'utf16be'

/** Settings for {@link string}. Lengths count bytes, or 16-bit units in UTF-16. */
export interface StringOptions {
  /** Default: `'utf8'`. */
  readonly encoding?: TextEncoding | undefined
  /** As for lists, or `'terminated'` for a NUL after the text. Default: a `varuint` in front. */
  readonly length?: Length | 'terminated' | undefined
  /** More than this is `limit_exceeded`, in both directions. Default: only the call's limits. */
  readonly maxLength?: number | undefined
  /** An ASCII character, such as `'\0'`, that fills a fixed `length` and is cut off the end when read. */
  readonly pad?: string | undefined
}

const conversions: Readonly<Record<TextEncoding, TextConversion>> = {
  utf8,
  ascii,
  latin1,
  windows1252,
  utf16le,
  utf16be,
}

/**
 * Text: its length, then its bytes, at any bit offset. Whatever would not come back unchanged is
 * `invalid_text`: a lone surrogate, a character that the encoding lacks, malformed bytes, a NUL in terminated
 * text. A fixed `length` without `pad` must be met exactly.
 *
 * @example
 * const chat = string({ maxLength: 200 })
 * const tag = string({ encoding: 'ascii', length: 8, pad: '\0' })
 */
export function string(options: StringOptions = {}): Codec<string> {
  const {
    encoding = 'utf8',
    length,
    maxLength,
    pad,
  } = knownOptions(options, 'string', ['encoding', 'length', 'maxLength', 'pad'])
  demandOneOf('string', 'encoding', encoding, Object.keys(conversions))
  const conversion = conversions[encoding]
  const node =
    length === 'terminated'
      ? terminatedText(conversion, maxLengthOf({ maxLength }, 'string'))
      : sizedText(conversion, { length, maxLength })
  const described: CustomNode = { ...node, description: { ...node.description, encoding } }
  if (pad === undefined) {
    const isUsual = conversion === utf8 && (length ?? varuint) === varuint
    return makeCodec(isUsual ? withShortcut(described, maxLength ?? Infinity) : described)
  }
  demand(typeof length === 'number', 'string', 'pad needs a fixed length')
  demand(pad.length === 1 && pad < '\x80', 'string', `pad must be one ASCII character, got ${show(pad)}`)
  return makeCodec(paddedText(described, conversion, length, pad))
}

function sizedText(conversion: TextConversion, options: LengthOptions): CustomNode {
  const { unitBytes, measure } = conversion
  const { extent, description, writeCount, readCount } = sizingOf(options, unitBytes * 8, 'string')
  return {
    kind: 'custom',
    description: { type: 'string', ...description },
    extent,
    write(writer, value) {
      const text = checkString(value)
      const units = measure(text)
      writeCount(writer, units)
      writeText(writer, conversion, text, units * unitBytes)
    },
    read: (reader) => readText(reader, conversion, readCount(reader) * unitBytes),
  }
}

/** Most strings in a game are short UTF-8, which has a quicker way to the same bytes. */
function withShortcut(general: CustomNode, maxLength: number): CustomNode {
  return {
    ...general,
    write(writer, value) {
      const surelyFits = typeof value === 'string' && value.length * 3 <= maxLength
      if (!surelyFits || !writeShortUtf8(writer, value)) general.write(writer, value)
    },
    read: (reader) => readShortUtf8(reader, maxLength) ?? general.read(reader),
  }
}

function terminatedText(conversion: TextConversion, maxLength: number): CustomNode {
  const { unitBytes, measure } = conversion
  const unitBits = unitBytes * 8
  const unit = unitName(conversion)
  return {
    kind: 'custom',
    description: { type: 'string', length: 'terminated', ...(maxLength !== Infinity && { maxLength }) },
    extent: repetition(fixedExtent(unitBits), 1, maxLength + 1),
    write(writer, value) {
      const text = checkString(value)
      if (text.includes('\0'))
        fail('invalid_text', `the NUL at index ${text.indexOf('\0')} would end the text`)
      writeText(writer, conversion, text, checkLength(measure(text), unit, maxLength) * unitBytes)
      writer.put(0, unitBits)
    },
    read(reader) {
      const start = reader.position
      let units = 0
      while (reader.take(unitBits) !== 0) checkLength(++units, unit, maxLength)
      reader.position = start
      const text = readText(reader, conversion, units * unitBytes)
      reader.position += unitBits
      return text
    },
  }
}

function paddedText(exact: CustomNode, conversion: TextConversion, length: number, pad: string): CustomNode {
  return {
    ...exact,
    description: { ...exact.description, pad },
    write(writer, value) {
      const text = checkString(value)
      const units = conversion.measure(text)
      if (units > length)
        fail('wrong_length', `expected at most ${counted(length, unitName(conversion))}, got ${units}`)
      if (text.endsWith(pad)) fail('invalid_text', `the final ${show(pad)} would be read as padding`)
      exact.write(writer, text + pad.repeat(length - units))
    },
    read(reader) {
      const text = exact.read(reader) as string
      let end = text.length
      while (end > 0 && text[end - 1] === pad) end--
      return text.slice(0, end)
    },
  }
}

function unitName({ unitBytes }: TextConversion): string {
  return unitBytes === 1 ? 'byte' : 'unit'
}

function checkString(value: unknown): string {
  return typeof value === 'string' ? value : wrongType('a string', value)
}
