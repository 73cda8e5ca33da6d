import { demand, demandInteger, demandOptions } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import type { CodecOptions } from '../bits/options.js'
import { BitReader } from '../runtime/bit-reader.js'
import type { AnyCodec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { callOf } from '../schema/frames.js'
import type { Node } from '../schema/node.js'
import type { Trace, TraceField, TraceOptions } from './model.js'
import { Recorder } from './recorder.js'

/** @internal What a trace was made with, so that its page can read the parts that it folded. */
export interface Origin {
  readonly node: Node
  readonly options: CodecOptions
}

const origins = /* @__PURE__ */ new WeakMap<TraceField, Origin>()

/** @internal How many levels of fields a trace has at most. */
export const MAX_DEPTH = 48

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
  const traced = new Recorder(reader, { foldAfter, maxFields, maxDepth: MAX_DEPTH }).record(node)
  origins.set(traced.root, { node, options: { ...callOptions } })
  return traced
}

/** @internal `undefined` for a trace that was copied or put together by hand. */
export function originOf({ root }: Trace): Origin | undefined {
  return origins.get(root)
}

/** @internal */
export function checkTrace(given: Trace, caller: string): Trace {
  demand(given?.root, caller, 'give the result of trace(codec, bytes)')
  return given
}
