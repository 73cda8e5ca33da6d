import { demand, demandInteger, demandOptions, toIssue } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import { attempt } from '../runtime/attempt.js'
import { BitReader } from '../runtime/bit-reader.js'
import type { AnyCodec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { expectEnd } from '../runtime/message.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { callOf } from '../schema/frames.js'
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
  checkCallSpelling(demandOptions(options, 'trace'), 'trace', 'foldAfter', 'maxFields')
  const { root: node, options: callOptions } = callOf(nodeOf(codec, 'trace'), options)
  const { foldAfter = 32, maxFields = 5000 } = options
  if (foldAfter !== Infinity) demandInteger('trace', 'foldAfter', foldAfter, 0)
  if (maxFields !== Infinity) demandInteger('trace', 'maxFields', maxFields, 1)
  const reader = new BitReader(bytes, callOptions)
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
