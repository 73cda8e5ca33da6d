import { comparingRoutine } from '../../compiler/comparison.js'
import type { Backend } from '../../runtime/backend.js'
import { link } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { fallBack, unlessRefused } from '../../runtime/fallback.js'
import { sameBits, surely, type SameBits } from '../../runtime/same.js'
import type { Node } from '../../schema/node.js'
import { mayNest } from './arrival.js'

/**
 * A quick test for list items, of which most are unchanged. It answers no where a value may nest, since every level
 * would compare the rest again, and for one that does not fit. The walk then finds the change or the error.
 */
export function knownUnchanged(node: Node, backend: Backend): SameBits {
  if (!comparesItems(node)) return Object.is
  let same: SameBits | undefined
  return (a, b, cursor) =>
    Object.is(a, b) ||
    surely((same ??= backend === compiler ? compiledSameBits(node) : sameBits(node)), a, b, cursor)
}

/** Whether that test looks any further than `Object.is`. */
export function comparesItems(node: Node): boolean {
  return node.kind !== 'int' && node.kind !== 'varint' && node.kind !== 'grid' && !mayNest(node)
}

/** `sameBits` as generated code, for as long as the host allows that. */
export function compiledSameBits(node: Node): SameBits {
  const exact = sameBits(node)
  const fast = unlessRefused(() => link<SameBits>(comparingRoutine(node, compiler, sameBits)))
  if (!fast) return exact
  // Apart, so that the comparison allocates no closure.
  const again = (thrown: unknown, ...given: Parameters<SameBits>): boolean =>
    fallBack(thrown, () => exact(...given))
  return (a, b, cursor) => {
    try {
      return fast(a, b, cursor)
    } catch (thrown) {
      return again(thrown, a, b, cursor)
    }
  }
}
