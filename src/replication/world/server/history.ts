import { CHUNK_SHIFT, countBits, grown, capacityFor } from '../masks.js'
import { WINDOW } from '../wire/window.js'
import type { Table } from './table.js'

/** The rows that one tick replaced, in the order of their slots. */
class Replaced {
  /** By chunk: the slots that changed, and where the first one's row is in `rows`. */
  masks = new Int32Array(0)
  starts = new Int32Array(0)
  rows = new Int32Array(0)
  count = 0

  free(tables: readonly Table[]): void {
    const { masks, rows } = this
    // Backwards, so that the pool gives them out again in the order in which they lie.
    for (let chunk = tables.length - 1; this.count > 0; chunk--) {
      const pool = tables[chunk]!.rows
      for (let left = countBits(masks[chunk]!); left > 0; left--) pool.release(rows[--this.count]!)
      masks[chunk] = 0
    }
  }
}

/**
 * Finds the row that an entity had at any tick of the window. It stores only the rows that changes replaced, so
 * entities at rest cost no history.
 */
export class History {
  /** By slot. */
  current = new Int32Array(0)
  private changedAt = new Float64Array(0)
  private readonly ticks = Array.from({ length: WINDOW }, () => new Replaced())
  private latest = this.ticks[0]!
  private now = 0
  /** The rows that this tick and earlier ones replaced have been freed. */
  private freedTick = 0

  resize(chunks: number): void {
    this.current = grown(this.current, chunks << CHUNK_SHIFT)
    this.changedAt = grown(this.changedAt, chunks << CHUNK_SHIFT)
    for (const tick of this.ticks) {
      tick.masks = grown(tick.masks, chunks)
      tick.starts = grown(tick.starts, chunks)
    }
  }

  resumeAt(now: number): void {
    this.now = this.freedTick = now
  }

  /** Starts a tick, and frees the rows that no state of the last `window` ticks has. `tables` is by chunk. */
  begin(now: number, window: number, tables: readonly Table[]): void {
    this.now = now
    this.latest = this.ticks[now % WINDOW]!
    while (this.freedTick < now - window) this.ticks[++this.freedTick % WINDOW]!.free(tables)
  }

  /** Gives a slot a new row. Within a tick, slots must come in ascending order. */
  replace(slot: number, row: number): void {
    const { latest } = this
    const chunk = slot >>> CHUNK_SHIFT
    if (latest.count === latest.rows.length) latest.rows = grown(latest.rows, capacityFor(latest.count + 16))
    if (latest.masks[chunk] === 0) latest.starts[chunk] = latest.count
    latest.masks[chunk]! |= 1 << slot
    latest.rows[latest.count++] = this.current[slot]!
    this.current[slot] = row
    this.changedAt[slot] = this.now
  }

  /** The row that a slot had `age` ticks ago, within the window: the one that its first change since then replaced. */
  rowAt(slot: number, age: number): number {
    const { now, ticks } = this
    if (this.changedAt[slot]! <= now - age) return this.current[slot]!
    const chunk = slot >>> CHUNK_SHIFT
    const bit = 1 << slot
    for (let tick = now - age + 1; ; tick++) {
      const replaced = ticks[tick & (WINDOW - 1)]!
      const mask = replaced.masks[chunk]!
      if ((mask & bit) !== 0) return replaced.rows[replaced.starts[chunk]! + countBits(mask & (bit - 1))]!
    }
  }
}
