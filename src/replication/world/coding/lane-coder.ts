import type { WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { PlacedLane } from '../rows/lane.js'
import type { Baselines } from './baselines.js'
import { Group, putSymbol, takeSymbol } from './group.js'
import { CHANGES, UNCHANGED } from './symbols.js'
import { readLane, writeLane } from './whole.js'

export { Baselines } from './baselines.js'

/** A quantity this narrow has too few values to be worth predicting. */
const MAX_TAG_BITS = 2

/**
 * Writes and reads the lanes of one record, whole or as a delta from up to three earlier rows. It keeps nothing
 * between records, so links can share the bits.
 *
 * A delta has a symbol for each group that is moving, which means that its baselines differ. Resting groups and tags
 * (lanes that are not predicted) cost nothing unless they change, and are then named in a list.
 */
export class LaneCoder {
  private readonly groups: readonly Group[]
  private readonly tags: readonly PlacedLane[]
  private readonly tagIndexes: Int32Array
  /** The numbers of the current record's moving groups, and of its resting ones. */
  private readonly moving: Int32Array
  private readonly resting: Int32Array

  /** Takes the lanes that one audience sees. No other cell of a row is read or written. */
  constructor(private readonly lanes: readonly PlacedLane[]) {
    const isTag = (lane: PlacedLane): boolean => !lane.isQuantity || lane.bits <= MAX_TAG_BITS
    this.groups = groupsOf(lanes.filter((lane) => !isTag(lane)))
    this.tags = lanes.filter(isTag)
    this.tagIndexes = Int32Array.from(this.tags, (lane) => lane.index)
    this.moving = new Int32Array(this.groups.length)
    this.resting = new Int32Array(this.groups.length)
  }

  /** `fieldBits` gains the bits spent on each field. */
  writeWhole(out: WordWriter, cells: Int32Array, row: number, fieldBits?: number[]): void {
    for (const lane of this.lanes) {
      const start = out.position
      writeLane(out, lane, cells[row + lane.index]!)
      if (fieldBits) fieldBits[lane.field]! += out.position - start
    }
  }

  readWhole(input: WordReader, cells: Int32Array, row: number): void {
    for (const lane of this.lanes) cells[row + lane.index] = readLane(input, lane)
  }

  /** `fieldBits` gains the bits spent on each field, without those of the list that names them. */
  writeDelta(out: WordWriter, cells: Int32Array, row: number, from: Baselines, fieldBits?: number[]): void {
    const { groups, moving, resting, tagIndexes } = this
    const { base } = from
    const movingCount = this.sortGroups(cells, from)
    const restingCount = groups.length - movingCount
    let hasChanges = false
    for (let at = 0; at < restingCount; at++) hasChanges ||= groups[resting[at]!]!.differs(cells, row, base)
    for (let at = 0; at < tagIndexes.length; at++) {
      hasChanges ||= cells[row + tagIndexes[at]!] !== cells[base + tagIndexes[at]!]
    }
    if (movingCount === 0) out.putFlag(hasChanges)
    else if (hasChanges) putSymbol(out, groups[moving[0]!]!.predict(cells, from), CHANGES)
    else {
      let same = 0
      while (same < movingCount && !groups[moving[same]!]!.differs(cells, row, base)) same++
      if (same === movingCount) return putSymbol(out, groups[moving[0]!]!.predict(cells, from), UNCHANGED)
    }
    if (hasChanges) this.writeChanges(out, cells, row, from, restingCount, fieldBits)
    for (let at = 0; at < movingCount; at++) groups[moving[at]!]!.write(out, cells, row, from, fieldBits)
  }

  readDelta(input: WordReader, cells: Int32Array, row: number, from: Baselines): void {
    const { groups, moving, resting, tagIndexes } = this
    const { base } = from
    const movingCount = this.sortGroups(cells, from)
    const restingCount = groups.length - movingCount
    for (let at = 0; at < restingCount; at++) groups[resting[at]!]!.copy(cells, row, base)
    for (let at = 0; at < tagIndexes.length; at++)
      cells[row + tagIndexes[at]!] = cells[base + tagIndexes[at]!]!
    if (movingCount === 0 && input.takeFlag()) this.readChanges(input, cells, row, from, restingCount)
    let isStart = true
    for (let at = 0; at < movingCount; isStart = false) {
      const group = groups[moving[at]!]!
      const symbol = takeSymbol(input, group.predict(cells, from))
      if (isStart && symbol === CHANGES) this.readChanges(input, cells, row, from, restingCount)
      else if (isStart && symbol === UNCHANGED) {
        for (; at < movingCount; at++) groups[moving[at]!]!.copy(cells, row, base)
      } else {
        group.read(input, cells, row, symbol)
        at++
      }
    }
  }

  /** Fills `moving` and `resting`, and gives the number of moving groups. */
  private sortGroups(cells: Int32Array, { base, prior, earlier }: Baselines): number {
    const { groups, moving, resting } = this
    let count = 0
    for (let at = 0; at < groups.length; at++) {
      const group = groups[at]!
      if (group.differs(cells, base, prior) || group.differs(cells, prior, earlier)) moving[count++] = at
      else resting[at - count] = at
    }
    return count
  }

  private writeChanges(
    out: WordWriter,
    cells: Int32Array,
    row: number,
    from: Baselines,
    restingCount: number,
    fieldBits: number[] | undefined,
  ): void {
    let last = -1
    for (let at = 0; at < restingCount + this.tags.length; at++) {
      const group = at < restingCount ? this.groups[this.resting[at]!] : undefined
      const tag = group ? undefined : this.tags[at - restingCount]
      if (
        tag ? cells[row + tag.index] === cells[from.base + tag.index] : !group!.differs(cells, row, from.base)
      )
        continue
      if (last >= 0) out.putFlag(true)
      out.putGolomb(at - last - 1, 0)
      last = at
      if (tag) {
        const start = out.position
        writeLane(out, tag, cells[row + tag.index]!)
        if (fieldBits) fieldBits[tag.field]! += out.position - start
      } else group!.write(out, cells, row, from, fieldBits)
    }
    if (last < restingCount + this.tags.length - 1) out.putFlag(false)
  }

  private readChanges(
    input: WordReader,
    cells: Int32Array,
    row: number,
    from: Baselines,
    restingCount: number,
  ): void {
    const count = restingCount + this.tags.length
    let at = -1
    do {
      at += input.takeGolomb(0) + 1
      if (at >= count) input.refuse('a change names a lane that does not exist')
      if (at < restingCount) {
        const group = this.groups[this.resting[at]!]!
        group.read(input, cells, row, takeSymbol(input, group.predict(cells, from)))
      } else {
        const tag = this.tags[at - restingCount]!
        cells[row + tag.index] = readLane(input, tag)
      }
    } while (at < count - 1 && input.takeFlag())
  }
}

/** Takes lanes three at a time. A field starts a new group unless all its lanes fit in the last one. */
function groupsOf(lanes: readonly PlacedLane[]): Group[] {
  const groups: Group[] = []
  for (let start = 0, end; start < lanes.length; start = end) {
    end = Math.min(start + 3, lanes.length)
    const nextField = lanes[end]?.field
    if (lanes[start]!.field !== nextField) while (lanes[end - 1]!.field === nextField) end--
    groups.push(new Group(lanes.slice(start, end)))
  }
  return groups
}
