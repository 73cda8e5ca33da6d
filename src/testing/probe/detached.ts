import { varuint } from '../../codecs/integers.js'
import { literalNode } from '../../codecs/tables.js'
import type { Backend } from '../../core/backend.js'
import { buildReader, buildWriter } from '../../core/interpreter/index.js'
import type { Node } from '../../core/node.js'

/**
 * The parts of `withLengths` work only as a whole. To try one by itself, this back end leaves out the slots and
 * writes each length in front of its content.
 */
export const selfContained: Backend = {
  writerOf: /* @__PURE__ */ cached((node) => buildWriter(standIn(node), selfContained)),
  readerOf: /* @__PURE__ */ cached((node) => buildReader(standIn(node), selfContained)),
}

export function isDetachedLength(node: Node): boolean {
  return node.kind === 'custom' && node.description.type === 'detachedLength'
}

function standIn(node: Node): Node {
  if (isDetachedLength(node)) return varuint.node
  return node.kind === 'custom' && node.description.type === 'lengthSlot' ? literalNode(undefined) : node
}

function cached<Step>(build: (node: Node) => Step): (node: Node) => Step {
  const steps = new WeakMap<Node, Step>()
  return (node) => {
    if (!steps.has(node)) steps.set(node, build(node))
    return steps.get(node)!
  }
}
