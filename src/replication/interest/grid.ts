import { CHUNK_SHIFT, capacityFor } from '../world/masks.js'
import type { Viewpoint } from './api.js'

/** Widens a search, so that rounding cannot leave out the cell of an entity that is just in range. */
const SLACK = 1 + 2 ** -30

/**
 * Entities sorted by cell. The plane wraps around a square of cells, so it has no bounds: distant entities may share a
 * cell, and the test of distance tells them apart. Sorting afresh is cheap, and lets a search read a row in order.
 */
export class Grid {
  /** A side has `1 << shift` cells. */
  private shift = 0
  private cellsPerUnit = 1
  /** By cell: where its entities start in the sorted columns. One more entry ends the last. */
  private starts = new Int32Array(0)
  /** By slot: its cell, or −1. */
  private cells = new Int32Array(0)
  /** The sorted columns. A point is an x and a y. */
  private slots = new Int32Array(0)
  private points = new Float64Array(0)

  /** `positions` has an x and a y for each slot, and NaN for one that is nowhere. */
  build(positions: Float64Array, cellSize: number): void {
    const count = positions.length >>> 1
    if (this.cells.length < count) this.resize(capacityFor(count))
    const { starts, cells, slots, points, shift } = this
    const scale = (this.cellsPerUnit = 1 / cellSize)
    const wrap = (1 << shift) - 1
    starts.fill(0)
    for (let slot = 0; slot < count; slot++) {
      const x = positions[2 * slot]!
      const y = positions[2 * slot + 1]!
      if (Number.isNaN(x)) cells[slot] = -1
      else
        starts[(cells[slot] = ((Math.floor(y * scale) & wrap) << shift) | (Math.floor(x * scale) & wrap))]!++
    }
    // Each entry becomes its cell's end, and filling from the back then brings it to the start.
    for (let cell = 0, sum = 0; cell < starts.length; cell++) starts[cell] = sum += starts[cell]!
    for (let slot = 0; slot < count; slot++) {
      const cell = cells[slot]!
      if (cell < 0) continue
      const at = --starts[cell]!
      slots[at] = slot
      points[2 * at] = positions[2 * slot]!
      points[2 * at + 1] = positions[2 * slot + 1]!
    }
  }

  /** Adds to the masks `found` the slots within the radius, and those among `held` that are within `reach`. */
  search({ x, y, radius }: Viewpoint, reach: number, held: Int32Array, found: Int32Array): void {
    const { starts, slots, points, shift, cellsPerUnit } = this
    const side = 1 << shift
    const left = Math.floor((x - reach * SLACK) * cellsPerUnit)
    const top = Math.floor((y - reach * SLACK) * cellsPerUnit)
    const columns = span(left, Math.floor((x + reach * SLACK) * cellsPerUnit), side)
    const rows = span(top, Math.floor((y + reach * SLACK) * cellsPerUnit), side)
    const inner = radius * radius
    const outer = reach * reach
    for (let row = 0; row < rows; row++) {
      const rowStart = (((top | 0) + row) & (side - 1)) << shift
      // A row is one run of cells, or two if it wraps.
      for (let column = left & (side - 1), rest = columns; rest > 0; column = 0) {
        const run = Math.min(rest, side - column)
        rest -= run
        for (let at = starts[rowStart + column]!, end = starts[rowStart + column + run]!; at < end; at++) {
          const dx = points[2 * at]! - x
          const dy = points[2 * at + 1]! - y
          const squared = dx * dx + dy * dy
          const slot = slots[at]!
          const chunk = slot >>> CHUNK_SHIFT
          // Without branches, which could not be predicted.
          found[chunk]! |= (+(squared <= inner) << slot) | ((+(squared <= outer) << slot) & held[chunk]!)
        }
      }
    }
  }

  private resize(count: number): void {
    // One to four entities a cell, if they are spread evenly.
    this.shift = (31 - Math.clz32(count)) >>> 1
    this.starts = new Int32Array((1 << (2 * this.shift)) + 1)
    this.cells = new Int32Array(count)
    this.slots = new Int32Array(count)
    this.points = new Float64Array(2 * count)
  }
}

/** How many cells lie from `first` to `last`, up to a whole side. Infinite ends give a whole side too. */
function span(first: number, last: number, side: number): number {
  return last - first < side ? (last - first + 1) | 0 : side
}
