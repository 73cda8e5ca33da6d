import { demand, show } from '../bits/fault.js'
import type { Routine } from '../compiler/form.js'
import { printClosure } from '../compiler/printer.js'
import { dropView } from './kept-view.js'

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
  dropView()
}

/** The back end in use. Unless the interpreter was chosen, the first call tries to generate code. */
export function activeBackend(): BackendName {
  return isCompiling() ? 'compiler' : 'interpreter'
}

/** @internal */
export function isCompiling(): boolean {
  return wantsCompiler && (canEvaluate ??= tryEvaluating()) === true
}

/** @internal Runs work, and the calls that a user's functions make during it, on the interpreter. */
export function interpreting<R>(work: () => R): R {
  const wanted = wantsCompiler
  wantsCompiler = false
  dropView()
  try {
    return work()
  } finally {
    wantsCompiler = wanted
  }
}

/** Gives a routine's function, or `false` if there is none to be had. */
type FunctionOf = (routine: Routine) => unknown

let functionOf: FunctionOf = evaluate

/**
 * @internal Makes a function of a routine. Some hosts allow that at start-up and refuse it later. Then this throws,
 * and `isCompiling` is false from there on. Gives `false` in a program that was compiled ahead of time without it.
 */
export function link<F>(routine: Routine): F | false {
  return functionOf(routine) as F | false
}

/** @internal Ends code generation for good. Functions come from `find`, and until there is one the interpreter runs. */
export function stopGenerating(find?: FunctionOf): void {
  canEvaluate = find !== undefined
  if (find) functionOf = find
  dropView()
}

let functionCount = 0

function evaluate(routine: Routine): unknown {
  // The number keeps engines from sharing type feedback between functions whose text is the same.
  const [text, constants] = printClosure(routine, `bitloom${functionCount++}`)
  try {
    const source = `'use strict'; const [${[...constants.values()]}] = $; return ${text}`
    return new Function('$', source)([...constants.keys()])
  } catch (thrown) {
    // A trivial function tells a refusal from a mistake in the generated code.
    canEvaluate = tryEvaluating()
    throw thrown
  }
}

/** Gives `undefined` if the stack is too full to tell. */
function tryEvaluating(): boolean | undefined {
  try {
    return new Function('return true')() === true
  } catch (thrown) {
    // Firefox has an error of its own for a full stack.
    const isStackFull =
      thrown instanceof RangeError || (thrown as Error | undefined)?.name === 'InternalError'
    return isStackFull ? undefined : false
  }
}
