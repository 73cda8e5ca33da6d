import { boundValue, READING, setUndoably, under, withBinding } from '../../bits/ambient.js'
import { runUnder } from '../../bits/cursor.js'
import { demandOptions, toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { ReadStep } from '../../runtime/backend.js'
import type { AnyCodec, Infer } from '../../runtime/codec.js'
import { left, right, type Either } from '../../runtime/either.js'
import { Job } from '../../runtime/job.js'
import { nodeOf } from '../../runtime/make.js'
import { decodeMessage, expectEnd, type ReadJob } from '../../runtime/message.js'
import { checkEndian } from '../../runtime/options.js'
import { draftOf } from '../../runtime/space.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { callOf } from '../../schema/frames.js'

/** A decoded value, and the version that its bytes were in. */
export interface VersionedValue<T, Version = number> {
  readonly value: T
  readonly version: Version
}

type Found = VersionedValue<unknown, number | undefined>

/** Bound during a `decodeVersioned`. */
interface Watch {
  version?: number | undefined
}

const WATCH = 'version read'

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
  const call = callOf(nodeOf(codec, 'decodeVersioned'), options)
  checkCallSpelling(demandOptions(options ?? {}, 'decodeVersioned'), 'decodeVersioned')
  const job: ReadJob<undefined, Found> = new Job((backend) => watching(backend.readerOf(call.root)))
  try {
    return right(
      decodeMessage(
        job,
        undefined,
        bytes,
        under(READING, checkEndian(call.root, call.options)),
        expectEnd,
      ) as never,
    )
  } catch (thrown) {
    return left(toIssue(thrown))
  }
}

function watching(read: ReadStep): (reader: ReadCursor) => Found {
  return (reader) => {
    const watch: Watch = {}
    const value = runUnder(reader, withBinding(reader.ambient, WATCH, watch), read)
    return { value, version: watch.version ?? reader.version }
  }
}

/** @internal */
export function reportVersion(reader: ReadCursor, version: number): void {
  const watch = boundValue(reader.ambient, WATCH) as Watch | undefined
  if (watch && watch.version === undefined && !draftOf(reader)?.isTrial)
    setUndoably(reader.ambient, watch, 'version', version)
}
