import type { BitCursor } from '../bits/cursor.js'
import { childrenOf } from '../schema/children.js'
import type { Node } from '../schema/node.js'
import type { Backend, Step } from './backend.js'
import { compiler } from './compiled.js'
import { engines } from './engines.js'
import { buildReader, buildWriter } from './interpreter/index.js'
import { planOf } from './plan.js'

/** About as many interpreted uses as one compilation costs. */
const USES_BEFORE_COMPILING = 32

/**
 * A back end for nodes that `bind` or a custom codec supplies during a call. They may be built afresh each time, so
 * they are interpreted until they have been used often enough to be worth compiling.
 */
const warming: Backend = {
  engines,
  writerOf: (node) =>
    isWarm(node)
      ? compiler.writerOf(node)
      : (planOf(node).warmingWrite ??= untilBusy(node, buildWriter(node, warming), compiler.writerOf)),
  readerOf: (node) =>
    isWarm(node)
      ? compiler.readerOf(node)
      : (planOf(node).warmingRead ??= untilBusy(node, buildReader(node, warming), compiler.readerOf)),
}

/** A node may also be supplied only once, and then run for each record of a large file. */
const RUNS_BEFORE_COMPILING = 512

function untilBusy<C extends BitCursor>(
  node: Node,
  interpreted: (cursor: C, value: unknown) => unknown,
  compile: (node: Node) => typeof interpreted,
): Step<C> {
  if (node.kind !== 'struct' && node.kind !== 'list' && node.kind !== 'union') return interpreted
  let step = interpreted
  let runs = 0
  return (cursor, value) => {
    if (++runs === RUNS_BEFORE_COMPILING) step = compile(node)
    return step(cursor, value)
  }
}

function isWarm(node: Node): boolean {
  const plan = planOf(node)
  const { uses = 0 } = plan
  // A leaf gains nothing from being compiled, so its count stops before the threshold.
  if (uses < USES_BEFORE_COMPILING) plan.uses = uses + 1
  else if (uses === USES_BEFORE_COMPILING) plan.uses = childrenOf(node).length > 0 ? Infinity : uses + 1
  return uses === Infinity
}

/** The back end for nodes that are supplied while a step of `backend` runs. */
export function forLateNodes(backend: Backend): Backend {
  // The compiler may be that of another installed copy.
  if (backend.engines !== engines) backend.engines.guests.add(engines)
  return 'emittersOf' in backend ? warming : backend
}

/** The same, for the call that a cursor is in. */
export function backendOf(cursor: BitCursor): Backend {
  return forLateNodes(cursor.backend as Backend)
}
