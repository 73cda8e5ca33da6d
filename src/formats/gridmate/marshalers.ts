import { bigEndian, littleEndian, type Endian } from '../../index.js'
import { demand, noOptions } from '../checks.js'
import { compressedMath, type CompressedMath } from './compressed.js'
import { containers, type Containers } from './containers.js'
import { math, type MathTypes } from './math.js'
import { quantizers, type Quantizers } from './quantizers.js'
import { scalars, type Scalars } from './scalars.js'

/** Settings for {@link marshalers}. */
export interface MarshalersOptions {
  /** The byte order of the buffer. */
  readonly endian: Endian
}

/** GridMate's marshalers in one byte order. Nothing is aligned. */
export interface Marshalers extends Scalars, Containers, MathTypes, Quantizers, CompressedMath {}

/**
 * The codecs of Lumberyard's and O3DE's GridMate.
 *
 * @example
 * const { vlqU32, vec3Comp } = marshalers({ endian: 'big' })
 * const Update = struct({ id: vlqU32, velocity: vec3Comp })
 */
export function marshalers(options: MarshalersOptions): Marshalers {
  const endian = options?.endian
  demand(endian === 'big' || endian === 'little', 'marshalers', `endian is 'little' or 'big', not ${endian}`)
  const ordered = endian === 'big' ? bigEndian : littleEndian
  const numbers = scalars(ordered)
  const plain = math(numbers.f32)
  const quantized = quantizers(ordered, numbers, endian)
  return refusingOptions({
    ...numbers,
    ...containers(ordered, numbers),
    ...plain,
    ...quantized,
    ...compressedMath(quantized, plain, endian),
  })
}

/** GridMate fixes each layout, so none of the functions takes options. */
function refusingOptions(all: Marshalers): Marshalers {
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
