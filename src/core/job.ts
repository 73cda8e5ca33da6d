import type { BitCursor } from '../bits/cursor.js'
import { Fault, toFault } from '../bits/fault.js'
import type { Backend } from './backend.js'
import { explaining, isCompiling } from './choice.js'
import { compiler, warming } from './compiler/index.js'
import { interpreter } from './interpreter/index.js'

type Step<C, A, R> = (cursor: C, argument: A) => R

/**
 * An outermost piece of work on a cursor, built once for each back end. Compiled code knows only that it
 * failed, so the interpreter then goes over the same input to find the code, the path and the offset.
 */
export class Job<C extends BitCursor, A, R> {
  private fast: Step<C, A, R> | undefined = undefined
  private exact: Step<C, A, R> | undefined = undefined

  /** The step that `build` gives must change nothing but the cursor, because it may run twice. */
  constructor(private readonly build: (backend: Backend) => Step<C, A, R>) {}

  /** Throws a `Fault`, and then leaves the cursor as it was. */
  run(cursor: C, argument: A): R {
    if (!isCompiling())
      return attempt((this.exact ??= this.build(interpreter)), cursor, argument, interpreter)
    try {
      return attempt((this.fast ??= this.build(compiler)), cursor, argument, warming)
    } catch (thrown) {
      const { position } = cursor
      this.explain(cursor, argument)
      cursor.rewind(position)
      const reason = `failed once and then succeeded, so a function in it is not pure (${toFault(thrown).reason})`
      throw new Fault('invalid_value', reason, position)
    }
  }

  private explain(cursor: C, argument: A): void {
    explaining(() => this.run(cursor, argument))
  }
}

/** Runs a step on the given back end, and puts the cursor back if it fails. */
export function attempt<C extends BitCursor, A, R>(
  step: Step<C, A, R>,
  cursor: C,
  argument: A,
  backend: Backend,
): R {
  const { position, origin, bigEndian, activeVersion, versionScopes, depth, emptyItems } = cursor
  const outer = cursor.backend
  cursor.backend = backend
  try {
    const result = step(cursor, argument)
    cursor.backend = outer
    return result
  } catch (thrown) {
    Object.assign(cursor, { origin, bigEndian, activeVersion, versionScopes, depth, emptyItems })
    cursor.rewind(position)
    cursor.backend = outer
    throw toFault(thrown, position)
  }
}
