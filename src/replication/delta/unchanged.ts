import { borrowWriter, returnWriter } from '../../bits/pool.js'
import type { Backend } from '../../core/backend.js'
import { isDependent, type Node } from '../../core/node.js'
import type { SameBits } from '../../core/same.js'

/**
 * A quick test for list items, of which most are unchanged: two encodings take less time than a walk. It may
 * answer no for equal items, and does so where a value may nest, since every level would encode the rest again.
 */
export function knownUnchanged(node: Node, backend: Backend): SameBits {
  if (node.kind === 'int' || node.kind === 'grid' || mayNest(node)) return Object.is
  const write = backend.writerOf(node)
  return (a, b, cursor) => {
    if (Object.is(a, b)) return true
    const scratch = borrowWriter().inherit(cursor)
    try {
      write(scratch, a)
      const size = scratch.byteLength
      scratch.position = scratch.origin = size * 8
      write(scratch, b)
      const { bytes, byteLength } = scratch
      if (byteLength !== size * 2) return false
      for (let at = 0; at < size; at++) if (bytes[at] !== bytes[size + at]) return false
      return true
    } catch {
      // The walk says what does not fit, and where.
      return false
    } finally {
      returnWriter(scratch)
    }
  }
}

function mayNest(node: Node): boolean {
  switch (node.kind) {
    case 'struct':
      return node.fields.some((field) => isDependent(field) || mayNest(field.node))
    case 'list':
      return mayNest(node.item)
    case 'union':
      return node.cases.some((each) => mayNest(each.node))
    case 'select':
      return node.branches.some(mayNest)
    case 'map':
    case 'frame':
      return mayNest(node.child)
    default:
      return node.kind === 'lazy'
  }
}
