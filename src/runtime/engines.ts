import { demand } from '../bits/fault.js'
import type { Emitters } from '../compiler/emitters.js'
import type { Extent } from '../schema/extent.js'
import type { FrameNode } from '../schema/frames.js'
import { isDependent, isOpen, type Node, type NodeData, type OpenLength } from '../schema/node.js'
import type { Backend, ReadStep, WriteStep } from './backend.js'

/** The keys of engines: the kinds of node, with some split further so that a bundle pays only for what it uses. */
export type Form =
  Node['kind'] | FrameNode['frame'] | `${OpenLength['rule']}List` | 'conditionalStruct' | 'switchingStruct'

/** The code that runs one form of node: its size, the interpreter's steps, and how the compiler inlines it. */
export interface Engine<N> {
  readonly measure: (node: N) => Extent
  readonly writer: (node: N, backend: Backend) => WriteStep
  readonly reader: (node: N, backend: Backend) => ReadStep
  /** Without these, compiled code calls the steps. */
  readonly emitters?: Emitters<N> | undefined
  /**
   * For bigints: converts the node to one whose values are numbers, to serve as a length. It is here so that only
   * programs with bigints bundle it.
   */
  readonly asCount?: (node: Node) => Node
}

export type Engines = {
  readonly revision: number
  /** The engines of other installed copies of bitloom, whose codecs this copy has been given. */
  readonly guests: Set<Engines>
} & { [F in Form]?: unknown }

/**
 * The engines of the nodes built so far. Constructors add theirs, so a bundle holds only those that its program uses.
 * Installed copies of one `revision` can run each other's nodes, so raise it for each release.
 */
export const engines: Engines = { revision: 2, guests: new Set() }

/** Makes a node, and registers its engine. */
export function runBy<N extends Node>(engine: Engine<N>, data: NoInfer<NodeData<N>>): N {
  const node = data as unknown as N
  engines[formOf(node)] ??= engine
  return Object.assign(node, { extent: engine.measure(node) })
}

export function engineOf(node: Node): Engine<Node> {
  const form = formOf(node)
  // Looked up late, because another copy's `bind` may register the engine only in the middle of a call.
  if (!engines[form])
    for (const guest of engines.guests) {
      engines[form] ??= guest[form]
      for (const its of guest.guests) engines.guests.add(its)
    }
  return engines[form] as Engine<Node>
}

/** Lets one installed copy run the nodes of another. */
export function shareEngines(from: Engines | undefined, to: Engines, caller: string): void {
  if (from === to) return
  demand(
    from?.revision === to.revision,
    caller,
    'the codec is from another release of bitloom: install only one',
  )
  to.guests.add(from)
}

export function formOf(node: Node): Form {
  if (node.kind === 'frame') return node.frame
  if (node.kind === 'list' && isOpen(node.length)) return `${node.length.rule}List`
  if (node.kind !== 'struct') return node.kind
  if (node.fields.some((field) => 'known' in field)) return 'switchingStruct'
  return node.maskBits > 0 || node.fields.some(isDependent) ? 'conditionalStruct' : 'struct'
}
