import type { Codec, Wrapped } from '../runtime/codec.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'

/**
 * Makes `interpolator` and playbacks blend a codec's values as they would those of `model`, which is never read
 * or written. The bits stay the same. `extend`, `bind` and `tagged` make a new struct from a struct, and that
 * one blends field by field.
 *
 * @example const heading = f32.pipe(blendAs(angle({ bits: 8 }))) // 32 bits, and blends the short way round
 */
export function blendAs<T>(model: Codec<T>): <C extends Codec<T>>(codec: C) => Wrapped<C> {
  noOptions('blendAs', arguments[1])
  const blendsAs = nodeOf(model, 'blendAs', 'the model')
  // A copy of the node, not a wrapper around it, so that every other walk sees what it saw before.
  return (codec) => wrapCodec(codec, { ...nodeOf(codec, 'blendAs'), blendsAs })
}
