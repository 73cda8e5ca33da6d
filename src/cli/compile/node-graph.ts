import { isPartKey } from '../../compiled/definitions.js'
import { nodeIn } from '../../schema/contexts.js'
import { withBinding, WRITING } from '../../bits/ambient.js'
import type { ContextKey } from '../../schema/contexts.js'
import type { ContextualNode, Node } from '../../schema/node.js'

/** A function may choose ever new nodes that hold each other. */
const MAX_CHOICES = 256

/** All the nodes that can be found from some roots without a value, and what each of them runs. */
export class NodeGraph {
  private readonly edges = new Map<Node, Node[]>()

  constructor(roots: readonly Node[]) {
    const provided = new Map<ContextKey, Set<unknown>>()
    const valuesOf = (context: ContextKey): Set<unknown> =>
      provided.get(context) ?? provided.set(context, new Set(likelyValues(context))).get(context)!
    const tried = new Map<ContextualNode, Set<unknown>>()
    let choices = 0
    for (let fresh = roots; fresh.length > 0;) {
      for (const node of reachable(fresh, (each) => this.partsOf(each))) {
        if (node.kind === 'frame' && node.frame === 'provide') valuesOf(node.context).add(node.value)
        if (node.kind === 'contextual' && !tried.has(node)) tried.set(node, new Set())
      }
      fresh = [...tried].flatMap(([node, values]) => {
        const untried = [...valuesOf(node.context)].filter(
          (value) => !values.has(value) && choices++ < MAX_CHOICES,
        )
        const chosen = untried.flatMap((value) => (values.add(value), choice(node, value)))
        this.partsOf(node).push(...chosen)
        return chosen
      })
    }
  }

  /** The nodes right inside this one: its children, tags and lengths, and what it refers to or is known to choose. */
  partsOf(node: Node): Node[] {
    if (!this.edges.has(node)) this.edges.set(node, node.kind === 'lazy' ? [node.target()] : nodesBelow(node))
    return this.edges.get(node)!
  }

  /** The root, and its parts at any depth. */
  from(root: Node): Node[] {
    return reachable([root], (node) => this.partsOf(node))
  }
}

function reachable(roots: readonly Node[], partsOf: (node: Node) => Node[]): Node[] {
  const found = new Set(roots)
  for (const node of found) for (const part of partsOf(node)) found.add(part)
  return [...found]
}

function nodesBelow(holder: object): Node[] {
  return Object.entries(holder).flatMap(([key, part]: [string, unknown]) => {
    if (typeof part !== 'object' || part === null || !(Array.isArray(holder) || isPartKey(key))) return []
    return 'kind' in part ? [part as Node] : nodesBelow(part)
  })
}

/** Most contexts are flags that a `bind` provides, where no walk can see it. */
function likelyValues({ fallback }: ContextKey): unknown[] {
  return !fallback || typeof fallback.value === 'boolean' ? [false, true] : [fallback.value]
}

function choice(node: ContextualNode, value: unknown): Node[] {
  try {
    return [nodeIn(node, withBinding(WRITING, node.context, { value }))]
  } catch {
    // The function was not written for this value.
    return []
  }
}
