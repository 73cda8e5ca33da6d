import { demand, demandOptions, fail, toFault } from '../fault.js'
import { isUint8Array } from '../input.js'
import { loadBytes, sameBytes } from '../runs.js'
import type { TextConversion } from './encoding.js'
import { latin1 } from './single-byte.js'

/**
 * A text encoding of your own, in units of bytes. The functions must be pure. An exception is `invalid_text`, and so
 * is anything that one function does not give back from the other's result, such as a replaced character.
 */
export interface EncodingDefinition {
  /** Stands for the functions in errors, descriptions and fingerprints. */
  readonly name: string
  /** From text to its bytes, with no length or terminator. */
  readonly encode: (text: string) => Uint8Array
  /** From those bytes to the text. */
  readonly decode: (bytes: Uint8Array<ArrayBuffer>) => string
}

/** An `encoding` for `string` and its kin, from {@link textEncoding}. */
export interface CustomEncoding {
  /** Marks a result of `textEncoding`, so that a bare definition is not mistaken for one. */
  readonly isEncoding: true
  /** @internal */
  readonly conversion: TextConversion
}

/**
 * An encoding of your own, such as Shift-JIS.
 *
 * @example const name = string({ encoding: textEncoding({ name: 'Shift-JIS', encode: toSjis, decode: fromSjis }) })
 */
export function textEncoding(definition: EncodingDefinition): CustomEncoding {
  const { name, encode, decode } = demandOptions(definition, 'textEncoding')
  demand(
    typeof name === 'string' && typeof encode === 'function' && typeof decode === 'function',
    'textEncoding',
    'give a name, encode and decode',
  )
  return Object.freeze({ isEncoding: true, conversion: conversionBy(definition) })
}

/**
 * The encoded bytes are handled as Latin-1 text, so that padding and terminators are plain bytes that the user's
 * encoding never sees.
 */
function conversionBy(given: EncodingDefinition): TextConversion {
  const { name } = given
  const unlessChanged = (convert: () => string | false): string => {
    let reason = 'the text would not come back unchanged'
    try {
      const result = convert()
      if (typeof result === 'string') return result
    } catch (thrown) {
      reason = toFault(thrown).reason
    }
    return fail('invalid_text', `${name}: ${reason}`)
  }
  // Each `decode` gets a copy, which it may change.
  const decode = (bytes: Uint8Array): string => given.decode(loadBytes(bytes, 0, bytes.length))
  return {
    ...latin1,
    name: `custom:${name}`,
    pack: (text) =>
      unlessChanged(() => {
        const bytes = given.encode(text)
        return isUint8Array(bytes) && decode(bytes) === text && latin1.decode(bytes, 0, bytes.length)
      }),
    unpack: (packed) =>
      unlessChanged(() => {
        const bytes = new Uint8Array(packed.length)
        latin1.encode(packed, bytes, 0, packed.length)
        const text = decode(bytes)
        return sameBytes(given.encode(text), bytes) && text
      }),
  }
}
