import type { Either } from 'fp-ts/lib/Either.js'
import { under, WRITING } from '../bits/ambient.js'
import { demandOptions, toError, toIssue } from '../bits/fault.js'
import { CodecError, type CodecIssue } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { left, right } from '../runtime/either.js'
import { nodeOf } from '../runtime/make.js'
import { withoutEndian } from '../runtime/options.js'
import { outsideCall } from '../runtime/outside.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { callOf } from '../schema/frames.js'
import type { Node } from '../schema/node.js'
import type { Form, Json, Walk } from './form.js'
import { formOf } from './walk.js'

/**
 * A value as plain data that `JSON.stringify` writes without loss. Throws `CodecError` for a value that does not
 * encode.
 *
 * @example toJson(struct({ id: u64, speed: f32 }), { id: 7n, speed: 0.1 }) // { id: '7', speed: 0.1 }
 */
export function toJson<T>(codec: Codec<T>, value: NoInfer<T>, options: CodecOptions = {}): Json {
  const node = nodeOf(codec, 'toJson')
  const checked = checkedOptions(options, 'toJson')
  const issue = encodingIssue(codec, value, checked)
  if (issue) throw new CodecError(issue)
  try {
    return runWalk(node, checked, (form, walk) => form.toJson(value, walk))
  } catch (thrown) {
    throw toError(thrown)
  }
}

/**
 * The value that {@link toJson}'s data stands for. It is a `Right` only if the value encodes. An unknown or missing
 * key, a wrong type and a number too large to be exact are issues with a path.
 *
 * @example fromJson(struct({ id: u64 }), JSON.parse('{ "id": "7" }')) // right({ id: 7n })
 */
export function fromJson<T>(
  codec: Codec<T>,
  json: unknown,
  options: CodecOptions = {},
): Either<CodecIssue, T> {
  const node = nodeOf(codec, 'fromJson')
  const checked = checkedOptions(options, 'fromJson')
  const read = (explains: boolean): Either<CodecIssue, T> => {
    try {
      return right(runWalk(node, checked, (form, walk) => form.fromJson(json, { ...walk, explains }) as T))
    } catch (thrown) {
      return left(toIssue(thrown))
    }
  }
  const result = read(false)
  const issue = result._tag === 'Left' ? result.left : encodingIssue(codec, result.right, checked)
  if (!issue) return result
  // Input past a call's limit is refused at once. A `maxLength` is one part's, which has a place like any other.
  const isTooLarge = issue.code === 'limit_exceeded' && !issue.message.endsWith('(maxLength)')
  const explained = isTooLarge ? undefined : read(true)
  return explained?._tag === 'Left' ? explained : left(issue)
}

/** @internal Starts a walk over a whole codec's node. Throws a `Fault`. */
export function runWalk<R>(node: Node, given: CodecOptions, use: (form: Form, walk: Walk) => R): R {
  const { root, options } = callOf(node, given)
  return outsideCall(
    (cursor) => use(formOf(root), { cursor, tags: [], notPlain: new WeakSet() }),
    under(WRITING, options),
  )
}

function checkedOptions(options: CodecOptions, caller: string): CodecOptions {
  return withoutEndian(checkCallSpelling(demandOptions(options, caller), caller))
}

/** Why the value does not encode, if it does not. Only the encoder checks ranges, lengths and refinements. */
function encodingIssue<T>(codec: Codec<T>, value: T, options: CodecOptions): CodecIssue | undefined {
  let result = codec.tryEncode(value, options)
  // A migration without `down` can be read but not written. The walk refuses a version that is really unknown.
  if (result._tag === 'Left' && result.left.code === 'unknown_version')
    result = codec.tryEncode(value, { ...options, version: Infinity })
  return result._tag === 'Left' ? { ...result.left, bitOffset: 0 } : undefined
}
