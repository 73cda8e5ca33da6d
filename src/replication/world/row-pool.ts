import type { Blocks } from './blocks/block.js'
import { grown, capacityFor } from './masks.js'

export const NO_BLOCKS: Blocks = []

/** The states of one component's entities. A row is one state: its lanes, and its blocks. */
export class RowPool {
  /** Row r starts at r × `stride`. Allocating may replace the array. */
  cells = new Int32Array(0)
  /** By row, and only for a component that has blocks. */
  readonly blocks: Blocks[] = []
  capacity = 0
  private free = new Int32Array(0)
  private freeCount = 0

  constructor(
    readonly stride: number,
    readonly hasBlocks: boolean,
  ) {}

  /** Returns a free row. Its lanes still hold whatever they held last. */
  allocate(): number {
    if (this.freeCount === 0) this.grow(capacityFor(this.capacity + 4))
    return this.free[--this.freeCount]!
  }

  release(row: number): void {
    this.free[this.freeCount++] = row
    if (this.hasBlocks) this.blocks[row] = NO_BLOCKS
  }

  blocksOf(row: number): Blocks {
    return this.hasBlocks ? this.blocks[row]! : NO_BLOCKS
  }

  protected grow(capacity: number): void {
    this.cells = grown(this.cells, capacity * this.stride)
    this.free = new Int32Array(capacity)
    for (let row = capacity - 1; row >= this.capacity; row--) this.free[this.freeCount++] = row
    while (this.hasBlocks && this.blocks.length < capacity) this.blocks.push(NO_BLOCKS)
    this.capacity = capacity
  }
}
