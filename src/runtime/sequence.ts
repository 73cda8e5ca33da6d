import { resetCounts, type BitCursor } from '../bits/cursor.js'
import { isCodecError, toError, toFault, within, type Fault } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import { attempt } from './attempt.js'
import type { Backend } from './backend.js'
import { Job } from './job.js'
import { checkMessageEnd } from './message.js'
import { planOf } from './plan.js'
import { backendOf, forLateNodes } from './warming.js'

// Runs a codec on a `BitReader` or `BitWriter`. These throw `CodecError`, or a `Fault` when called from a custom codec.
// A failure leaves the position unchanged.

export function writeInSequence(writer: WriteCursor, node: Node, value: unknown): void {
  if (writer.backend) return void inCall(writer, backendOf(writer).writerOf(node), value)
  const job = (planOf(node).writeJob ??= new Job((backend) => (cursor, item) => {
    forLateNodes(backend).writerOf(node)(cursor, item)
    checkMessageEnd(cursor)
  }))
  try {
    resetCounts(writer)
    job.run(writer, value)
  } catch (thrown) {
    throw toError(thrown, writer.start)
  }
}

export function readInSequence(reader: ReadCursor, node: Node): unknown {
  if (reader.backend) return inCall(reader, backendOf(reader).readerOf(node))
  try {
    return readExplained(reader, node)
  } catch (thrown) {
    throw toError(thrown, reader.start)
  }
}

/** Reads a value. On failure it throws a `Fault` with the reason, even in the middle of compiled code. */
export function readExplained(reader: ReadCursor, node: Node): unknown {
  if (!reader.backend) resetCounts(reader)
  planOf(node).readJob ??= new Job((backend) => (cursor) => forLateNodes(backend).readerOf(node)(cursor))
  return planOf(node).readJob!.run(reader, undefined)
}

/** Runs work that throws a `Fault`, which outside a call becomes a `CodecError`. */
export function reporting<R>(cursor: BitCursor, work: () => R): R {
  try {
    return work()
  } catch (thrown) {
    throw cursor.backend ? thrown : toError(withPlace(thrown, cursor, cursor.position), cursor.start)
  }
}

export function underKey<R>(cursor: BitCursor, key: string | number, work: () => R): R {
  const { position } = cursor
  const backend = cursor.backend as Backend | undefined
  try {
    return backend?.within ? backend.within(key, work) : work()
  } catch (thrown) {
    const fault = within(withPlace(thrown, cursor, position), key)
    throw cursor.backend ? fault : toError(fault, cursor.start)
  }
}

/** Keeps the offset of a `CodecError` from a cursor that is in no call, since it refers to that cursor's own bytes. */
function withPlace(thrown: unknown, cursor: BitCursor, position: number): Fault {
  return toFault(thrown, !cursor.backend && isCodecError(thrown) ? cursor.start + thrown.bitOffset : position)
}

function inCall<C extends BitCursor>(
  cursor: C,
  step: (cursor: C, value: unknown) => unknown,
  value?: unknown,
): unknown {
  return attempt(step, cursor, value, cursor.backend as Backend)
}
