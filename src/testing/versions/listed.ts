import { nodesIn } from '../../schema/children.js'
import { setsVersion, type VersionedNode } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'

/** The versions that a call may ask for: those of the `versioned` parts, or else one for each distinct layout. */
export function versionsOf(root: Node): readonly number[] {
  const outermost = nodesIn(root, (node) => !(node.kind === 'frame' && setsVersion(node)))
  const lists = outermost.filter(isVersionedNode).map(({ versions }) => versions)
  if (lists.length > 0)
    return lists.reduce((common, list) => common.filter((version) => list.includes(version)))
  const changes = outermost.flatMap((node) => (node.kind === 'select' ? node.since : []))
  if (changes.length === 0) return []
  return [...new Set([Math.max(Math.min(...changes) - 1, 0), ...changes])].sort((a, b) => a - b)
}

/** The parts with a header of their own, which may be old inside a payload that is new. */
export function headedParts(root: Node): VersionedNode[] {
  return nodesIn(root)
    .filter(isVersionedNode)
    .filter(({ header }) => header)
}

function isVersionedNode(node: Node): node is VersionedNode {
  return node.kind === 'frame' && node.frame === 'versioned'
}
