import type { WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Routine } from '../../../compiler/form.js'
import { isCompiling, link } from '../../../runtime/choice.js'
import { unlessRefused } from '../../../runtime/fallback.js'
import type { PlacedLane } from '../rows/lane.js'
import type { Baselines } from './baselines.js'
import { Groups } from './groups.js'
import { ALL_MOVING, readGroups, writeGroups } from './residuals.js'
import { CHANGES, UNCHANGED } from './symbols.js'
import { DONE, GAVE_UP, readRoutine, writeRoutine } from './unrolled.js'
import { readLane, writeLane } from './whole.js'

export { Baselines } from './baselines.js'

/** A quantity this narrow has too few values to be worth predicting. */
const MAX_TAG_BITS = 2
/** A function for more lanes than this would be too long for a JIT compiler to optimize. */
const MAX_UNROLLED_LANES = 32

type Unrolled<Cursor> = (cursor: Cursor, cells: Int32Array, row: number, from: Baselines) => number

/** How many deltas generated code has coded. The bits are the same either way, so only this shows that it runs. */
export const unrolledDeltas = { count: 0 }

/**
 * Writes and reads the lanes of one record, whole or as a delta from up to three earlier rows. It keeps nothing
 * between records, so links can share the bits.
 *
 * A delta has a symbol for each group that is moving, which means that its baselines differ. Resting groups and tags
 * (lanes that are not predicted) cost nothing unless they change, and are then named in a list.
 */
export class LaneCoder {
  readonly groups: Groups
  readonly tags: readonly PlacedLane[]
  readonly unrolls: boolean
  private readonly tagIndexes: Int32Array
  /** Both are generated on first use. */
  private writeUsual: Unrolled<WordWriter> | false | undefined = undefined
  private readUsual: Unrolled<WordReader> | false | undefined = undefined

  /** Takes the lanes that one audience sees. No other cell of a row is read or written. */
  constructor(private readonly lanes: readonly PlacedLane[]) {
    const isTag = (lane: PlacedLane): boolean => !lane.isQuantity || lane.bits <= MAX_TAG_BITS
    this.groups = new Groups(lanes.filter((lane) => !isTag(lane)))
    this.tags = lanes.filter(isTag)
    this.tagIndexes = Int32Array.from(this.tags, (lane) => lane.index)
    this.unrolls =
      this.groups.lanes.length > 0 &&
      this.groups.lanes.length <= MAX_UNROLLED_LANES &&
      this.tags.length <= MAX_UNROLLED_LANES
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

  /** `fieldBits` gains the bits spent on each field, but not those that the whole record shares. */
  writeDelta(out: WordWriter, cells: Int32Array, row: number, from: Baselines, fieldBits?: number[]): void {
    const { position } = out
    const writeUsual =
      fieldBits === undefined &&
      this.unrolls &&
      isCompiling() &&
      (this.writeUsual ??= this.generate(writeRoutine))
    const result = writeUsual ? writeUsual(out, cells, row, from) : GAVE_UP
    if (result === GAVE_UP) {
      out.position = position
      return this.writeAny(out, cells, row, from, fieldBits)
    }
    unrolledDeltas.count++
    if (result !== DONE) this.writeTagChanges(out, cells, row, from.base, result, 0, undefined)
  }

  /** `row` must not be `from.base`. After a fault it may be partly written. */
  readDelta(input: WordReader, cells: Int32Array, row: number, from: Baselines): void {
    const readUsual = this.unrolls && isCompiling() && (this.readUsual ??= this.generate(readRoutine))
    if (readUsual && readUsual(input, cells, row, from) === DONE) unrolledDeltas.count++
    else this.readAny(input, cells, row, from)
  }

  private generate<Cursor>(routineOf: typeof readRoutine): Unrolled<Cursor> | false | undefined {
    return unlessRefused(() => link<Unrolled<Cursor>>(routineOf(this.groups, this.tags)))
  }

  private writeAny(
    out: WordWriter,
    cells: Int32Array,
    row: number,
    from: Baselines,
    fieldBits?: number[],
  ): void {
    const { groups, tagIndexes } = this
    const { base } = from
    const start = out.position
    let tagChanges = 0
    for (let at = 0; at < tagIndexes.length; at++) {
      const index = tagIndexes[at]!
      tagChanges |= cells[row + index]! ^ cells[base + index]!
    }
    const hasWoken = writeGroups(out, groups, ALL_MOVING, tagChanges !== 0, cells, row, from, undefined)
    const hasChanges = hasWoken || tagChanges !== 0
    if (out.position === start) out.putFlag(hasChanges)
    else if (
      fieldBits ? hasChanges || groups.differ(0, groups.lanes.length - 1, cells, row, base) : hasWoken
    ) {
      // A resting group seldom starts to move, so rewriting the record then is cheaper than checking first.
      out.position = start
      writeGroups(out, groups, ALL_MOVING, hasChanges, cells, row, from, fieldBits)
    }
    if (hasChanges) this.writeChanges(out, cells, row, from, fieldBits)
  }

  private readAny(input: WordReader, cells: Int32Array, row: number, from: Baselines): void {
    const { tagIndexes } = this
    const { base } = from
    const start = input.position
    for (let at = 0; at < tagIndexes.length; at++) {
      const index = tagIndexes[at]!
      cells[row + index] = cells[base + index]!
    }
    const opening = readGroups(input, this.groups, ALL_MOVING, cells, row, from)
    if (opening === UNCHANGED)
      for (const { index } of this.groups.lanes) cells[row + index] = cells[base + index]!
    else if (input.position === start ? input.takeFlag() : opening === CHANGES)
      this.readChanges(input, cells, row, from)
  }

  private writeChanges(
    out: WordWriter,
    cells: Int32Array,
    row: number,
    from: Baselines,
    fieldBits: number[] | undefined,
  ): void {
    const { groups } = this
    const { resting, restingCount } = groups
    const { base } = from
    let next = 0
    for (let at = 0; at < restingCount; at++) {
      const last = resting[at]!
      if (!groups.differ(groups.firstOf(last), last, cells, row, base)) continue
      next = putPlace(out, at, next)
      writeGroups(out, groups, last, false, cells, row, from, fieldBits)
    }
    this.writeTagChanges(out, cells, row, base, restingCount, next, fieldBits)
  }

  /** Ends the list of changes, in which tags follow the resting groups. `first` is the index after its last entry. */
  private writeTagChanges(
    out: WordWriter,
    cells: Int32Array,
    row: number,
    base: number,
    restingCount: number,
    first: number,
    fieldBits: number[] | undefined,
  ): void {
    const { tags } = this
    let next = first
    for (let at = 0; at < tags.length; at++) {
      const tag = tags[at]!
      const code = cells[row + tag.index]!
      if (code === cells[base + tag.index]) continue
      next = putPlace(out, restingCount + at, next)
      const start = out.position
      // A flag that has changed has only one value left.
      if (tag.bits > 1) writeLane(out, tag, code)
      if (fieldBits) fieldBits[tag.field]! += Math.max(out.position - start, 1)
    }
    if (next < restingCount + tags.length) out.putFlag(false)
  }

  private readChanges(input: WordReader, cells: Int32Array, row: number, from: Baselines): void {
    const { groups, tags } = this
    const { resting, restingCount } = groups
    const count = restingCount + tags.length
    let at = -1
    do {
      at += input.takeGolomb(0) + 1
      if (at >= count) input.refuse('a change names a lane that does not exist')
      if (at < restingCount) readGroups(input, groups, resting[at]!, cells, row, from)
      else {
        const tag = tags[at - restingCount]!
        cells[row + tag.index] = tag.bits > 1 ? readLane(input, tag) : cells[row + tag.index]! ^ 1
      }
    } while (at < count - 1 && input.takeFlag())
  }
}

/** The routines that a coder links, for compiling ahead of time. */
export function deltaRoutines({ unrolls, groups, tags }: LaneCoder): Routine[] {
  return unrolls ? [writeRoutine(groups, tags), readRoutine(groups, tags)] : []
}

/** Writes an index into the list of changes as its distance from `next`. Gives the index after it. */
function putPlace(out: WordWriter, place: number, next: number): number {
  if (next > 0) out.putFlag(true)
  out.putGolomb(place - next, 0)
  return place + 1
}
