import type { BitCursor } from '../bits/cursor.js'
import { attempt } from './attempt.js'
import type { Backend } from './backend.js'
import { isCompiling } from './choice.js'
import { compiler } from './compiled.js'
import { fallBack } from './fallback.js'
import { interpreter } from './interpreter/index.js'

type Work<C, A, R> = (cursor: C, argument: A) => R

/**
 * A top-level read or write on a cursor, built once for each back end. If compiled code fails, it runs again on the
 * interpreter.
 */
export class Job<C extends BitCursor, A, R> {
  private fast: Work<C, A, R> | undefined = undefined
  private exact: Work<C, A, R> | undefined = undefined

  /** What `build` gives must change nothing but the cursor, because it may run twice. */
  constructor(private readonly build: (backend: Backend) => Work<C, A, R>) {}

  /** Throws a `Fault`, and then leaves the cursor as it was. */
  run(cursor: C, argument: A): R {
    if (!isCompiling())
      return attempt((this.exact ??= this.build(interpreter)), cursor, argument, interpreter)
    try {
      return attempt((this.fast ??= this.build(compiler)), cursor, argument, compiler)
    } catch (thrown) {
      return this.runAgain(thrown, cursor, argument)
    }
  }

  /** Separate from `run`, so that `run` allocates no closure. */
  private runAgain(thrown: unknown, cursor: C, argument: A): R {
    return attempt(() => fallBack(thrown, () => this.run(cursor, argument)), cursor, argument, interpreter)
  }
}
