import { isDependent, type Node } from '../../core/node.js'

/** A copy of the node, with `change` applied to each part that holds some of its value. `bind` hides its own. */
export function withParts(node: Node, change: (part: Node) => Node): Node {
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
      return node
  }
}

/** The root and the nodes inside it, each once. Those that `enters` turns down are listed but not entered. */
export function nodesIn(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found = new Set([root])
  const add = (part: Node): Node => (found.add(part), part)
  for (const node of found) {
    if (node.kind === 'lazy') add(node.target())
    else if (enters(node)) withParts(node, add)
  }
  return [...found]
}
