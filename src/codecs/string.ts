import { demand, demandOneOf, show } from '../bits/fault.js'
import type { CustomEncoding } from '../bits/text/custom.js'
import type { TextConversion } from '../bits/text/encoding.js'
import { ascii, latin1, windows1252 } from '../bits/text/single-byte.js'
import { utf16be, utf16le } from '../bits/text/utf16.js'
import { utf8 } from '../bits/text/utf8.js'
import type { Codec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { TEXT } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { lengthOf, maxLengthOf, type Length } from './sizing.js'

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

/** {@link StringOptions} that also take an encoding of your own, and a count that is stored as a bigint. */
export interface ExtendedStringOptions extends Omit<StringOptions, 'encoding' | 'length'> {
  /** Default: `'utf8'`. With your own, `pad` and the terminating NUL are single bytes that it never sees. */
  readonly encoding?: TextEncoding | CustomEncoding | undefined
  /** Default: a `varuint` in front. */
  readonly length?: StringOptions['length'] | Codec<bigint>
}

const conversions: Readonly<Record<TextEncoding, TextConversion>> = {
  utf8,
  ascii,
  latin1,
  windows1252,
  utf16le,
  utf16be,
}

/** Text in an encoding of your own, or behind a count that is stored as a bigint. */
export function string(options: ExtendedStringOptions): Codec<string>
/**
 * Text: its length, then its bytes, at any bit offset. Whatever would not come back unchanged is
 * `invalid_text`: a lone surrogate, a character that the encoding lacks, malformed bytes, a NUL in terminated
 * text. A fixed `length` without `pad` must be met exactly.
 *
 * @example
 * const chat = string({ maxLength: 200 })
 * const tag = string({ encoding: 'ascii', length: 8, pad: '\0' })
 */
export function string(options?: StringOptions): Codec<string>
export function string(options: ExtendedStringOptions = {}): Codec<string> {
  const {
    encoding: given,
    length,
    maxLength,
    pad,
  } = knownOptions(options, 'string', ['encoding', 'length', 'maxLength', 'pad'])
  const encoding = conversionOf(given, 'string')
  const most = maxLengthOf({ maxLength }, 'string')
  const rule = length === 'terminated' ? ({ rule: length } as const) : lengthOf(length, most, 'string')
  if (pad !== undefined) {
    demand(typeof length === 'number', 'string', 'pad needs a fixed length')
    demand(pad.length === 1 && pad < '\x80', 'string', `pad must be one ASCII character, got ${show(pad)}`)
  }
  return makeCodec(runBy(TEXT, { kind: 'text', encoding, length: rule, maxLength: most, pad }))
}

/** @internal */
export function conversionOf(
  encoding: TextEncoding | CustomEncoding = 'utf8',
  caller: string,
): TextConversion {
  if (typeof encoding === 'object' && encoding) {
    demand(encoding.isEncoding, caller, 'wrap your own encoding in textEncoding')
    return encoding.conversion
  }
  demandOneOf(caller, 'encoding', encoding, Object.keys(conversions))
  return conversions[encoding]
}
