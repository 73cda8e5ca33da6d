import { toIssue } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import { CodecError } from '../bits/issue.js'
import { NO_OPTIONS, type CodecOptions } from '../bits/options.js'
import type { BitReader } from '../bits/reader.js'
import { explaining, isCompiling } from './choice.js'
import type { Codec, Prefix } from './codec.js'
import {
  directDecode,
  directEncode,
  directEncodeInto,
  type DirectDecode,
  type DirectEncode,
  type DirectEncodeInto,
} from './compiler/standalone.js'
import { left, right } from './either.js'
import { Job } from './job.js'
import {
  decodeMessage,
  encodeMessage,
  encodeMessageInto,
  expectEnd,
  type ReadJob,
  type WriteJob,
} from './message.js'
import type { Node } from './node.js'

// A codec's functions for whole messages. Each tries its direct form first, if the codec has one.

export function encoders<T>(node: Node): Pick<Codec<T>, 'encode' | 'tryEncode' | 'encodeInto'> {
  const job: WriteJob<unknown> = new Job((backend) => backend.writerOf(node))
  let direct: DirectEncode | false | undefined
  let directInto: DirectEncodeInto | false | undefined
  let lastByteLength = 0

  function toBytes(value: T, options: CodecOptions | undefined): Uint8Array<ArrayBuffer> {
    const shortcut = options === undefined && isCompiling() && (direct ??= directEncode(node))
    try {
      if (shortcut) return shortcut(value)
    } catch {
      return explain(toBytes, value)
    }
    return encodeMessage(job, value, options)
  }

  return {
    encode(value, options) {
      try {
        return toBytes(value, options)
      } catch (thrown) {
        throw new CodecError(toIssue(thrown))
      }
    },
    tryEncode(value, options) {
      try {
        return right(toBytes(value, options))
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
    encodeInto(value, target, byteOffset = 0, options) {
      const shortcut = options === undefined && isCompiling() && (directInto ??= directEncodeInto(node))
      try {
        if (shortcut && target instanceof Uint8Array) return shortcut(value, target, byteOffset) - byteOffset
      } catch {
        // The ordinary route says why.
      }
      lastByteLength = encodeMessageInto(
        job,
        value,
        target,
        byteOffset,
        options ?? NO_OPTIONS,
        lastByteLength,
      )
      return lastByteLength
    },
  }
}

export function decoders<T>(node: Node): Pick<Codec<T>, 'decode' | 'decodeOrThrow' | 'decodePrefix'> {
  const job = new Job((backend) => backend.readerOf(node)) as ReadJob<undefined, T>
  let direct: DirectDecode | false | undefined

  function toValue(bytes: BytesLike, options: CodecOptions | undefined): T {
    const shortcut = options === undefined && isCompiling() && (direct ??= directDecode(node))
    try {
      if (shortcut && bytes instanceof Uint8Array) return shortcut(bytes) as T
    } catch {
      return explain(toValue, bytes)
    }
    return decodeMessage(job, undefined, bytes, options, expectEnd)
  }

  return {
    decode(bytes, options) {
      try {
        return { _tag: 'Right', right: toValue(bytes, options) }
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
    decodeOrThrow(bytes, options) {
      try {
        return toValue(bytes, options)
      } catch (thrown) {
        throw new CodecError(toIssue(thrown))
      }
    },
    decodePrefix(bytes, options) {
      try {
        return right(decodeMessage(job, undefined, bytes, options, toPrefix))
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
  }
}

/** Apart from its callers, so that they allocate no closure. */
function explain<A, R>(route: (input: A, options: undefined) => R, input: A): R {
  return explaining(() => route(input, undefined))
}

function toPrefix<T>(value: T, reader: BitReader): Prefix<T> {
  return { value, bitsRead: reader.position }
}
