import type { BitCursor } from '../bits/cursor.js'
import type { Variant } from '../compiler/byte-access.js'
import type { Host } from '../compiler/emitters.js'
import type { Routine } from '../compiler/form.js'
import { readingRoutine, writingRoutine } from '../compiler/routines.js'
import { childrenOf } from '../schema/children.js'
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
  cursorUnder: (ambient) => idleWriter(ambient, warming),
}

/** About as many interpreted uses as one compilation costs. */
const USES_BEFORE_COMPILING = 32

/**
 * For nodes that turn up while a call runs, from `bind` or a custom codec. They may be built afresh each
 * time, so they are interpreted until they have come back often enough to be worth compiling.
 */
export const warming: Backend = {
  engines,
  writerOf: (node) =>
    isWarm(node) ? compiler.writerOf(node) : (planOf(node).warmingWrite ??= buildWriter(node, warming)),
  readerOf: (node) =>
    isWarm(node) ? compiler.readerOf(node) : (planOf(node).warmingRead ??= buildReader(node, warming)),
}

function isWarm(node: Node): boolean {
  const plan = planOf(node)
  const { uses = 0 } = plan
  // A leaf gains nothing from a function of its own, so its count stops short.
  if (uses < USES_BEFORE_COMPILING) plan.uses = uses + 1
  else if (uses === USES_BEFORE_COMPILING) plan.uses = childrenOf(node).length > 0 ? Infinity : uses + 1
  return uses === Infinity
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
