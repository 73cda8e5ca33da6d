import type { Node } from '../../schema/node.js'
import type { TraceField } from '../model.js'
import type { ChildList } from './child-list.js'

/** A field, with what the page's own reading of the payload knows besides. */
export interface PageField extends TraceField {
  readonly children: readonly PageField[]
  inner?: Inner | undefined
  /** In a `custom` codec: what each outermost `within` gave, by its key. */
  results?: Map<string | number, unknown> | undefined
  /** Set on an entry that stands for list items which are already written. */
  readonly written?: WrittenItems
}

/** The innermost node of a field, inside all the conversions and frames that share the field with it. */
export interface Inner {
  readonly node: Node
  readonly bigEndian: boolean
  readonly mirroredFrom: number | undefined
  readonly start: number
  end: number
  value: unknown
}

export interface WrittenItems {
  readonly list: ChildList
  count: number
  hasTargets: boolean
  /** The shape of every further item, once that is certain. */
  shape: number | undefined
}
