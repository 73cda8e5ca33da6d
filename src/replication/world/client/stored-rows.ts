import { grown } from '../masks.js'
import { RowPool } from '../row-pool.js'

export const NO_ROW = -1

/**
 * A client's rows of one component, each with its tick. They are reference-counted, since one row can be a baseline, an
 * anchor and the state shown.
 */
export class StoredRows extends RowPool {
  ticks = new Float64Array(0)
  /** For a baseline: the entity's next older one. */
  older = new Int32Array(0)
  private holders = new Int32Array(0)

  /** Gives a row that has one holder. */
  create(tick: number): number {
    const row = this.allocate()
    this.ticks[row] = tick
    this.holders[row] = 1
    return row
  }

  hold(row: number): number {
    this.holders[row]!++
    return row
  }

  drop(row: number): void {
    if (row !== NO_ROW && --this.holders[row]! === 0) this.release(row)
  }

  /** The newest baseline from `tick` or before, going back from `row`. */
  newestBy(row: number, tick: number): number {
    const { ticks, older } = this
    let found = row
    while (found !== NO_ROW && ticks[found]! > tick) found = older[found]!
    return found
  }

  protected override grow(capacity: number): void {
    super.grow(capacity)
    this.ticks = grown(this.ticks, capacity)
    this.older = grown(this.older, capacity)
    this.holders = grown(this.holders, capacity)
  }
}
