import { isLeft, left, right } from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { demand, demandOptions, Fault, reasonOf, show } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import type { CodecOptions } from '../bits/options.js'
import { received } from '../runtime/aside.js'
import type { Codec } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { checkEndian, noOptions, withoutEndian } from '../runtime/options.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { extentOf } from '../schema/measure.js'
import { toCodecFault, toValidationError } from './errors.js'
import { reasonsAgainst } from './faults.js'

/** Settings for {@link toType} and {@link toBytesType}, besides those for each call of the codec. */
export interface TypeOptions extends CodecOptions {
  /** The io-ts type's name. Default: `'Codec'`. */
  readonly name?: string | undefined
}

/**
 * An io-ts type of the values that a codec can encode. It gives its input back unchanged, or an error with a
 * path for every part that does not fit.
 *
 * @example PathReporter.report(toType(Player).decode(JSON.parse(text)))
 */
export function toType<T>(codec: Codec<T>, options: TypeOptions = {}): t.Type<T> {
  nodeOf(codec, 'toType')
  const { name = 'Codec', ...codecOptions } = withoutEndian(typeOptions(options, 'toType'))
  const is = (input: unknown): input is T => !isLeft(codec.tryEncode(input as T, codecOptions))
  const validate: t.Validate<unknown, T> = (input, context) => {
    const errors = reasonsAgainst(codec, input, codecOptions).map((each) =>
      toValidationError(each, input, context),
    )
    return errors.length > 0 ? left(errors) : right(input as T)
  }
  return new t.Type(name, is, validate, t.identity)
}

/**
 * An io-ts type that decodes bytes to a value and encodes a value to bytes. Its `encode` throws `CodecError`
 * for a value that does not fit.
 *
 * @example const Upload = t.type({ user: t.string, save: toBytesType(Save) })
 */
export function toBytesType<T>(codec: Codec<T>, options: TypeOptions = {}): t.Type<T, Uint8Array> {
  checkEndian(nodeOf(codec, 'toBytesType'), options)
  const { name = 'Codec', ...codecOptions } = typeOptions(options, 'toBytesType')
  const validate: t.Validate<unknown, T> = (input, context) => {
    const decoded = codec.decode(input as BytesLike, codecOptions)
    if (!isLeft(decoded)) return decoded
    const { path } = decoded.left
    const error = toValidationError({ path, reason: reasonOf(decoded.left) }, undefined, context)
    return left([{ ...error, value: input }])
  }
  return new t.Type(name, toType(codec, options).is, validate, (value) => codec.encode(value, codecOptions))
}

/** The codec must be able to write whatever the type gives out. */
type Holding<Output, Inner> = [Output] extends [Inner] ? unknown : { readonly cannotWrite: Output }

/**
 * Runs an io-ts type, such as a brand or a transformation, on a codec's values. It adds no bits. What the type
 * refuses is `invalid_value`, in both directions, with the path of its first error.
 *
 * @example const whole = f64.pipe(validated(t.Int)) // Codec<t.Int>
 */
export function validated<A, O, I>(
  type: t.Type<A, O, I>,
): <Inner extends I>(codec: Codec<Inner> & Holding<O, Inner>) => Codec<A> {
  noOptions('validated', arguments[1])
  const isType = typeof type?.decode === 'function' && typeof type.is === 'function'
  demand(isType, 'validated', `expected an io-ts type, got ${show(type)}`)
  const decode = (inner: unknown): A => {
    const result = type.decode(inner as I)
    if (isLeft(result)) throw toCodecFault(result.left, type.name)
    return result.right
  }
  return (codec) => {
    const child = nodeOf(codec, 'validated')
    return makeCodec(
      mapNode('general', child, {
        decode,
        encode(outer, cursor) {
          if (!type.is(outer)) {
            // A guard does not say where the fault is. If the type transforms nothing, decoding finds the path.
            if (type.encode === t.identity) decode(outer)
            throw new Fault('invalid_value', `expected ${type.name}, got ${show(outer)}`)
          }
          const inner = type.encode(outer)
          // As with `refine`, a number must also pass once it is rounded.
          if (typeof inner === 'number' && !extentOf(child).exact) decode(received(child, inner, cursor))
          return inner
        },
      }),
    )
  }
}

function typeOptions(options: TypeOptions, caller: string): TypeOptions {
  return checkCallSpelling(demandOptions(options, caller), caller, 'name')
}
