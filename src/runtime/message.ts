import type { Ambient } from '../bits/ambient.js'
import { counted, fail } from '../bits/fault.js'
import { asBytes, type BytesLike } from '../bits/input.js'
import { checkRest } from '../bits/limits.js'
import {
  borrowInPlaceWriter,
  borrowReader,
  borrowWriter,
  returnInPlaceWriter,
  returnReader,
  returnWriter,
  takeWritten,
} from '../bits/pool.js'
import type { ReadCursor } from '../bits/reader.js'
import { viewOf, type WriteCursor } from '../bits/writer.js'
import { isCompiling } from './choice.js'
import type { Job } from './job.js'
import { viewFor } from './kept-view.js'

// Whole messages, on pooled cursors.

export type WriteJob<A> = Job<WriteCursor, A, unknown>
export type ReadJob<A, R> = Job<ReadCursor, A, R>

/** Throws a `Fault`. */
export function encodeMessage<A>(job: WriteJob<A>, value: A, ambient: Ambient): Uint8Array<ArrayBuffer> {
  const writer = borrowWriter()
  try {
    writer.open(0, ambient)
    job.run(writer, value)
    checkMessageEnd(writer)
    return takeWritten(writer)
  } finally {
    returnWriter(writer)
  }
}

/** Gives the byte count, or throws a `Fault`. A `DataView` pays only for a message that `isLarge`. */
export function encodeMessageInto<A>(
  job: WriteJob<A>,
  value: A,
  target: Uint8Array,
  byteOffset: number,
  ambient: Ambient,
  isLarge: boolean,
): number {
  const writer = borrowInPlaceWriter()
  try {
    const bytes = (writer.bytes = asBytes(target))
    if (byteOffset > bytes.length)
      fail('no_room', `the offset ${byteOffset} is past the buffer's ${bytes.length} bytes`)
    if (isLarge) writer.view = isCompiling() ? viewFor(bytes, true) : viewOf(bytes)
    writer.open(byteOffset, ambient)
    job.run(writer, value)
    checkMessageEnd(writer)
    return writer.byteLength
  } finally {
    returnInPlaceWriter(writer)
  }
}

/** Checks the end of a message, counting the padding of the last byte, since a reader sees that too. */
export function checkMessageEnd(writer: WriteCursor): void {
  const end = Math.ceil(writer.position / 8) * 8
  checkRest(writer, end)
  writer.deferredChecks?.settle(0, end)
}

/** Throws a `Fault`. `finish` sees the reader at the end of the value, and gives the result. */
export function decodeMessage<A, R, F>(
  job: ReadJob<A, R>,
  argument: A,
  bytes: BytesLike,
  ambient: Ambient,
  finish: (value: R, reader: ReadCursor) => F,
): F {
  const reader = borrowReader()
  try {
    reader.open(bytes, ambient)
    return finish(job.run(reader, argument), reader)
  } finally {
    returnReader(reader)
  }
}

/** Refuses whole bytes that are left over. */
export function expectEnd<T>(value: T, reader: ReadCursor): T {
  if (reader.end - reader.position < 8) return value
  const left = counted(Math.floor(reader.remainingBits / 8), 'byte')
  return fail('trailing_data', `${left} left over after the value`, reader.position)
}
