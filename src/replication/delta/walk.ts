import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'
import type { Backend } from '../../runtime/backend.js'
import type { Node } from '../../schema/node.js'

/** Gives whether the two would write different bits. */
export type DeltaWrite = (writer: WriteCursor, baseline: unknown, target: unknown) => boolean
export type DeltaRead = (reader: ReadCursor, baseline: unknown) => unknown

export interface DeltaSteps {
  readonly write: DeltaWrite
  readonly read: DeltaRead
}

/** Supplies the steps for a node's children, as a `Backend` does for whole values. */
export interface Walk {
  readonly backend: Backend
  /** Inside a checked part (see `checked.ts`). */
  readonly isChecked: boolean
  /**
   * The steps for a value's change, with no "changed" bit in front. The writer compares as it writes, which keeps deep
   * values linear. If it gives `false`, nothing changed, and the caller rewinds.
   */
  readonly change: (node: Node) => DeltaSteps
  /** A bit for whether the value changed, and then its change. */
  readonly flagged: (node: Node) => DeltaSteps
  /** The read step for a value that did not change. */
  readonly keep: (node: Node) => DeltaRead
  /** The walk for nodes that are supplied during a call, as by `bind`. */
  readonly on: (backend: Backend) => Walk
}

/** Undoes the writing of a change. `restLimit` is the writer's from before, which a rewind can only guess. */
export function takeBack(writer: WriteCursor, position: number, restLimit: number): void {
  writer.rewind(position)
  writer.restLimit = restLimit
}
