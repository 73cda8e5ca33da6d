import { boundValue, type Ambient } from '../bits/ambient.js'
import { Fault, show } from '../bits/fault.js'
import type { ContextualNode, Node } from './node.js'

/** Identifies a context. */
export interface ContextKey {
  readonly name: string
  /** The default, for when no value is provided. */
  readonly fallback?: { readonly value: unknown } | undefined
}

/** A context's value, as it is bound in the ambient state. */
export interface Provided {
  value: unknown
  /**
   * A cache of each contextual node's choice for this value. It lasts only for this `provide`, since an object may be
   * mutated later.
   */
  chosen?: Map<Node, Node> | undefined
}

/** Values may come from the input, so only this many choices are remembered. */
const MAX_REMEMBERED = 256

/** Thrown for a context that has no value. */
export interface UnboundFault extends Fault {
  readonly isUnbound?: true
}

/** The node that a contextual node resolves to under this ambient state. */
export function nodeIn(node: ContextualNode, ambient: Ambient): Node {
  const { context, choose } = node
  const provided = (boundValue(ambient, context) ?? context.fallback) as Provided | undefined
  if (!provided) {
    const reason = `the context ${show(context.name)} has no value here: wrap the codec in provide`
    throw Object.assign(new Fault('invalid_value', reason), { isUnbound: true })
  }
  const { value } = provided
  if (isPrimitive(value) || provided === context.fallback) return remembered(node.chosen, value, choose)
  return remembered((provided.chosen ??= new Map()), node, () => choose(value))
}

export function isPrimitive(value: unknown): boolean {
  return Object(value) !== value
}

export function remembered<K, V>(memory: Map<K, V>, key: K, make: (key: K) => V): V {
  let made = memory.get(key)
  if (made === undefined) {
    if (memory.size >= MAX_REMEMBERED) memory.clear()
    memory.set(key, (made = make(key)))
  }
  return made
}
