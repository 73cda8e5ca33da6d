import type { Blocks } from '../blocks/block.js'
import { NO_BLOCKS } from '../row-pool.js'
import type { Table } from './table.js'

/** A copy of one row, which stays valid after the row has left the history window. */
export interface Snapshot {
  readonly lanes: Int32Array
  readonly blocks: Blocks
}

/** An entity's identity. Its state is in the world's arrays, under its slot. */
export class Entity {
  /** The blocks of its `initialOnly` fields, and the tick at which they were read. */
  initial: Blocks = NO_BLOCKS
  initialAt = -1
  /** Its state when it was despawned. */
  lastState: Snapshot | undefined = undefined
  /** The flags of the fields that had changed by then. */
  lastFlags = 0
  /** For each input message, the value of the lane that acknowledges the owner's inputs. */
  inputLanes: number[] | undefined = undefined

  constructor(
    readonly id: number,
    readonly slot: number,
    readonly table: Table,
    readonly state: Readonly<Record<string, unknown>>,
    public owner: string | undefined,
    public team: string | undefined,
    readonly isAlwaysVisible: boolean,
  ) {}
}
