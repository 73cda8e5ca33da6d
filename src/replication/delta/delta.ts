import { inVersion, READING, under, WRITING } from '../../bits/ambient.js'
import { resetCounts, runUnder } from '../../bits/cursor.js'
import { demand, toError, toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import type { BitWriter } from '../../runtime/bit-writer.js'
import type { Codec } from '../../runtime/codec.js'
import { left, right, type Either } from '../../runtime/either.js'
import { Job } from '../../runtime/job.js'
import { nodeOf } from '../../runtime/make.js'
import {
  checkMessageEnd,
  decodeMessage,
  encodeMessage,
  expectEnd,
  type ReadJob,
} from '../../runtime/message.js'
import { checkEndian, noOptions } from '../../runtime/options.js'
import { NEEDS_SPACE } from '../../runtime/space.js'
import { hasFreePointer } from '../../schema/children.js'
import { callOf } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'
import { deltaReader, deltaWriter } from './steps.js'

/** The differences between a codec's values. Its functions need no `this`. */
export interface Delta<T> {
  /** What turns `baseline` into `target`. Throws `CodecError` for a value that does not fit. */
  readonly diff: (baseline: T, target: T, options?: CodecOptions) => Uint8Array<ArrayBuffer>
  /**
   * The target of a `diff`, given the same baseline or what that decodes to. It shares unchanged parts with the
   * baseline, and leaves it as it is. Never throws, whatever the bytes.
   */
  readonly patch: (baseline: T, bytes: BytesLike, options?: CodecOptions) => Either<CodecIssue, T>
  /** Like `diff`, within a larger message. Gives whether the two differ. If they do not, it writes one bit. */
  readonly write: (writer: BitWriter, baseline: T, target: T) => boolean
  /** Like `patch`, within a larger message. After a `Left`, the reader is where it was. */
  readonly read: (reader: BitReader, baseline: T) => Either<CodecIssue, T>
}

/**
 * Delta compression: sends a value as its difference from a baseline that the peer holds. Values are compared after
 * quantization, so a change that rounds to the same code is not sent.
 *
 * @example
 * const { diff, patch } = delta(World)
 * patch(before, diff(before, after)) // Right(after)
 */
export function delta<T>(codec: Codec<T>): Delta<T> {
  noOptions('delta', arguments[1])
  const node = nodeOf(codec, 'delta')
  demand(!hasFreePointer(node), 'delta', NEEDS_SPACE)
  const call = callOf(node)
  const [toWrite, toRead] = [under(WRITING, call.options), under(READING, call.options)]
  const whole = jobsFor<T>(call.root)
  const part = jobsFor<T>(node)
  // Outside any codec, nothing else checks where the delta ends.
  const outermost = jobsFor<T>(node, checkMessageEnd)
  return Object.freeze<Delta<T>>({
    diff(baseline, target, options) {
      try {
        return encodeMessage(
          whole.writing,
          [baseline, target] as const,
          under(toWrite, checkEndian(node, options)),
        )
      } catch (thrown) {
        throw toError(thrown)
      }
    },
    patch(baseline, bytes, options) {
      try {
        return right(
          decodeMessage(whole.reading, baseline, bytes, under(toRead, checkEndian(node, options)), expectEnd),
        )
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
    write(writer, baseline, target) {
      demand(typeof writer?.put === 'function', 'write', 'give a BitWriter')
      if (!writer.backend) resetCounts(writer)
      try {
        return (writer.backend ? part : outermost).writing.run(writer, [baseline, target])
      } catch (thrown) {
        throw toError(thrown, writer.start)
      }
    },
    read(reader, baseline) {
      demand(typeof reader?.take === 'function', 'read', 'give a BitReader')
      if (!reader.backend) resetCounts(reader)
      try {
        return right(part.reading.run(reader, baseline))
      } catch (thrown) {
        return left(toIssue(thrown, reader.start))
      }
    },
  })
}

function jobsFor<T>(
  node: Node,
  check?: (writer: WriteCursor) => void,
): {
  writing: Job<WriteCursor, readonly [T, T], boolean>
  reading: ReadJob<T, T>
} {
  const writing = new Job((backend) => {
    const write = deltaWriter(node, backend)
    return (writer: WriteCursor, [baseline, target]: readonly [T, T]) => {
      const changed = write(writer, baseline, target)
      check?.(writer)
      return changed
    }
  })
  const reading = new Job((backend) => {
    const read = deltaReader(node, backend)
    return (reader: ReadCursor, baseline: T) => {
      // The reader encodes parts of its baseline, so it defaults to the newest version, as a writer does.
      const { ambient } = reader
      return runUnder(
        reader,
        ambient.version === undefined ? inVersion(ambient, Infinity, false) : ambient,
        read,
        baseline,
      ) as T
    }
  })
  return { writing, reading }
}
