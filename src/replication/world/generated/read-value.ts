import { Builder } from '../../../compiler/builder.js'
import { item } from '../../../compiler/form.js'
import { LaneSource, suitsLanes } from '../../../compiler/lanes.js'
import { link } from '../../../runtime/choice.js'
import { compiler } from '../../../runtime/compiled.js'
import { childrenOf } from '../../../schema/children.js'
import type { Node } from '../../../schema/node.js'
import type { Lanes } from '../wire/lanes.js'
import type { FieldLayout } from '../wire/layout.js'

/** Never says why it fails. */
export type ReadValue = (lanes: Lanes) => unknown

/** Reads a field's value straight from its lanes. Gives `false` unless it is made of numbers and structs. */
export function generateReadValue({ source: { node }, firstLane }: FieldLayout): ReadValue | false {
  if (!suitsLanes(node, compiler) || !hasLanesInOrder(node)) return false
  const code = new Builder()
  let lane = firstLane
  const value = new LaneSource(code, compiler, () => item('lanes', lane++)).emit(node)
  return link<ReadValue>(code.finish(['lanes'], value))
}

/** A wide big-endian number is read high word first, which is not where its lanes are cut. */
function hasLanesInOrder(node: Node): boolean {
  if (node.kind === 'table') return hasLanesInOrder(node.tag)
  return 'order' in node ? node.order !== 'big' : childrenOf(node).every(hasLanesInOrder)
}
