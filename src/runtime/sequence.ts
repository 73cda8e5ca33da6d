import type { BitCursor } from '../bits/cursor.js'
import { toError } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import { attempt } from './attempt.js'
import type { Backend } from './backend.js'
import { Job } from './job.js'
import { checkMessageEnd } from './message.js'
import { planOf } from './plan.js'
import { backendOf, forLateNodes } from './warming.js'

// A codec on a public reader or writer, from the outside or from within a custom codec. Outside a call these throw
// `CodecError`, and inside one a `Fault`. A failure moves nothing.

export function writeInSequence(writer: WriteCursor, node: Node, value: unknown): void {
  if (writer.backend) return void inCall(writer, backendOf(writer).writerOf(node), value)
  const job = (planOf(node).writeJob ??= new Job((backend) => (cursor, item) => {
    forLateNodes(backend).writerOf(node)(cursor, item)
    checkMessageEnd(cursor)
  }))
  try {
    writer.emptyItems = writer.restLimit = 0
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

/** Throws a `Fault` that says why, even in the middle of compiled code. */
export function readExplained(reader: ReadCursor, node: Node): unknown {
  if (!reader.backend) reader.emptyItems = reader.restLimit = 0
  planOf(node).readJob ??= new Job((backend) => (cursor) => forLateNodes(backend).readerOf(node)(cursor))
  return planOf(node).readJob!.run(reader, undefined)
}

function inCall<C extends BitCursor>(
  cursor: C,
  step: (cursor: C, value: unknown) => unknown,
  value?: unknown,
): unknown {
  return attempt(step, cursor, value, cursor.backend as Backend)
}
