import type { BytesLike } from '../bits/input.js'
import type { CodecIssue } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'
import type { Node } from '../schema/node.js'
import type { Readable } from './bit-reader.js'
import type { Writable } from './bit-writer.js'
import type { Either } from './either.js'
import type { Engines } from './engines.js'

/**
 * One definition of how a `T` is laid out in bits. It is an immutable value, and its functions need no `this`.
 */
export interface Codec<in out T> extends Readable<T>, Writable<T> {
  /** The value's bytes, in an array that owns its whole buffer. Throws `CodecError` if it does not fit. */
  readonly encode: (value: T, options?: CodecOptions) => Uint8Array<ArrayBuffer>
  /** Like `encode`, but gives the issue instead of throwing it. */
  readonly tryEncode: (value: T, options?: CodecOptions) => Either<CodecIssue, Uint8Array<ArrayBuffer>>
  /**
   * Writes into the caller's array and gives the byte count. Touches no byte outside the message.
   * Throws `CodecError`, and may then have written the start of the message.
   */
  readonly encodeInto: (value: T, target: Uint8Array, byteOffset?: number, options?: CodecOptions) => number
  /** Never throws, whatever the bytes. Whole bytes left over are an error. */
  readonly decode: (bytes: BytesLike, options?: CodecOptions) => Either<CodecIssue, T>
  /** Like `decode`, but gives the value or throws `CodecError`. */
  readonly decodeOrThrow: (bytes: BytesLike, options?: CodecOptions) => T
  /** Like `decode`, but allows bytes after the value. */
  readonly decodePrefix: (bytes: BytesLike, options?: CodecOptions) => Either<CodecIssue, Prefix<T>>
  /** Applies operators such as `imap` and `bind`, from left to right. */
  readonly pipe: Pipe<this>
  /**
   * The same codec with these options built in. They are checked and compiled once, so its calls are as quick as
   * calls without options. A call's own options take their place. Inside a larger codec, they hold for this part.
   *
   * @example const Untrusted = Chat.with({ maxBytes: 512, maxItems: 16 })
   */
  readonly with: (options: CodecOptions) => Codec<T>
  /** @internal */
  readonly node: Node
  /** @internal The engines of the installed copy of bitloom that made this codec. */
  readonly engines: Engines
}

/** A value read from the start of some bytes. */
export interface Prefix<T> {
  readonly value: T
  readonly bitsRead: number
}

/** The type of `pipe`. For more than eight operators, call it again on the result. */
export interface Pipe<S> {
  <A>(a: (_: S) => A): A
  <A, B>(a: (_: S) => A, b: (_: A) => B): B
  <A, B, C>(a: (_: S) => A, b: (_: A) => B, c: (_: B) => C): C
  <A, B, C, D>(a: (_: S) => A, b: (_: A) => B, c: (_: B) => C, d: (_: C) => D): D
  <A, B, C, D, E>(a: (_: S) => A, b: (_: A) => B, c: (_: B) => C, d: (_: C) => D, e: (_: D) => E): E
  <A, B, C, D, E, F>(
    a: (_: S) => A,
    b: (_: A) => B,
    c: (_: B) => C,
    d: (_: C) => D,
    e: (_: D) => E,
    f: (_: E) => F,
  ): F
  <A, B, C, D, E, F, G>(
    a: (_: S) => A,
    b: (_: A) => B,
    c: (_: B) => C,
    d: (_: C) => D,
    e: (_: D) => E,
    f: (_: E) => F,
    g: (_: F) => G,
  ): G
  <A, B, C, D, E, F, G, H>(
    a: (_: S) => A,
    b: (_: A) => B,
    c: (_: B) => C,
    d: (_: C) => D,
    e: (_: D) => E,
    f: (_: E) => F,
    g: (_: F) => G,
    h: (_: G) => H,
  ): H
}

/** A codec of any type, for constraints such as `<C extends AnyCodec>`. */
export interface AnyCodec {
  readonly encode: (value: never) => Uint8Array
  readonly decodeOrThrow: (bytes: BytesLike) => unknown
}

/** The type of a codec's values. */
export type Infer<C extends AnyCodec> = C extends { readonly decodeOrThrow: (bytes: never) => infer T }
  ? T
  : never

/** A codec that, as a struct's field, leaves no key when its value is absent. */
export interface OptionalCodec<T> extends Codec<T | undefined> {
  readonly presence: 'optional'
  /** The same optional codec, with these options built in. */
  readonly with: (options: CodecOptions) => OptionalCodec<T>
}

/** Bits that carry no value, such as padding. As a struct's field, it is no part of the struct's type. */
export interface FillerCodec extends Codec<undefined> {
  readonly presence: 'filler'
  /** The same filler, with these options built in. */
  readonly with: (options: CodecOptions) => FillerCodec
}

/** A codec that rounds. */
export interface LossyCodec<T> extends Codec<T> {
  /** The worst difference between a value in range and what is decoded. Each codec states the unit. */
  readonly maxError: number
}

/** A codec with the same value type as `C`. As a struct's field, it is optional or a filler if `C` is. */
export type Wrapped<C extends AnyCodec> = C extends { readonly presence: string } ? C : Codec<Infer<C>>
