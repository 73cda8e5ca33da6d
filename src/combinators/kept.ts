import { boundValue } from '../bits/ambient.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { fixedExtent } from '../schema/extent.js'
import type { KeptNode, Node } from '../schema/node.js'
import { structNode } from './shape.js'

/** @internal What a frame binds under `FIND_KEPT` while it reads, for its `kept` node to call. */
export type FindKept = () => unknown

/** @internal */
export const FIND_KEPT = 'find kept'

const KEPT: Engine<KeptNode> = {
  measure: () => fixedExtent(0, false),
  // The frame takes what is kept from the value itself.
  writer: () => () => {},
  reader: () => (reader) => (boundValue(reader.ambient, FIND_KEPT) as FindKept | undefined)?.(),
}

/** @internal A struct of the `value`, and under `key` what the frame around it keeps. */
export function withKept(node: Node, key: string, caller: string): Node {
  const kept = runBy(KEPT, { kind: 'kept' })
  return structNode(
    [
      { key: 'value', node, presence: 'required' },
      { key, node: kept, presence: 'optional' },
    ],
    caller,
  )
}
