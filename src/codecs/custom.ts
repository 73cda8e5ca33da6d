import { demand, demandInteger, fail } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import type { BitWriter } from '../bits/writer.js'
import type { Codec } from '../core/codec.js'
import { makeCodec } from '../core/make.js'
import type { CustomNode } from '../core/node.js'
import { knownOptions } from './options.js'

/** A hand-written codec. Its functions must be pure: after a failure they run again, to find its place. */
export interface CustomDefinition<T> {
  /** Writes one value. */
  readonly write: (writer: BitWriter, value: T) => void
  /** Reads exactly the bits that `write` wrote. */
  readonly read: (reader: BitReader) => T
  /** Stands for the layout in descriptions and fingerprints, which cannot see into functions. Default: `'custom'`. */
  readonly name?: string | undefined
  /** Default: 0. A value that takes fewer bits is `invalid_value`. */
  readonly minBits?: number | undefined
  /** Default: `Infinity`. A value that takes more bits is `invalid_value`. */
  readonly maxBits?: number | undefined
  /** If it rounds: how far each number in a value may arrive from what was sent. `checkLaws` allows that much. */
  readonly maxError?: number | undefined
  /** Values for property tests to use, besides those that they get by decoding random bytes. */
  readonly examples?: readonly NoInfer<T>[] | undefined
  /**
   * For `interpolator` and playbacks: the value that lies `share` of the way, 0 to 1, from one value to another.
   * It must change neither. Default: the earlier value is held.
   */
  readonly blend?: ((from: NoInfer<T>, to: NoInfer<T>, share: number) => NoInfer<T>) | undefined
}

/**
 * A codec from a `read` and a `write` function. Refuse bad input with the cursor's `fail`; any other
 * exception becomes `invalid_value`.
 *
 * @example
 * const percent = custom<number>({
 *   minBits: 7,
 *   maxBits: 7,
 *   write: (writer, value) => writer.writeBits(Math.round(value * 100), 7),
 *   read: (reader) => reader.readBits(7) / 100,
 * })
 */
export function custom<T>(definition: CustomDefinition<T>): Codec<T> {
  const {
    read,
    write,
    name = 'custom',
    minBits = 0,
    maxBits = Infinity,
    maxError = 0,
    examples = [],
    blend,
  } = knownOptions(definition, 'custom', [
    'read',
    'write',
    'name',
    'minBits',
    'maxBits',
    'maxError',
    'examples',
    'blend',
  ])
  demand(
    typeof read === 'function' && typeof write === 'function',
    'custom',
    'give a read and a write function',
  )
  demand(blend === undefined || typeof blend === 'function', 'custom', 'blend must be a function')
  demand(maxError >= 0, 'custom', 'maxError must be at least 0')
  demandInteger('custom', 'minBits', minBits, 0)
  if (maxBits !== Infinity) demandInteger('custom', 'maxBits', maxBits, minBits)
  // Compiled code and markers rely on the bounds, so a wrong claim must not get through.
  const checkSize = (bits: number): void => {
    if (bits >= minBits && bits <= maxBits) return
    fail('invalid_value', `${name} took ${bits} bits, but declares ${minBits} to ${maxBits}`)
  }
  return makeCodec({
    kind: 'custom',
    description: { type: 'custom', name, minBits, ...(maxBits !== Infinity && { maxBits }) },
    extent: {
      minBits,
      maxBits,
      wholeBytes: minBits === maxBits && minBits % 8 === 0,
      greedy: false,
      exact: false,
    },
    maxError,
    examples,
    blend: blend as CustomNode['blend'],
    write(writer, value) {
      const start = writer.position
      write(writer, value as T)
      checkSize(writer.position - start)
    },
    read(reader) {
      const start = reader.position
      const value = read(reader)
      checkSize(reader.position - start)
      return value
    },
  })
}
