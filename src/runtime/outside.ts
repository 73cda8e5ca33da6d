import { WRITING, type Ambient } from '../bits/ambient.js'
import { growingWriter, type WriteCursor } from '../bits/writer.js'
import { attempt } from './attempt.js'
import type { Backend } from './backend.js'
import { interpreter } from './interpreter/index.js'
import { beginTrial } from './space.js'

// A node's functions need a cursor. These supply one when no encode or decode is running.

/** An empty writer in a call of its own, which interprets unless it is given another back end. */
export function idleWriter(ambient: Ambient = WRITING, backend: Backend = interpreter): WriteCursor {
  const writer = growingWriter(0)
  writer.open(0, ambient)
  writer.backend = backend
  return writer
}

/** Runs `use` on an idle writer. Throws a `Fault`. */
export function outsideCall<R>(use: (writer: WriteCursor) => R, ambient?: Ambient, backend = interpreter): R {
  const writer = idleWriter(ambient)
  beginTrial(writer)
  return attempt(use, writer, undefined, backend)
}
