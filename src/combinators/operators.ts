import type { BitCursor } from '../bits/cursor.js'
import { demand, fail } from '../bits/fault.js'
import { CodecError, type IssueCode } from '../bits/issue.js'
import { received } from '../runtime/aside.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { extentOf } from '../schema/measure.js'
import type { Node } from '../schema/node.js'

/**
 * Converts a codec's values both ways, and leaves its bits alone. The functions must be pure. One that throws
 * gives `invalid_value`, with the exception's message.
 *
 * @example const date = f64.pipe(imap((ms) => new Date(ms), (date) => date.getTime()))
 */
export function imap<A = never, B = unknown>(
  decode: (inner: NoInfer<A>) => B,
  encode: (outer: B) => NoInfer<A>,
): (codec: Codec<A>) => Codec<B>
/** Outside a pipe, the parameter of `decode` gives the codec's type. */
export function imap<A, B>(
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- The two infer `A` from different places.
  decode: (inner: A) => B,
  encode: (outer: B) => NoInfer<A>,
): (codec: Codec<A>) => Codec<B>
export function imap<A, B>(
  decode: (inner: A) => B,
  encode: (outer: B) => NoInfer<A>,
): (codec: Codec<A>) => Codec<B> {
  noOptions('imap', arguments[2])
  demand(typeof decode === 'function' && typeof encode === 'function', 'imap', 'give two functions')
  return (codec) =>
    makeCodec(
      mapNode('general', nodeOf(codec, 'imap'), {
        decode: (inner) => decode(inner as A),
        encode: (outer) => encode(outer as B),
      }),
    )
}

/**
 * Fails with a code of your choice, from a function of `imap`, `bind` or any other that a codec runs. The issue gets
 * that codec's path and offset.
 *
 * @example const item = u16.pipe(imap((id) => items[id] ?? failWith('unknown_tag', `no item ${id}`), ({ id }) => id))
 */
export function failWith(code: IssueCode, reason: string): never {
  throw new CodecError({ code, path: [], bitOffset: 0, message: reason })
}

type Message<A> = string | ((value: A) => string)

/** Refuses values that fail a type guard, in both directions, as `invalid_value`, and narrows the type. */
export function refine<A, B extends A>(
  test: (value: NoInfer<A>) => value is B,
  message: Message<NoInfer<A>>,
): (codec: Codec<A>) => Codec<NoInfer<B>>
/**
 * Refuses values that fail a test, in both directions, as `invalid_value`. An optional field stays optional.
 * Directly over a codec that rounds, the value must pass as it will arrive, too.
 *
 * @example const even = u8.pipe(refine((n) => n % 2 === 0, 'must be even'))
 */
export function refine<C extends AnyCodec>(
  test: (value: Infer<C>) => boolean,
  message: Message<Infer<C>>,
): (codec: C) => Wrapped<C>
/** Outside a pipe, the parameter of `test` gives the codec's type. */
export function refine<A, B extends A = A>(
  test: ((value: A) => value is B) | ((value: A) => boolean),
  message: Message<A>,
): (codec: Codec<A>) => Codec<NoInfer<B>>
export function refine<A>(test: (value: A) => boolean, message: Message<A>): (codec: never) => AnyCodec {
  noOptions('refine', arguments[2])
  demand(typeof test === 'function', 'refine', 'the test must be a function')
  demand(typeof message === 'string' || typeof message === 'function', 'refine', 'give a message')
  const check = (value: unknown): unknown => {
    if (test(value as A)) return value
    return fail('invalid_value', typeof message === 'string' ? message : message(value as A))
  }
  return (codec: AnyCodec) => {
    const child = nodeOf(codec, 'refine')
    const checkArrival = rounds(child)
    const encode = (value: unknown, cursor: BitCursor): unknown => {
      if (checkArrival) check(received(child, value, cursor))
      try {
        return check(value)
      } catch (thrown) {
        // A test that throws has most likely met the wrong type, which the codec explains better.
        if (thrown instanceof TypeError) received(child, value, cursor)
        throw thrown
      }
    }
    return wrapCodec(codec, mapNode('refinement', child, { decode: check, encode }))
  }
}

/** Only numbers are checked twice: over a recursive value, each level would double the work. */
function rounds(node: Node): boolean {
  if (node.kind === 'map') return rounds(node.child)
  const isNumeric =
    node.kind === 'float' || node.kind === 'half' || node.kind === 'grid' || node.kind === 'packed'
  return isNumeric && !extentOf(node).exact
}
