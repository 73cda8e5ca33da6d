import { demand, show } from '../bits/fault.js'

/** The compiler generates code; the interpreter does not. They agree on bytes, values and errors. */
export type BackendName = 'compiler' | 'interpreter'

let wantsCompiler = true
let canEvaluate: boolean | undefined

/**
 * Chooses the back end for all codecs. `'compiler'`, the default, falls back to the interpreter where code
 * generation is refused. Choose `'interpreter'` before the first use never to try, since even a refused
 * attempt files a CSP report.
 */
export function setBackend(name: BackendName): void {
  demand(name === 'compiler' || name === 'interpreter', 'setBackend', `there is no back end ${show(name)}`)
  wantsCompiler = name === 'compiler'
}

/** The back end in use. Unless the interpreter was chosen, the first call tries to generate code. */
export function activeBackend(): BackendName {
  return isCompiling() ? 'compiler' : 'interpreter'
}

/** @internal */
export function isCompiling(): boolean {
  return wantsCompiler && (canEvaluate ??= tryEvaluating())
}

/**
 * @internal Repeats failed work to find out why. Calls that a user's functions make meanwhile are interpreted
 * too: if each tried the compiler first, nested calls would double the work at every level.
 */
export function explaining<R>(work: () => R): R {
  const wanted = wantsCompiler
  wantsCompiler = false
  try {
    return work()
  } finally {
    wantsCompiler = wanted
  }
}

function tryEvaluating(): boolean {
  try {
    return new Function('return true')() === true
  } catch {
    return false
  }
}
