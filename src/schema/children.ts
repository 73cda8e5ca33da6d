import { isDependent, type LazyNode, type LeafNode, type Node } from './node.js'

/** A copy of the node, with `change` applied to each part that holds some of its value. `bind` hides its own. */
export function withChildren(node: Node, change: (child: Node) => Node): Node {
  switch (node.kind) {
    case 'struct':
      return {
        ...node,
        fields: node.fields.map((field) =>
          isDependent(field) ? field : { ...field, node: change(field.node) },
        ),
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
      return node satisfies LeafNode | LazyNode
  }
}

/** The parts that `withChildren` visits. A recursive reference has none, so following these always ends. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = []
  withChildren(node, (child) => (children.push(child), child))
  return children
}

/** Whether a part of the node is known only when it runs: a recursive reference, or a field that `bind` chooses. */
export function hidesChildren(node: Node): boolean {
  return node.kind === 'lazy' || (node.kind === 'struct' && node.fields.some(isDependent))
}

/** The root and the nodes inside it, each once. Those that `enters` turns down are listed but not entered. */
export function nodesIn(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found = new Set([root])
  for (const node of found) {
    if (node.kind === 'lazy') found.add(node.target())
    else if (enters(node)) for (const child of childrenOf(node)) found.add(child)
  }
  return [...found]
}
