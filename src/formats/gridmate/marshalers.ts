import { bigEndian, littleEndian, type Codec, type Endian } from '../../index.js'
import { demand, noOptions } from '../checks.js'
import { compressedMath, type CompressedMath } from './compressed.js'
import { containers, type Containers } from './containers.js'
import { math, type MathTypes } from './math.js'
import { quantizers, type Quantizers } from './quantizers.js'
import { scalars, type Scalars } from './scalars.js'
import type { LumberyardTransform } from './transform.js'

/** Settings for {@link marshalers}. */
export interface MarshalersOptions {
  /** The byte order of the buffer. */
  readonly endian: Endian
  /** The engine that wrote the bytes, which do not record it. Default: `'o3de'`. The other is `'lumberyard'`. */
  readonly engine?: 'o3de' | undefined
}

/** Settings for {@link marshalers} that choose Lumberyard's layouts. */
export interface LumberyardMarshalersOptions extends Omit<MarshalersOptions, 'engine'> {
  /** Its transforms have a scale for each axis, where O3DE's have one. */
  readonly engine: 'lumberyard'
}

/** O3DE's marshalers in one byte order. Nothing is aligned. */
export interface Marshalers extends Scalars, Containers, MathTypes, Quantizers, CompressedMath {}

/** Lumberyard's marshalers in one byte order. */
export interface LumberyardMarshalers extends Omit<Marshalers, 'transformCompressor'> {
  /** 8 to 216 bits. A rotation or a scale within 0.01 of the identity is left out, as is a position of zero. */
  readonly transformCompressor: Codec<LumberyardTransform>
}

/**
 * The codecs of Lumberyard's GridMate. Its `transformCompressor` has a scale for each axis, and its
 * `integerQuantization` and `quatCompNormQuantized` round differently from O3DE's.
 *
 * @example const { transformCompressor } = marshalers({ endian: 'big', engine: 'lumberyard' })
 */
export function marshalers(options: LumberyardMarshalersOptions): LumberyardMarshalers
/**
 * The codecs of O3DE's GridMate. For Lumberyard's, give `engine: 'lumberyard'`.
 *
 * @example
 * const { vlqU32, vec3Comp } = marshalers({ endian: 'big' })
 * const Update = struct({ id: vlqU32, velocity: vec3Comp })
 */
export function marshalers(options: MarshalersOptions): Marshalers
export function marshalers(
  options: MarshalersOptions | LumberyardMarshalersOptions,
): Marshalers | LumberyardMarshalers {
  const endian = options?.endian
  demand(endian === 'big' || endian === 'little', 'marshalers', `endian is 'little' or 'big', not ${endian}`)
  const { engine = 'o3de' } = options
  demand(
    engine === 'o3de' || engine === 'lumberyard',
    'marshalers',
    `engine is 'o3de' or 'lumberyard', not ${engine}`,
  )
  const ordered = endian === 'big' ? bigEndian : littleEndian
  const numbers = scalars(ordered)
  const plain = math(numbers.f32)
  const quantized = quantizers(ordered, numbers, endian, engine)
  return refusingOptions({
    ...numbers,
    ...containers(ordered, numbers),
    ...plain,
    ...quantized,
    ...compressedMath(quantized, plain, endian, engine),
  }) as Marshalers | LumberyardMarshalers
}

/** GridMate fixes each layout, so none of the functions takes options. */
function refusingOptions<All extends object>(all: All): All {
  const members = Object.entries(all).map(([name, member]: [string, unknown]) => {
    if (typeof member !== 'function') return [name, member]
    const checked = (...given: unknown[]): unknown => {
      noOptions(name, given[member.length])
      return member(...given)
    }
    return [name, checked]
  })
  return Object.freeze(Object.fromEntries(members))
}
