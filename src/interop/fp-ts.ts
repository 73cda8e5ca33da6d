import type { Either } from 'fp-ts/lib/Either.js'
import type { Eq } from 'fp-ts/lib/Eq.js'
import type { Invariant1 } from 'fp-ts/lib/Invariant.js'
import type { NonEmptyArray } from 'fp-ts/lib/NonEmptyArray.js'
import type { Option } from 'fp-ts/lib/Option.js'
import { demand, demandOptions, fail } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import type { LengthOptions } from '../codecs/sizing.js'
import { listNode } from '../combinators/array.js'
import { imap } from '../combinators/operators.js'
import { structNode } from '../combinators/shape.js'
import { struct } from '../combinators/struct.js'
import { tagged } from '../combinators/tagged.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { equals } from '../runtime/queries.js'
import { checkArray } from '../schema/codes.js'

/** The name of `Codec` among fp-ts's higher-kinded types. */
export const URI = 'bitloom/Codec'
export type URI = typeof URI

declare module 'fp-ts/HKT.js' {
  interface URItoKind<A> {
    readonly [URI]: Codec<A>
  }
}

/** `imap` as an instance, for code that is generic over invariant functors. */
export const Invariant: Invariant1<URI> = {
  URI,
  imap: (codec, decode, encode) => imap(decode, encode)(codec),
}

/** Two values are equal when they would write the same bits. Throws `CodecError` for one that does not fit. */
export function getEq<T>(codec: Codec<T>, options?: CodecOptions): Eq<T> {
  nodeOf(codec, 'getEq')
  return { equals: equals(codec, options) }
}

/**
 * An `Option`: one presence bit, then the value. It has the bytes of `optional`, but nests without loss.
 *
 * @example const target = option(u16) // Codec<Option<number>>
 */
export function option<T = never, C extends AnyCodec = never>(
  codec: Codec<T> | C,
): Codec<Option<T | Infer<C>>> {
  noOptions('option', arguments[1])
  return tagged('_tag', { None: struct({}), Some: holding('value', codec, 'option') }) as never
}

/**
 * An `Either`: one bit, set for `Right`, then that side's value.
 *
 * @example const reply = either(string(), u32) // Codec<Either<string, number>>
 */
export function either<E, A>(left: Codec<E>, right: Codec<A>): Codec<Either<E, A>>
/** The same for codecs whose types are unions or unknown. */
export function either<L extends AnyCodec, R extends AnyCodec>(
  left: L,
  right: R,
): Codec<Either<Infer<L>, Infer<R>>>
export function either(left: AnyCodec, right: AnyCodec): AnyCodec {
  noOptions('either', arguments[2])
  const sides = { Left: holding('left', left, 'either'), Right: holding('right', right, 'either') }
  return tagged('_tag', sides)
}

/**
 * A list of at least one item, with the bytes and the options of `array`. An empty one is `wrong_length`.
 *
 * @example const party = nonEmptyArray(u16, { maxLength: 4 })
 */
export function nonEmptyArray<T = never, C extends AnyCodec = never>(
  item: Codec<T> | C,
  options: LengthOptions = {},
): Codec<NonEmptyArray<T | Infer<C>>> {
  const { length, maxLength } = demandOptions(options, 'nonEmptyArray')
  demand(length !== 0 && maxLength !== 0, 'nonEmptyArray', 'the length must allow an item')
  const child = listNode(nodeOf(item, 'nonEmptyArray', 'the item'), options, 'nonEmptyArray')
  const check = (items: unknown): unknown =>
    checkArray(items).length > 0 ? items : fail('wrong_length', 'expected at least 1 item, got 0')
  return makeCodec(mapNode('refinement', child, { decode: check, encode: check }))
}

/** The key is there even for `undefined`, as in fp-ts's own values. */
function holding(key: string, codec: AnyCodec, caller: string): AnyCodec {
  return makeCodec(structNode([{ key, node: nodeOf(codec, caller, key), presence: 'required' }], caller))
}
