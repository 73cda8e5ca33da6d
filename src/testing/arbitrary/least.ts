import { countRange, extentOf } from '../../schema/measure.js'
import { isDependent, isOpen, type ListNode, type Node } from '../../schema/node.js'

/** The most recursive references (crossings) that are followed in search of a finite value. */
const MAX_CROSSINGS = 6

/** The fewest recursive references that a value must go through, or `Infinity` if there is no finite value. */
export function crossingsOf(node: Node): number {
  for (let crossings = 0; crossings <= MAX_CROSSINGS; crossings++) {
    if (leastParts(node, crossings) < Infinity) return crossings
  }
  return Infinity
}

/** About how many parts the smallest value has, of those that nest no deeper than `crossings`. */
export function leastParts(node: Node, crossings: number): number {
  const of = (child: Node): number => leastParts(child, crossings)
  switch (node.kind) {
    case 'struct':
      return node.fields.reduce((sum, field) => {
        if (!isDependent(field)) return sum + (field.byDefault ? 1 : of(field.node))
        return sum + (field.known ? Math.min(...field.known.cases.map((each) => of(each.node))) : 1)
      }, 1)
    case 'list':
      return leastCount(node) === 0 ? 1 : leastCount(node) * of(node.item)
    case 'union':
      return Math.min(...node.cases.map((each) => of(each.node)))
    case 'select':
      return Math.min(...node.branches.map(of))
    case 'map':
      return of(node.child)
    case 'frame':
      return Math.max(of(node.child), extentOf(node).minBits / 8)
    case 'lazy':
      return crossings === 0 ? Infinity : leastParts(node.target(), crossings - 1)
    default:
      return Math.max(1, extentOf(node).minBits / 8)
  }
}

function leastCount({ length }: ListNode): number {
  if (isOpen(length)) return length.rule === 'lastItem' ? 1 : 0
  return length.rule === 'fixed' ? length.count : countRange(length.node).min
}
