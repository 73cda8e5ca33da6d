import { NO_OPTIONS, type CodecOptions } from '../bits/options.js'
import { sameBytes } from '../bits/runs.js'
import { versionedOptions } from '../schema/frames.js'
import { extentOf } from '../schema/measure.js'
import type { AnyCodec, Codec } from './codec.js'
import { nodeOf } from './make.js'
import { noOptions, withoutEndian } from './options.js'
import { checkCallSpelling } from './spelling.js'

/** The fewest and the most bits that a value can take. */
export interface SizeBounds {
  readonly minBits: number
  /** `Infinity` when there is no bound. */
  readonly maxBits: number
}

/** Bounds on a codec's size, from its definition alone. */
export function sizeBounds(codec: AnyCodec): SizeBounds {
  noOptions('sizeBounds', arguments[1])
  const { minBits, maxBits } = extentOf(nodeOf(codec, 'sizeBounds'))
  return { minBits, maxBits }
}

/**
 * Tells whether two values would write the same bits. So `q` equals `-q`, NaN equals itself, and movement
 * below a quantization step makes no difference. Throws `CodecError` for a value that does not fit.
 */
export function equals<T>(codec: Codec<T>, options: CodecOptions = NO_OPTIONS): (a: T, b: T) => boolean {
  nodeOf(codec, 'equals')
  options = withoutEndian(checkCallSpelling(options, 'equals'))
  // Each value has one reading, so equal bytes imply an equal count of bits.
  return (a, b) => sameBytes(codec.encode(a, options), codec.encode(b, options))
}

/**
 * Gives a value as the peer will see it, rounded as the codec rounds it. A client that predicts with these
 * stays in step with the server. Throws `CodecError` for a value that does not fit.
 */
export function asReceived<T>(codec: Codec<T>, options: CodecOptions = NO_OPTIONS): (value: T) => T {
  const newest = versionedOptions(
    nodeOf(codec, 'asReceived'),
    withoutEndian(checkCallSpelling(options, 'asReceived')),
  )
  return (value) => codec.decodeOrThrow(codec.encode(value, newest), newest)
}
