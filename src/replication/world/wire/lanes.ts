import { laneWidths } from '../../../schema/lanes.js'
import { fixedBitsOf } from '../../../schema/measure.js'
import type { Node } from '../../../schema/node.js'

// A value of fixed size is cut into integers of at most 32 bits, its lanes, where its own numbers begin and
// end. Close values then have close lanes.

export type Lanes = readonly number[]

/** Beyond this, a bit for each lane that did not change costs more than a delta of the value does. */
const MAX_LANED_BITS = 2048

/** The widths of a field's lanes, or `undefined` if its bits must travel as a block. */
export function lanesOfField(node: Node): number[] | undefined {
  return (fixedBitsOf(node) ?? Infinity) > MAX_LANED_BITS ? undefined : laneWidths(node, Infinity)
}

/** Cuts bits into lanes. A lane of 32 bits is signed. `words` must have one to spare. */
export function splitLanes(words: Int32Array, widths: Uint8Array): Lanes {
  const lanes = new Array<number>(widths.length)
  for (let lane = 0, position = 0; lane < widths.length; lane++) {
    const index = position >>> 5
    const shift = position & 31
    const width = widths[lane]!
    const window = (words[index]! >>> shift) | ((words[index + 1]! << 1) << (31 - shift))
    lanes[lane] = window & (-1 >>> (32 - width))
    position += width
  }
  return lanes
}

export function lanesDiffer(a: Lanes, b: Lanes, first: number, end: number): boolean {
  for (let lane = first; lane < end; lane++) if (a[lane] !== b[lane]) return true
  return false
}

/** Puts the lanes from `first` to `end` in a row again. */
export function joinLanes(
  lanes: Lanes,
  widths: Uint8Array,
  first: number,
  end: number,
  words: Int32Array,
): void {
  let word = 0
  let filled = 0
  let index = 0
  for (let lane = first; lane < end; lane++) {
    const code = lanes[lane]!
    const shift = filled
    word |= code << shift
    filled += widths[lane]!
    if (filled < 32) continue
    words[index++] = word
    word = (code >>> 1) >>> (31 - shift)
    filled -= 32
  }
  words[index] = word
}
