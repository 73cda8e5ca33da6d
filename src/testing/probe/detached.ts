import { varuint } from '../../codecs/integers.js'
import { literalNode } from '../../codecs/tables.js'
import type { Backend } from '../../runtime/backend.js'
import { engines } from '../../runtime/engines.js'
import { buildReader, buildWriter } from '../../runtime/interpreter/index.js'
import type { Node } from '../../schema/node.js'

/**
 * The parts of `withLengths` work only as a whole. To try one by itself, this back end leaves out the slots and
 * writes each length in front of its content.
 */
export const selfContained: Backend = {
  engines,
  writerOf: /* @__PURE__ */ cached((node) => buildWriter(standIn(node), selfContained)),
  readerOf: /* @__PURE__ */ cached((node) => buildReader(standIn(node), selfContained)),
}

function standIn(node: Node): Node {
  if (node.kind === 'detachedLength') return varuint.node
  return node.kind === 'lengthSlot' ? literalNode(undefined) : node
}

function cached<Step>(build: (node: Node) => Step): (node: Node) => Step {
  const steps = new WeakMap<Node, Step>()
  return (node) => {
    if (!steps.has(node)) steps.set(node, build(node))
    return steps.get(node)!
  }
}
