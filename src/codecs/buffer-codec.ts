import type { BytesLike } from '../bits/input.js'
import type { CodecIssue } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec, Prefix } from '../runtime/codec.js'
import type { Either } from '../runtime/either.js'

/** The same class of typed array, known to be over an `ArrayBuffer`, as its `slice` is. */
type Copied<T> = T extends { slice(): infer Copy } ? Copy : never

/** A call takes the first signature. Inference takes the last, so that `Infer` and combinators see the wide type. */
type Decoder<Narrow, Wide> = {
  (bytes: BytesLike, options?: CodecOptions): Narrow
  (bytes: BytesLike, options?: CodecOptions): Wide
}

/**
 * A codec of a typed array. It encodes one over any memory, and decodes to one over an `ArrayBuffer`, which is what
 * `Blob`, `Response` and `WebSocket` ask for. It is both a `Codec<Uint8Array>` and a `Codec<Uint8Array<ArrayBuffer>>`.
 */
export interface BufferCodec<T> extends Codec<T> {
  /** As for any codec, and the array has an `ArrayBuffer` of its own. */
  readonly decode: Decoder<Either<CodecIssue, Copied<T>>, Either<CodecIssue, T>>
  /** Like `decode`, but gives the value or throws `CodecError`. */
  readonly decodeOrThrow: Decoder<Copied<T>, T>
  /** Like `decode`, but allows bytes after the value. */
  readonly decodePrefix: Decoder<Either<CodecIssue, Prefix<Copied<T>>>, Either<CodecIssue, Prefix<T>>>
  /** The same codec with these options built in. */
  readonly with: (options: CodecOptions) => BufferCodec<T>
}
