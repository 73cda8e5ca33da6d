import type { Backend } from '../../runtime/backend.js'
import { sameBits, surely } from '../../runtime/same.js'
import { childrenOf, hidesChildren } from '../../schema/children.js'
import { traitsOf } from '../../schema/conversions.js'
import { framingOf } from '../../schema/frames.js'
import { extentOf } from '../../schema/measure.js'
import type { GridNode, IntNode, LeafNode, Node, PackedNode, VarintNode } from '../../schema/node.js'
import { MIN_DIFFERENCE_BITS } from './difference.js'
import type { DeltaSteps } from './walk.js'

/** The kinds that have no shorter form for a change. */
type WholeNode = Exclude<LeafNode, IntNode | VarintNode | GridNode | PackedNode>

/** True if a change is sent as the whole new value. Stored deltas rely on the answer. */
export function isSentWhole(node: Node): node is WholeNode {
  switch (node.kind) {
    case 'int':
    case 'grid':
      return node.bits < MIN_DIFFERENCE_BITS
    case 'map':
      // This way a reader need not know the id of its baseline's reference.
      return traitsOf(node).isAtomic === true || isSentWhole(node.child)
    case 'frame': {
      const framing = framingOf(node)
      // A delta leaves a block out, so content that reads to its end would not find it.
      return (
        framing === 'entangled' ||
        (framing === 'block' && mayReadToEnd(node.child)) ||
        isSentWhole(node.child)
      )
    }
    case 'varint':
    case 'packed':
    case 'struct':
    case 'list':
    case 'union':
    case 'select':
    case 'lazy':
    case 'contextual':
      return false
    default:
      return Boolean(node satisfies WholeNode)
  }
}

export function wholeSteps(node: Node, backend: Backend): DeltaSteps {
  const same = sameBits(node)
  const write = backend.writerOf(node)
  const read = backend.readerOf(node)
  return {
    write(writer, baseline, target) {
      // If the comparison fails, either the baseline no longer fits, or writing says what is wrong.
      if (surely(same, baseline, target, writer)) return false
      write(writer, target)
      return true
    },
    read: (reader) => read(reader),
  }
}

/**
 * True if the node may read to the end of its block. Unlike an extent's `greedy`, it is also true where that is
 * unknown.
 */
function mayReadToEnd(node: Node): boolean {
  if (extentOf(node).greedy || hidesChildren(node)) return true
  if (node.kind === 'custom') return node.minBits !== node.maxBits
  return node.kind !== 'list' && childrenOf(node).some(mayReadToEnd)
}
