import type { BitCursor } from '../bits/cursor.js'
import type { Variant } from '../compiler/byte-access.js'
import type { Host } from '../compiler/emitters.js'
import type { Routine } from '../compiler/form.js'
import { readingRoutine, writingRoutine } from '../compiler/routines.js'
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
      ? byVariant((variant) => writingRoutine(node, variant, compiler))
      : buildWriter(node, compiler)),
  readerOf: (node) =>
    (planOf(node).compiledRead ??= compiler.emittersOf(node, false)
      ? byVariant((variant) => readingRoutine(node, variant, compiler))
      : buildReader(node, compiler)),
  emittersOf(node, isDirect) {
    const { emitters } = engineOf(node)
    return emitters?.inlines?.(node, isDirect) === false ? undefined : emitters
  },
  cursorUnder: (ambient) => idleWriter(ambient, compiler),
}

function byVariant<C extends BitCursor>(routineFor: (variant: Variant) => Routine): Step<C> {
  const steps: (Step<C> | undefined)[] = Array.from({ length: 8 })
  return (cursor, value) => {
    const aligned = ((cursor.position | cursor.origin) & 7) === 0
    const hasView = cursor.view !== undefined
    const { bigEndian } = cursor.ambient
    const index = (aligned ? 1 : 0) | (hasView ? 2 : 0) | (bigEndian ? 4 : 0)
    return (steps[index] ??= link<Step<C>>(routineFor({ aligned, hasView, bigEndian })))(cursor, value)
  }
}
