import type { Blocks } from '../blocks/block.js'
import type { ComponentLayout, RecordLayout } from '../layout.js'
import type { RowValues } from '../rows/values.js'
import { WINDOW } from '../wire/window.js'
import { NO_ROW, type StoredRows } from './stored-rows.js'

/** The entity object that the game gets. */
export interface PublicEntity {
  readonly id: number
  readonly type: string
  readonly state: Record<string, unknown>
  owned: boolean
  tick: number
}

/** What a client needs for the entities of one component and audience. */
export interface ReplicaSchema {
  readonly component: ComponentLayout
  readonly record: RecordLayout
  readonly values: RowValues
  readonly rows: StoredRows
}

/** A client's copy of one entity, from when it came into view or changed audience. */
export class Replica {
  /** `undefined` until the entity has a state that decodes. */
  entity: PublicEntity | undefined = undefined
  /** The newest of the states that the server may use as baselines. The others follow it through `rows.older`. */
  newest = NO_ROW
  shown = NO_ROW
  shownTick = -1
  /** Its latest large record. */
  anchor = NO_ROW
  removedAt = Infinity
  /** For the packet being read: the place of its newest staged state, or −1. */
  stagedAt = -1
  /** Baselines are pruned in batches, after this many more. */
  private untilPruning = 4

  constructor(
    readonly id: number,
    readonly schema: ReplicaSchema,
    readonly since: number,
    /** The blocks of its `initialOnly` fields. */
    readonly initial: Blocks,
  ) {}

  /**
   * Keeps a row as a baseline. `floor` is the oldest settled tick that a packet may still have, and `gap` the most
   * ticks between a delta's baselines: they say which old rows can go.
   */
  addBaseline(row: number, floor: number, gap: number): void {
    const { rows } = this.schema
    const { ticks, older } = rows
    const tick = ticks[row]!
    let next = this.newest
    let newer = NO_ROW
    for (; next !== NO_ROW && ticks[next]! > tick; next = older[next]!) newer = next
    if (next !== NO_ROW && ticks[next] === tick) return
    older[rows.hold(row)] = next
    if (newer === NO_ROW) this.newest = row
    else older[newer] = row
    if (--this.untilPruning === 0) this.prune(floor, gap)
  }

  /** Lets go of all its rows. */
  release(): void {
    const { rows } = this.schema
    this.dropFrom(this.newest)
    rows.drop(this.shown)
    rows.drop(this.anchor)
    this.newest = this.shown = this.anchor = NO_ROW
  }

  private prune(floor: number, gap: number): void {
    const { rows } = this.schema
    const { ticks, older } = rows
    let last = rows.newestBy(this.newest, floor)
    for (let priors = 0; priors < 2 && last !== NO_ROW; priors++) {
      if (ticks[last]! < floor - WINDOW) break
      last = rows.newestBy(last, ticks[last]! - gap)
    }
    this.untilPruning = 2 * gap
    if (last === NO_ROW) return
    this.dropFrom(older[last]!)
    older[last] = NO_ROW
  }

  private dropFrom(first: number): void {
    const { rows } = this.schema
    for (let row = first; row !== NO_ROW; row = rows.older[row]!) rows.drop(row)
  }
}

export function isSameEntity(a: Replica, b: Replica): boolean {
  return a.id === b.id && a.schema.component === b.schema.component
}
