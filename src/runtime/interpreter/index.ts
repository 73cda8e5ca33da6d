import type { Node } from '../../schema/node.js'
import type { Backend, ReadStep, WriteStep } from '../backend.js'
import { engineOf, engines } from '../engines.js'
import { planOf } from '../plan.js'

/** Closures built once per node. They define the behaviour, errors included. */
export const interpreter: Backend = {
  engines,
  writerOf: (node) => (planOf(node).interpretedWrite ??= buildWriter(node, interpreter)),
  readerOf: (node) => (planOf(node).interpretedRead ??= buildReader(node, interpreter)),
}

export function buildWriter(node: Node, backend: Backend): WriteStep {
  return engineOf(node).writer(node, backend)
}

export function buildReader(node: Node, backend: Backend): ReadStep {
  return engineOf(node).reader(node, backend)
}
