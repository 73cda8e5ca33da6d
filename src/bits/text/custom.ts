import { demand, fail, toFault } from '../fault.js'
import { isUint8Array } from '../input.js'
import { loadBytes, sameBytes } from '../runs.js'
import type { TextConversion } from './encoding.js'
import { latin1 } from './single-byte.js'

/**
 * A text encoding of your own, in units of bytes. The functions must be pure. An exception is `invalid_text`, and so
 * is anything that one function does not give back from the other's result, such as a replaced character.
 */
export interface CustomEncoding {
  /** Stands for the functions in errors, descriptions and fingerprints. */
  readonly name: string
  /** From text to its bytes, with no length or terminator. */
  readonly encode: (text: string) => Uint8Array
  /** From those bytes to the text. */
  readonly decode: (bytes: Uint8Array<ArrayBuffer>) => string
}

/** @internal The bytes pass as Latin-1, so that padding and terminators are bytes, whatever the encoding makes of them. */
export function customConversion(given: CustomEncoding, caller: string): TextConversion {
  const { name } = given
  demand(
    typeof name === 'string' && typeof given.encode === 'function' && typeof given.decode === 'function',
    caller,
    'an encoding needs a name, encode and decode',
  )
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
