import { demand, fail, show } from '../bits/fault.js'
import { literalNode } from '../codecs/tables.js'
import type { AnyCodec, Codec, Infer, OptionalCodec } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { nodeOf, optionalCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { unchanged } from '../schema/conversions.js'

const absent = /* @__PURE__ */ optionalCodec(
  /* @__PURE__ */ mapNode('general', /* @__PURE__ */ literalNode(undefined), {
    decode: unchanged,
    encode: (value) =>
      value === undefined
        ? value
        : fail('invalid_value', `has no place in this layout, but is ${show(value)}`),
  }),
)

// A cache, because `bind` calls `presentIf` again for every message.
const present = /* @__PURE__ */ new WeakMap<object, AnyCodec>()

/**
 * For `bind`: a field that is there only if earlier fields say so, with no presence bit of its own. A value
 * for a field that is not there is `invalid_value`.
 *
 * @example const Move = struct({ flying: bool }).pipe(bind('height', ({ flying }) => presentIf(flying, u16)))
 */
export function presentIf<T>(condition: boolean, codec: Codec<T>): OptionalCodec<T>
/** The same for a codec whose type is a union or unknown. */
export function presentIf<C extends AnyCodec>(condition: boolean, codec: C): OptionalCodec<Infer<C>>
export function presentIf(condition: boolean, codec: AnyCodec): AnyCodec {
  noOptions('presentIf', arguments[2])
  if (typeof condition !== 'boolean') demand(false, 'presentIf', `expected a boolean, got ${show(condition)}`)
  const node = nodeOf(codec, 'presentIf')
  if (!condition) return absent
  if (!present.has(codec)) present.set(codec, optionalCodec(node))
  return present.get(codec)!
}
