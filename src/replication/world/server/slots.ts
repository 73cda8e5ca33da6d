import { Queue } from '../../connection/queue.js'
import { CHUNK_SIZE } from '../masks.js'
import type { Table } from './table.js'

/**
 * A freed slot is reused after this many ticks, by when most clients have acknowledged the removal. The delay is fixed,
 * because waiting for acks would let one client's traffic affect another's packets.
 */
const RESTING_TICKS = 32

/** Gives out the world's slots. All the slots of a chunk belong to one component, for good. */
export class Slots {
  /** By chunk. */
  readonly tables: Table[] = []
  private readonly free = new Map<Table, number[]>()
  private readonly resting = new Queue<{ readonly slot: number; readonly until: number }>()

  /** May add a chunk. */
  take(table: Table): number {
    const free = this.freeOf(table)
    if (free.length === 0) {
      const end = this.tables.push(table) * CHUNK_SIZE
      for (let slot = end - 1; slot >= end - CHUNK_SIZE; slot--) free.push(slot)
    }
    return free.pop()!
  }

  /** Takes back a slot that no link has heard of. */
  giveBack(slot: number): void {
    this.freeOf(this.tables[Math.floor(slot / CHUNK_SIZE)]!).push(slot)
  }

  release(slot: number, now: number): void {
    this.resting.push({ slot, until: now + RESTING_TICKS })
  }

  advance(now: number): void {
    while ((this.resting.at(0)?.until ?? Infinity) <= now) this.giveBack(this.resting.shift().slot)
  }

  private freeOf(table: Table): number[] {
    if (!this.free.has(table)) this.free.set(table, [])
    return this.free.get(table)!
  }
}
