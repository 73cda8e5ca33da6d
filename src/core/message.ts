import { VIEW_THRESHOLD } from '../bits/cursor.js'
import { counted, demandInteger, fail, toIssue } from '../bits/fault.js'
import { asBytes, type BytesLike } from '../bits/input.js'
import { CodecError } from '../bits/issue.js'
import { NO_OPTIONS, type CodecOptions } from '../bits/options.js'
import {
  borrowInPlaceWriter,
  borrowReader,
  borrowWriter,
  returnInPlaceWriter,
  returnReader,
  returnWriter,
} from '../bits/pool.js'
import type { BitReader } from '../bits/reader.js'
import { viewOf, type BitWriter } from '../bits/writer.js'
import type { Job } from './job.js'

// Whole messages, on pooled cursors.

export type WriteJob<A> = Job<BitWriter, A, unknown>
export type ReadJob<A, R> = Job<BitReader, A, R>

/** Throws a `Fault`. */
export function encodeMessage<A>(
  job: WriteJob<A>,
  value: A,
  options: CodecOptions = NO_OPTIONS,
): Uint8Array<ArrayBuffer> {
  const writer = borrowWriter()
  try {
    writer.open(0, options)
    job.run(writer, value)
    return writer.toBytes()
  } finally {
    returnWriter(writer)
  }
}

const targetViews = /* @__PURE__ */ new WeakMap<Uint8Array, DataView>()

/** Gives the byte count, or throws `CodecError`. `expectedBytes` decides whether a `DataView` will pay. */
export function encodeMessageInto<A>(
  job: WriteJob<A>,
  value: A,
  target: Uint8Array,
  byteOffset: number,
  options: CodecOptions,
  expectedBytes: number,
): number {
  if (byteOffset >>> 0 !== byteOffset) demandInteger('encodeInto', 'byteOffset', byteOffset, 0)
  const writer = borrowInPlaceWriter()
  try {
    const bytes = (writer.bytes = asBytes(target))
    if (byteOffset > bytes.length)
      fail('no_room', `the offset ${byteOffset} is past the buffer's ${bytes.length} bytes`)
    if (expectedBytes >= VIEW_THRESHOLD) writer.view = cachedView(bytes)
    writer.open(byteOffset, options)
    job.run(writer, value)
    return writer.byteLength
  } catch (thrown) {
    throw new CodecError(toIssue(thrown, byteOffset * 8))
  } finally {
    returnInPlaceWriter(writer)
  }
}

function cachedView(bytes: Uint8Array): DataView {
  let view = targetViews.get(bytes)
  // The lengths differ once a resizable buffer has been resized.
  if (view?.byteLength !== bytes.length) targetViews.set(bytes, (view = viewOf(bytes)))
  return view
}

/** Throws a `Fault`. `finish` sees the reader at the end of the value, and gives the result. */
export function decodeMessage<A, R, F>(
  job: ReadJob<A, R>,
  argument: A,
  bytes: BytesLike,
  options: CodecOptions | undefined,
  finish: (value: R, reader: BitReader) => F,
): F {
  const reader = borrowReader()
  try {
    reader.open(bytes, options ?? NO_OPTIONS)
    return finish(job.run(reader, argument), reader)
  } finally {
    returnReader(reader)
  }
}

/** Refuses whole bytes that are left over. */
export function expectEnd<T>(value: T, reader: BitReader): T {
  if (reader.end - reader.position < 8) return value
  const left = counted(Math.floor(reader.remainingBits / 8), 'byte')
  return fail('trailing_data', `${left} left over after the value`, reader.position)
}
