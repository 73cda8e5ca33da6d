import type { PlacedLane } from '../rows/lane.js'

/** Quantities in groups of one to three, such as a vector's, whose residuals share one symbol. */
export class Groups {
  /**
   * For each lane, so that one load fetches it all: the bits that it is short of 32 (bits 0 to 4), its place in
   * its group (5 and 6), whether it is the group's last (7), and its index in the row (from 8).
   */
  readonly layout: Int32Array
  /** For a group's last lane, the sum of the group's widths. */
  readonly bits: Int32Array
  /** Scratch: the last lane of each of the current record's resting groups. */
  readonly resting: Int32Array
  restingCount = 0

  /** Takes lanes three at a time, but starts a new group for a field that does not fit in the last one. */
  constructor(readonly lanes: readonly PlacedLane[]) {
    this.layout = new Int32Array(lanes.length)
    this.bits = new Int32Array(lanes.length)
    this.resting = new Int32Array(lanes.length)
    for (let start = 0, end; start < lanes.length; start = end) {
      end = Math.min(start + 3, lanes.length)
      const nextField = lanes[end]?.field
      if (lanes[start]!.field !== nextField) while (lanes[end - 1]!.field === nextField) end--
      for (let at = start; at < end; at++) {
        const { index, bits } = lanes[at]!
        this.layout[at] = (32 - bits) | ((at - start) << 5) | (at === end - 1 ? 128 : 0) | (index << 8)
        this.bits[end - 1]! += bits
      }
    }
  }

  /** The first lane of the group that ends with `last`. */
  firstOf(last: number): number {
    return last - ((this.layout[last]! >> 5) & 3)
  }

  /** Whether two rows differ in any lane from `first` to `last`. */
  differ(first: number, last: number, cells: Int32Array, row: number, other: number): boolean {
    const { layout } = this
    for (let at = first; at <= last; at++) {
      const index = layout[at]! >> 8
      if (cells[row + index] !== cells[other + index]) return true
    }
    return false
  }

  /** Splits the bits of a group's symbol among the fields of its lanes that changed. */
  share(bits: number, last: number, cells: Int32Array, row: number, base: number, fieldBits: number[]): void {
    this.lanes
      .slice(this.firstOf(last), last + 1)
      .filter(({ index }) => cells[row + index] !== cells[base + index])
      .forEach(({ field }, at, changed) => (fieldBits[field]! += Math.floor((bits + at) / changed.length)))
  }
}
