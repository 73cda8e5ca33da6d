import type { Either } from 'fp-ts/lib/Either.js'
import { toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import type { BitReader } from '../../bits/reader.js'
import type { AnyCodec, Infer } from '../../core/codec.js'
import { left, right } from '../../core/either.js'
import { Job } from '../../core/job.js'
import { nodeOf } from '../../core/make.js'
import { decodeMessage, expectEnd, type ReadJob } from '../../core/message.js'
import type { ReadStep } from '../../core/node.js'

/** A decoded value, and the version that its bytes were in. */
export interface VersionedValue<T, Version = number> {
  readonly value: T
  readonly version: Version
}

type Found = VersionedValue<unknown, number | undefined>

/** The `decodeVersioned` in progress. A user's function may start another, hence the check of the reader. */
let watch: { readonly reader: BitReader; version?: number } | undefined

/**
 * Like the codec's `decode`, but also gives the version that was read: that of the first `versioned` part, or
 * else the one in `options`.
 *
 * @example decodeVersioned(Save, bytes) // Right({ value, version: 2 })
 */
export function decodeVersioned<C extends AnyCodec>(
  codec: C,
  bytes: BytesLike,
  options?: CodecOptions,
): Either<
  CodecIssue,
  VersionedValue<Infer<C>, C extends { readonly versions: readonly number[] } ? number : number | undefined>
> {
  const node = nodeOf(codec, 'decodeVersioned')
  const job: ReadJob<undefined, Found> = new Job((backend) => watching(backend.readerOf(node)))
  try {
    return right(decodeMessage(job, undefined, bytes, options, expectEnd) as never)
  } catch (thrown) {
    return left(toIssue(thrown))
  }
}

function watching(read: ReadStep): (reader: BitReader) => Found {
  return (reader) => {
    const outer = watch
    const own: typeof watch = (watch = { reader })
    try {
      return { value: read(reader), version: own.version ?? reader.activeVersion }
    } finally {
      watch = outer
    }
  }
}

/** @internal */
export function reportVersion(reader: BitReader, version: number): void {
  if (watch?.reader === reader) watch.version ??= version
}
