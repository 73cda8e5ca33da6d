import { isDependent, type ContextualNode, type LazyNode, type LeafNode, type Node } from './node.js'
import { switchField } from './switches.js'

/**
 * A copy of the node, with `change` applied to each child that holds part of its value. What `bind` chooses is not
 * known, so it is not visited.
 */
export function withChildren(node: Node, change: (child: Node) => Node): Node {
  switch (node.kind) {
    case 'struct':
      return {
        ...node,
        fields: node.fields.map((field) => {
          if (!isDependent(field)) return { ...field, node: change(field.node) }
          const cases = field.known?.cases.map((each) => ({ ...each, node: change(each.node) }))
          return cases ? switchField(field.key, { ...field.known!, cases }) : field
        }),
      }
    case 'list':
      return { ...node, item: change(node.item) }
    case 'union':
      return { ...node, cases: node.cases.map((each) => ({ ...each, node: change(each.node) })) }
    case 'map':
    case 'frame':
      return { ...node, child: change(node.child) }
    case 'select':
      return { ...node, branches: node.branches.map((branch) => change(branch)) }
    default:
      return node satisfies LeafNode | LazyNode | ContextualNode
  }
}

/** The parts that `withChildren` visits. A recursive reference has none, so following these always ends. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = []
  withChildren(node, (child) => (children.push(child), child))
  return children
}

/** Whether a part of the node is known only when it runs: a recursive reference, or what a function chooses. */
export function hidesChildren(node: Node): boolean {
  if (node.kind === 'struct') return node.fields.some((field) => isDependent(field) && !field.known)
  return node.kind === 'lazy' || node.kind === 'contextual'
}

/** Whether the node holds a pointer that needs an address space around it. */
export function hasFreePointer(root: Node): boolean {
  const found = new Set([root])
  for (const node of found) {
    if (node.kind === 'frame' && node.frame === 'pointer') return true
    if (node.kind !== 'frame' || node.frame !== 'addressSpace')
      for (const child of childrenOf(node)) found.add(child)
  }
  return false
}

/**
 * The root and all nodes inside it, each once. A node for which `enters` is false is listed, but its children are not.
 */
export function nodesIn(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found = new Set([root])
  for (const node of found) {
    if (node.kind === 'lazy') found.add(node.target())
    else if (enters(node)) for (const child of childrenOf(node)) found.add(child)
  }
  return [...found]
}
