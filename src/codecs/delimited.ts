import { demand, toIssue } from '../bits/fault.js'
import type { TextConversion } from '../bits/text/encoding.js'
import { latin1 } from '../bits/text/single-byte.js'
import { encodeText } from '../bits/text/whole.js'
import type { Codec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { delimitedReader, delimitedWriter } from '../runtime/interpreter/delimited.js'
import { makeCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { fixedExtent, repetition, sequence } from '../schema/extent.js'
import type { DelimitedNode } from '../schema/node.js'
import type { BufferCodec } from './buffer-codec.js'
import { maxLengthOf, type LengthOptions } from './sizing.js'
import { conversionOf, type ExtendedStringOptions } from './string.js'

/** Each place in the input may be compared with all of the terminator. */
const MAX_TERMINATOR_BYTES = 256

/**
 * Text and then a terminator, given as text in the same encoding or as bytes. Text in which a reader would find the
 * terminator too soon is `invalid_text`. `maxLength` does not count the terminator.
 *
 * @example const line = stringUntil('\r\n', { encoding: 'ascii', maxLength: 998 })
 */
export function stringUntil(
  terminator: string | ArrayLike<number>,
  options: Pick<ExtendedStringOptions, 'encoding' | 'maxLength'> = {},
): Codec<string> {
  const { encoding, ...limit } = knownOptions(options, 'stringUntil', ['encoding', 'maxLength'])
  return makeCodec(delimitedNode(terminator, conversionOf(encoding, 'stringUntil'), limit, 'stringUntil'))
}

/**
 * Raw bytes and then a terminator, given as bytes or as Latin-1 text. Bytes in which a reader would find the
 * terminator too soon are `invalid_value`. `maxLength` does not count the terminator.
 *
 * @example const scan = bytesUntil([0xff, 0xd9])
 */
export function bytesUntil(
  terminator: string | ArrayLike<number>,
  options: Pick<LengthOptions, 'maxLength'> = {},
): BufferCodec<Uint8Array> {
  const limit = knownOptions(options, 'bytesUntil', ['maxLength'])
  return makeCodec(delimitedNode(terminator, undefined, limit, 'bytesUntil')) as never
}

function delimitedNode(
  given: string | ArrayLike<number>,
  encoding: TextConversion | undefined,
  limit: LengthOptions,
  caller: string,
): DelimitedNode {
  const terminator = terminatorOf(given, encoding ?? latin1, caller)
  const unitBits = (encoding?.unitBytes ?? 1) * 8
  const { length } = terminator
  demand(
    length > 0 && length <= MAX_TERMINATOR_BYTES,
    caller,
    `the terminator must take 1 to ${MAX_TERMINATOR_BYTES} bytes`,
  )
  demand((length * 8) % unitBits === 0, caller, 'the terminator must be whole 16-bit units')
  const maxLength = maxLengthOf(limit, caller)
  return runBy(DELIMITED, { kind: 'delimited', encoding, terminator, unitBits, maxLength })
}

function terminatorOf(
  given: string | ArrayLike<number>,
  encoding: TextConversion,
  caller: string,
): Uint8Array {
  if (typeof given === 'string') {
    try {
      return encodeText(encoding, given)
    } catch (thrown) {
      demand(false, caller, `the terminator does not fit: ${toIssue(thrown).message}`)
    }
  }
  const bytes = typeof given?.length === 'number' && Uint8Array.from(given)
  demand(
    bytes && bytes.every((byte, at) => byte === given[at]),
    caller,
    'the terminator must be text or bytes',
  )
  return bytes
}

const DELIMITED: Engine<DelimitedNode> = {
  measure: ({ terminator, unitBits, maxLength }) =>
    sequence(repetition(fixedExtent(unitBits), 0, maxLength), fixedExtent(terminator.length * 8)),
  writer: delimitedWriter,
  reader: delimitedReader,
}
