import type { Node, PlainField } from '../../../schema/node.js'
import type { Lane } from './lane.js'
import { planLanes } from './plan.js'
import { atNewestVersion } from '../../../schema/scopes.js'

/** A component's field, with its place in an entity's row. */
export interface RowField {
  readonly key: string
  readonly node: Node
  readonly presence: PlainField['presence']
  /** Its lanes are `firstLane` up to `endLane` of the row. */
  readonly isLaned: boolean
  readonly firstLane: number
  readonly endLane: number
}

/** A field's lanes, or `undefined` if it must travel as a block of bits. */
export function lanesOfField(node: Node): Lane[] | undefined {
  return planLanes(node, atNewestVersion())?.lanes.slice()
}
