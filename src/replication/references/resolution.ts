import { READING, under } from '../../bits/ambient.js'
import { demandOptions, toIssue } from '../../bits/fault.js'
import { asBytes, type BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { NO_OPTIONS, type CodecOptions } from '../../bits/options.js'
import type { Codec } from '../../runtime/codec.js'
import { left, right, type Either } from '../../runtime/either.js'
import { Job } from '../../runtime/job.js'
import { nodeOf } from '../../runtime/make.js'
import { decodeMessage, expectEnd, type ReadJob } from '../../runtime/message.js'
import { checkEndian, withoutEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { callOf, versionedOptions } from '../../schema/frames.js'
import { collectingMissing, idsOf, takeMissing } from './missing.js'

/** A decoded value whose references may not all be known yet. */
export interface Resolution<T> {
  /** Holds an `Unresolved` for each reference that is not known. */
  readonly value: T
  /** Whether every reference in the value was resolved. */
  readonly complete: boolean
  /** The ids that are not known, once each, in wire order. */
  readonly missing: readonly number[]
  /** Asks the resolver again. It gives a new value, unless this one is complete. */
  readonly retry: () => Either<CodecIssue, Resolution<T>>
}

/**
 * Like the codec's `decode`, but also says which references are missing, and keeps what it needs to complete them.
 *
 * @example decodeWithReferences(Aim, bytes, { references }) // Right({ value, complete: false, missing: [7], retry })
 */
export function decodeWithReferences<T>(
  codec: Codec<T>,
  bytes: BytesLike,
  options: CodecOptions = NO_OPTIONS,
): Either<CodecIssue, Resolution<T>> {
  const call = callOf(
    nodeOf(codec, 'decodeWithReferences'),
    checkCallSpelling(demandOptions(options, 'decodeWithReferences'), 'decodeWithReferences'),
  )
  const ambient = collectingMissing(under(READING, call.options))
  const job = new Job((backend) => backend.readerOf(call.root)) as ReadJob<undefined, T>
  let value: T
  try {
    checkEndian(call.root, options)
    value = decodeMessage(job, undefined, bytes, ambient, expectEnd)
  } catch (thrown) {
    return left(toIssue(thrown))
  }
  const missing = idsOf(takeMissing(ambient))
  // The caller may use its buffer again.
  const kept = missing.length === 0 ? undefined : new Uint8Array(asBytes(bytes))
  const resolution: Resolution<T> = {
    value,
    complete: !kept,
    missing,
    retry: () => (kept ? decodeWithReferences(codec, kept, options) : right(resolution)),
  }
  return right(resolution)
}

/**
 * Like {@link decodeWithReferences} for a value that is already decoded, such as the result of a `patch`. It makes
 * a copy by encoding the value, so the resolver needs `idOf` as well.
 */
export function resolveReferences<T>(
  codec: Codec<T>,
  value: NoInfer<T>,
  options: CodecOptions,
): Either<CodecIssue, Resolution<T>> {
  const newest = versionedOptions(
    nodeOf(codec, 'resolveReferences'),
    withoutEndian(checkCallSpelling(demandOptions(options, 'resolveReferences'), 'resolveReferences')),
  )
  const encoded = codec.tryEncode(value, newest)
  return encoded._tag === 'Left' ? encoded : decodeWithReferences(codec, encoded.right, newest)
}
