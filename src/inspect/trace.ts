import { demand, demandInteger, toIssue } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import { BitReader } from '../bits/reader.js'
import type { AnyCodec } from '../core/codec.js'
import { attempt } from '../core/job.js'
import { nodeOf } from '../core/make.js'
import { expectEnd } from '../core/message.js'
import type { Trace, TraceOptions } from './model.js'
import { Recorder } from './recorder.js'

/**
 * Decodes a payload and notes each field's path, bit range, raw bits and value. On bad bytes it keeps what was
 * read, and gives the issue that `decode` would. It throws `CodecError` only for input that is not bytes or
 * is larger than `maxBytes`.
 *
 * @example console.log(formatTrace(trace(Snapshot, packet)))
 */
export function trace(codec: AnyCodec, bytes: BytesLike, options: TraceOptions = {}): Trace {
  const node = nodeOf(codec, 'trace')
  const { foldAfter = 32, maxFields = 5000 } = options
  if (foldAfter !== Infinity) demandInteger('trace', 'foldAfter', foldAfter, 0)
  if (maxFields !== Infinity) demandInteger('trace', 'maxFields', maxFields, 1)
  const reader = new BitReader(bytes, options)
  const recorder = new Recorder(reader, foldAfter, maxFields)
  try {
    expectEnd(attempt(recorder.readerOf(node), reader, undefined, recorder), reader)
    return { bytes: reader.bytes, root: recorder.root }
  } catch (thrown) {
    return { bytes: reader.bytes, root: recorder.root, issue: toIssue(thrown) }
  }
}

/** @internal */
export function checkTrace(given: Trace, caller: string): Trace {
  demand(given?.root, caller, 'give the result of trace(codec, bytes)')
  return given
}
