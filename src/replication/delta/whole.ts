import type { Backend } from '../../core/backend.js'
import { extentOf } from '../../core/extent.js'
import { isDependent, type CustomNode, type FloatNode, type Node, type TableNode } from '../../core/node.js'
import { sameBits } from '../../core/same.js'
import { MIN_DIFFERENCE_BITS } from './difference.js'
import type { DeltaSteps } from './walk.js'
import { isTransparent } from './wrapper.js'

/** Frames whose content means the same without them. Of others, such as `withLengths`, that is not known. */
const BLOCKS = ['lengthPrefixed', 'fixedSize', 'checksummed']

/** Whether a change is simply the new value. So it always is for the kinds that the type names. */
export function isSentWhole(node: Node): node is FloatNode | TableNode | CustomNode {
  switch (node.kind) {
    case 'float':
    case 'table':
    case 'custom':
      return true
    case 'int':
    case 'grid':
      return node.bits !== 'varint' && node.bits < MIN_DIFFERENCE_BITS
    case 'map':
      // One id says nothing about the next, and this way a reader need not know its baseline's.
      return node.role === 'reference' || isSentWhole(node.child)
    case 'frame':
      if (isTransparent(node)) return isSentWhole(node.child)
      // A delta leaves a block out, so content that reads to its end would not find it.
      return !BLOCKS.includes(node.description.type) || mayReadToEnd(node.child) || isSentWhole(node.child)
    default:
      return false
  }
}

export function wholeSteps(node: Node, backend: Backend): DeltaSteps {
  const same = sameBits(node)
  const write = backend.writerOf(node)
  const read = backend.readerOf(node)
  return {
    write(writer, baseline, target) {
      const { depth } = writer
      try {
        if (same(baseline, target, writer)) return false
      } catch {
        // Either the baseline no longer fits, like a reference to something gone, or writing says what is wrong.
        writer.depth = depth
      }
      write(writer, target)
      return true
    },
    read: (reader) => read(reader),
  }
}

/** Unlike an extent's `greedy`, this says yes where it cannot see. */
function mayReadToEnd(node: Node): boolean {
  if (extentOf(node).greedy) return true
  switch (node.kind) {
    case 'struct':
      return node.fields.some((field) => isDependent(field) || mayReadToEnd(field.node))
    case 'union':
      return node.cases.some((each) => mayReadToEnd(each.node))
    case 'select':
      return node.branches.some(mayReadToEnd)
    case 'map':
    case 'frame':
      return mayReadToEnd(node.child)
    case 'custom':
      return node.description.type === 'custom' && node.extent.minBits !== node.extent.maxBits
    default:
      return node.kind === 'lazy'
  }
}
