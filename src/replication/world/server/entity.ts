import type { Blocks } from '../blocks/block.js'
import { NO_BLOCKS } from '../row-pool.js'
import type { Table } from './table.js'

/** A copy of one state, for those who need it after its row has left the window. */
export interface Snapshot {
  readonly lanes: Int32Array
  readonly blocks: Blocks
}

/** Who an entity is. What changes from tick to tick is in the world's columns, under its slot. */
export class Entity {
  /** The blocks of its `initialOnly` fields, and the tick at which they were read. */
  initial: Blocks = NO_BLOCKS
  initialAt = -1
  /** What it was when it was despawned. */
  lastState: Snapshot | undefined = undefined
  /** The flags of the fields that had changed by then. */
  lastFlags = 0
  /** By the kind of input: the lane that acknowledges its owner's. */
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
