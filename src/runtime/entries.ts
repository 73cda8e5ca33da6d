import { under, type Ambient } from '../bits/ambient.js'
import { VIEW_THRESHOLD } from '../bits/cursor.js'
import { demandInteger, toError, toIssue } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import type { CodecOptions } from '../bits/options.js'
import type { ReadCursor } from '../bits/reader.js'
import { directReading, directWriting, MAX_DIRECT_OFFSET, TOO_LARGE } from '../compiler/routines.js'
import type { Node } from '../schema/node.js'
import { isCompiling } from './choice.js'
import type { Codec, Prefix } from './codec.js'
import { compiler } from './compiled.js'
import { linked, ScratchMemory, type ReadWhole, type WriteInPlace, type WriteToScratch } from './direct.js'
import { left, right } from './either.js'
import { fallBack } from './fallback.js'
import { Job } from './job.js'
import { kept, viewFor } from './kept-view.js'
import {
  decodeMessage,
  encodeMessage,
  encodeMessageInto,
  expectEnd,
  type ReadJob,
  type WriteJob,
} from './message.js'
import { checkEndian } from './options.js'

// A codec's `encode`, `decode` and their kin. A small message with no call options uses the direct function, if the
// codec has one. The size of the previous message decides which route an encode tries first.

const scratch = /* @__PURE__ */ new ScratchMemory()

export function encoders<T>(
  node: Node,
  ambient: Ambient,
): Pick<Codec<T>, 'encode' | 'tryEncode' | 'encodeInto'> {
  const job: WriteJob<unknown> = new Job((backend) => backend.writerOf(node))
  let toScratch: WriteToScratch | false | undefined
  let byBytes: WriteInPlace | false | undefined
  let byView: WriteInPlace | false | undefined
  let isSmall = true

  function toBytes(value: T, options?: CodecOptions): Uint8Array<ArrayBuffer> {
    if (!options && isSmall && !scratch.isBusy && isCompiling()) {
      try {
        toScratch ??= linked<WriteToScratch>(directWriting(node, ambient, compiler, scratch))
        const size = toScratch ? scratch.write(toScratch, value) : TOO_LARGE
        if (size !== TOO_LARGE) return scratch.copy(size)
      } catch (thrown) {
        return fallBackTo(thrown, toBytes, value)
      }
    }
    const bytes = encodeMessage(job, value, under(ambient, checkEndian(node, options)))
    isSmall = bytes.length < VIEW_THRESHOLD
    return bytes
  }

  function intoBytes(value: T, target: Uint8Array, byteOffset: number, options?: CodecOptions): number {
    let size
    if (
      !options &&
      isSmall &&
      target instanceof Uint8Array &&
      byteOffset <= MAX_DIRECT_OFFSET &&
      isCompiling()
    ) {
      try {
        const view = viewFor(target, false)
        const write = view ? (byView ??= inPlace(true)) : (byBytes ??= inPlace(false))
        if (write) size = write(value, target, byteOffset, view)
      } catch (thrown) {
        return fallBackTo(thrown, intoBytes, value, target, byteOffset)
      }
    }
    size ??= encodeMessageInto(
      job,
      value,
      target,
      byteOffset,
      under(ambient, checkEndian(node, options)),
      !isSmall,
    )
    isSmall = size < VIEW_THRESHOLD
    return size
  }

  function inPlace(hasView: boolean): WriteInPlace | false {
    return linked(directWriting(node, ambient, compiler, hasView))
  }

  return {
    encode(value, options) {
      try {
        return toBytes(value, options)
      } catch (thrown) {
        throw toError(thrown)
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
      const isDirect = (byteOffset & MAX_DIRECT_OFFSET) === byteOffset
      if (!isDirect) demandInteger('encodeInto', 'byteOffset', byteOffset, 0)
      try {
        try {
          // Each check here costs a few percent of a small message, so the array whose view is cached skips the others.
          if (target === kept.bytes && byView && isDirect && !options)
            return byView(value, target, byteOffset, kept.view!)
        } catch (thrown) {
          return fallBackTo(thrown, intoBytes, value, target, byteOffset)
        }
        return intoBytes(value, target, byteOffset, options)
      } catch (thrown) {
        throw toError(thrown, byteOffset * 8)
      }
    },
  }
}

export function decoders<T>(
  node: Node,
  ambient: Ambient,
): Pick<Codec<T>, 'decode' | 'decodeOrThrow' | 'decodePrefix'> {
  const job = new Job((backend) => backend.readerOf(node)) as ReadJob<undefined, T>
  let direct: ReadWhole | false | undefined

  function toValue(bytes: BytesLike, options?: CodecOptions): T {
    if (!options && bytes instanceof Uint8Array && bytes.length < VIEW_THRESHOLD && isCompiling()) {
      try {
        direct ??= linked<ReadWhole>(directReading(node, ambient, compiler))
        if (direct) return direct(bytes) as T
      } catch (thrown) {
        return fallBackTo(thrown, toValue, bytes)
      }
    }
    return decodeMessage(job, undefined, bytes, under(ambient, checkEndian(node, options)), expectEnd)
  }

  return {
    decode(bytes, options) {
      try {
        return right(toValue(bytes, options))
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
    decodeOrThrow(bytes, options) {
      try {
        return toValue(bytes, options)
      } catch (thrown) {
        throw toError(thrown)
      }
    },
    decodePrefix(bytes, options) {
      try {
        return right(
          decodeMessage(job, undefined, bytes, under(ambient, checkEndian(node, options)), toPrefix),
        )
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
  }
}

/** A separate function, so that its callers allocate no closure. */
function fallBackTo<A extends unknown[], R>(thrown: unknown, route: (...input: A) => R, ...input: A): R {
  return fallBack(thrown, () => route(...input))
}

function toPrefix<T>(value: T, reader: ReadCursor): Prefix<T> {
  return { value, bitsRead: reader.position }
}
