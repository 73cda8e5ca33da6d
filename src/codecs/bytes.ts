import type { Codec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { BYTES } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import type { BufferCodec } from './buffer-codec.js'
import { lengthOf, maxLengthOf, type LengthOptions, type ExtendedLengthOptions } from './sizing.js'

/**
 * Raw bytes: the length, then 8 bits each, at any bit offset. Decoding copies them.
 * Another count than a fixed `length` is `wrong_length`.
 *
 * @example const digest = bytes({ length: 32 })
 */
export function bytes(options?: ExtendedLengthOptions): BufferCodec<Uint8Array>
/** The same, as a plain codec. */
export function bytes(options?: LengthOptions): Codec<Uint8Array>
export function bytes(options: ExtendedLengthOptions = {}): Codec<Uint8Array> {
  const maxLength = maxLengthOf(options, 'bytes')
  return makeCodec(
    runBy(BYTES, { kind: 'bytes', length: lengthOf(options.length, maxLength, 'bytes'), maxLength }),
  )
}
