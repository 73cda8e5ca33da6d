import type { BitCursor } from '../bits/cursor.js'
import type { Variant } from '../compiler/byte-access.js'
import type { Host } from '../compiler/emitters.js'
import type { Routine } from '../compiler/form.js'
import { readingRoutine, writingRoutine } from '../compiler/routines.js'
import type { Node } from '../schema/node.js'
import type { Backend, Step } from './backend.js'
import { link } from './choice.js'
import { engineOf, engines } from './engines.js'
import { buildReader, buildWriter } from './interpreter/index.js'
import { idleWriter } from './outside.js'
import { planOf } from './plan.js'

/**
 * Generated functions, each compiled when it is first called. A node that has nothing to gain from inlining
 * gets the interpreter's own step, around compiled children.
 */
export const compiler: Backend & Host = {
  engines,
  writerOf: (node) =>
    (planOf(node).compiledWrite ??= compiler.emittersOf(node, false)
      ? inlinedStep(node, writingRoutine, buildWriter)
      : buildWriter(node, compiler)),
  readerOf: (node) =>
    (planOf(node).compiledRead ??= compiler.emittersOf(node, false)
      ? inlinedStep(node, readingRoutine, buildReader)
      : buildReader(node, compiler)),
  emittersOf(node, isDirect) {
    const { emitters } = engineOf(node)
    return emitters?.inlines?.(node, isDirect) === false ? undefined : emitters
  },
  cursorUnder: (ambient) => idleWriter(ambient, compiler),
}

/** Makes one direction's step for a node that has emitters, given the compiler's and the interpreter's builders. */
export type StepMaker = <C extends BitCursor>(
  node: Node,
  routineOf: (node: Node, variant: Variant, host: Host) => Routine,
  build: (node: Node, backend: Backend) => Step<C>,
) => Step<C>

let inlinedStep: StepMaker = (node, routineOf) =>
  byVariant((variant) => link(routineOf(node, variant, compiler)) as Step<BitCursor>)

/** For programs that were compiled ahead of time, in which a routine may have no function. */
export function makeStepsBy(maker: StepMaker): void {
  inlinedStep = maker
}

export function byVariant<C extends BitCursor>(stepFor: (variant: Variant) => Step<C>): Step<C> {
  const steps: (Step<C> | undefined)[] = Array.from({ length: 8 })
  return (cursor, value) => {
    const aligned = ((cursor.position | cursor.origin) & 7) === 0
    const hasView = cursor.view !== undefined
    const { bigEndian } = cursor.ambient
    const index = (aligned ? 1 : 0) | (hasView ? 2 : 0) | (bigEndian ? 4 : 0)
    return (steps[index] ??= stepFor({ aligned, hasView, bigEndian }))(cursor, value)
  }
}
