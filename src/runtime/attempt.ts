import type { BitCursor } from '../bits/cursor.js'
import { Fault, toFault } from '../bits/fault.js'
import type { Backend } from './backend.js'

/** Runs a step on the given back end. If it fails, this undoes all that it did to the cursor, and throws a `Fault`. */
export function attempt<C extends BitCursor, A, R>(
  step: (cursor: C, argument: A) => R,
  cursor: C,
  argument: A,
  backend: Backend,
): R {
  const { position, origin, ambient, depth, emptyItems, inflated, reread, restLimit, backend: outer } = cursor
  const { journal } = ambient
  const changes = journal ? journal.length : 0
  cursor.backend = backend
  try {
    return step(cursor, argument)
  } catch (thrown) {
    while (journal && journal.length > changes) journal.pop()!()
    cursor.rewind(position)
    Object.assign(cursor, { origin, ambient, depth, emptyItems, inflated, reread, restLimit })
    throw toFault(thrown, position)
  } finally {
    cursor.backend = outer
  }
}

/** Runs a step, and then undoes all that it did to the cursor, whether it failed or not. */
export function tentatively<C extends BitCursor, R>(cursor: C, step: () => R): R {
  const done = new Fault('invalid_value', '')
  let result!: R
  const work = (): never => {
    result = step()
    throw done
  }
  try {
    attempt(work, cursor, undefined, cursor.backend as Backend)
  } catch (thrown) {
    if (thrown !== done) throw thrown
  }
  return result
}
