import { wrongType } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import type { Codec } from '../core/codec.js'
import { makeCodec } from '../core/make.js'
import { sizingOf, type LengthOptions } from './sizing.js'

/**
 * Raw bytes: the length, then 8 bits each, at any bit offset. Decoding copies them.
 * Another count than a fixed `length` is `wrong_length`.
 *
 * @example const digest = bytes({ length: 32 })
 */
export function bytes(options: LengthOptions = {}): Codec<Uint8Array> {
  const { extent, description, writeCount, readCount } = sizingOf(options, 8, 'bytes')
  return makeCodec({
    kind: 'custom',
    description: { type: 'bytes', ...description },
    extent,
    write(writer, value) {
      if (!isUint8Array(value)) return wrongType('a Uint8Array', value)
      writeCount(writer, value.length)
      writer.putBits(value, 0, value.length * 8)
    },
    read: (reader) => reader.readBytes(readCount(reader)),
  })
}
