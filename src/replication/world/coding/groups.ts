import type { PlacedLane } from '../rows/lane.js'

/** In place of the number of one resting group, to write or read every moving group. */
export const ALL_MOVING = -1

/** Quantities in groups of one to three, such as a vector's, whose residuals share one symbol. */
export class Groups {
  /** Two numbers for each lane: its index in the row, and the bits that it is short of 32. */
  readonly layout: Int32Array
  /** Where each group starts in `layout`, and then where the last one ends. */
  readonly starts: Int32Array
  /** The sum of each group's widths. */
  readonly bits: Int32Array
  /** Scratch: the numbers of the current record's resting groups. */
  readonly resting: Int32Array
  restingCount = 0

  /** Takes lanes three at a time, but starts a new group for a field that does not fit in the last one. */
  constructor(readonly lanes: readonly PlacedLane[]) {
    const starts = [0]
    const bits: number[] = []
    for (let start = 0, end; start < lanes.length; start = end) {
      end = Math.min(start + 3, lanes.length)
      const nextField = lanes[end]?.field
      if (lanes[start]!.field !== nextField) while (lanes[end - 1]!.field === nextField) end--
      starts.push(2 * end)
      bits.push(lanes.slice(start, end).reduce((sum, lane) => sum + lane.bits, 0))
    }
    this.layout = Int32Array.from(lanes.flatMap((lane) => [lane.index, 32 - lane.bits]))
    this.starts = Int32Array.from(starts)
    this.bits = Int32Array.from(bits)
    this.resting = new Int32Array(bits.length)
  }
}
