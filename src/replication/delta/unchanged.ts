import { borrowWriter, returnWriter } from '../../bits/pool.js'
import type { Backend } from '../../runtime/backend.js'
import type { SameBits } from '../../runtime/same.js'
import { childrenOf, hidesChildren } from '../../schema/children.js'
import type { Node } from '../../schema/node.js'

/**
 * A quick test for list items, of which most are unchanged: two encodings take less time than a walk. It may
 * answer no for equal items, and does so where a value may nest, since every level would encode the rest again.
 */
export function knownUnchanged(node: Node, backend: Backend): SameBits {
  if (node.kind === 'int' || node.kind === 'varint' || node.kind === 'grid' || mayNest(node)) return Object.is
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
  return hidesChildren(node) || childrenOf(node).some(mayNest)
}
