import { toIssue, within } from '../../../bits/fault.js'
import { asWorldFault, VALUE_WRITING } from '../../connection/values.js'
import type { CaptureIssue } from '../api/server.js'
import type { Block, Blocks } from '../blocks/block.js'
import type { ComponentLayout, WorldField } from '../layout.js'
import { NO_BLOCKS, RowPool } from '../row-pool.js'
import { RowCapture } from '../rows/capture.js'
import type { RowField } from '../rows/field-lanes.js'
import { PriorityLevels } from './change-flags.js'
import type { Entity, Snapshot } from './entity.js'

type FlaggedField = WorldField & { readonly flag: number }

/** A block that remembers the string that it was made of, which is then not encoded again. */
type TextBlock = Block & { text?: string }

const captures = /* @__PURE__ */ new WeakMap<ComponentLayout, RowCapture>()

/** The rows of one component, and how the game's objects become rows. A value that does not fit keeps its last good one. */
export class Table {
  readonly rows: RowPool
  readonly levels: PriorityLevels
  /** The flags of the fields that are sent on every tick. */
  readonly alwaysFlags: number
  readonly lanes: RowCapture
  readonly blockFields: readonly FlaggedField[]
  readonly initialFields: readonly WorldField[]
  /** The id of the entity being captured, for error reports. */
  reading = 0
  private readonly scratch: readonly [number, number]

  constructor(
    readonly layout: ComponentLayout,
    private readonly report: (issue: CaptureIssue) => void,
  ) {
    const { fields, laneCount } = layout
    const tracked = fields.filter(({ condition }) => condition !== 'initialOnly')
    this.levels = new PriorityLevels(fields)
    const flagged = tracked.map((field) => ({ ...field, flag: this.levels.flagOf(field) }))
    this.alwaysFlags = flagged.reduce(
      (all, { condition, flag }) => (condition === 'always' ? all | flag : all),
      0,
    )
    this.blockFields = flagged.filter(({ isLaned }) => !isLaned)
    this.initialFields = fields.filter(({ condition }) => condition === 'initialOnly')
    const laned = flagged.filter(({ isLaned }) => isLaned)
    this.lanes = captures.get(layout) ?? new RowCapture(laned, VALUE_WRITING)
    captures.set(layout, this.lanes)
    this.rows = new RowPool(laneCount, this.blockFields.length > 0)
    this.scratch = [this.rows.allocate(), this.rows.allocate()]
  }

  readonly onFault = ({ key }: Pick<RowField, 'key'>, thrown: unknown): void => {
    this.report({
      entity: this.reading,
      type: this.layout.name,
      ...toIssue(within(asWorldFault(thrown), key)),
    })
  }

  /** Reads a new entity into `row`. */
  captureFirst({ id, state }: Entity, row: number, raw: Float64Array, rawAt: number): void {
    const { rows } = this
    this.reading = id
    raw.fill(NaN, rawAt, rawAt + this.lanes.rawCount)
    this.lanes.captureFirst(state, rows.cells, row * rows.stride, raw, rawAt, this.onFault)
    rows.cells.fill(0, row * rows.stride + this.layout.firstInputLane, (row + 1) * rows.stride)
    if (rows.hasBlocks) rows.blocks[row] = this.readBlocks(state, this.blockFields, NO_BLOCKS)
  }

  /** Gives the flags of the fields that differ from the row `last`. If there are any, the new state is in `next`. */
  capture(entity: Entity, last: number, next: number, raw: Float64Array, rawAt: number): number {
    const { cells, stride, hasBlocks, blocks } = this.rows
    const { state } = entity
    this.reading = entity.id
    let flags = this.lanes.capture(state, cells, last * stride, next * stride, raw, rawAt, this.onFault)
    if (this.layout.firstInputLane < stride)
      flags = this.captureInputs(entity, last * stride, next * stride, flags)
    if (!hasBlocks) return flags
    const before = blocks[last]!
    const after = this.readBlocks(state, this.blockFields, before)
    if (after !== before) {
      if (flags === 0) cells.copyWithin(next * stride, last * stride, (last + 1) * stride)
      for (const { index, flag } of this.blockFields) if (after[index] !== before[index]) flags |= flag
    }
    if (flags !== 0) blocks[next] = after
    return flags
  }

  /** `initialOnly` fields are read only in a tick in which some client gains them. */
  readInitial(entity: Entity, now: number): Blocks {
    this.reading = entity.id
    if (entity.initialAt !== now)
      entity.initial = this.readBlocks(entity.state, this.initialFields, entity.initial)
    entity.initialAt = now
    return entity.initial
  }

  snapshotOf(row: number): Snapshot {
    const { cells, stride } = this.rows
    return { lanes: cells.slice(row * stride, (row + 1) * stride), blocks: this.rows.blocksOf(row) }
  }

  /** Puts a snapshot in one of two scratch rows, and gives that row. */
  load({ lanes, blocks }: Snapshot, which: 0 | 1): number {
    const { rows } = this
    const row = this.scratch[which]
    rows.cells.set(lanes, row * rows.stride)
    if (rows.hasBlocks) rows.blocks[row] = blocks
    return row
  }

  /** An acknowledgement alone makes a record, or the client would never learn that a move was blocked. */
  private captureInputs({ inputLanes }: Entity, last: number, next: number, fieldFlags: number): number {
    const { cells, stride } = this.rows
    const first = this.layout.firstInputLane
    let flags = fieldFlags
    for (let lane = first; lane < stride; lane++)
      if ((cells[next + lane] = inputLanes?.[lane - first] ?? 0) !== cells[last + lane])
        flags |= this.levels.inputFlag
    if (flags !== 0 && fieldFlags === 0) cells.copyWithin(next, last, last + first)
    return flags
  }

  /** Gives `last` itself if nothing changed. */
  private readBlocks(state: Entity['state'], fields: readonly WorldField[], last: Blocks): Blocks {
    let next: (Block | undefined)[] | undefined
    for (const field of fields) {
      const block = this.readBlock(state, field, last[field.index])
      if (block !== last[field.index]) (next ??= [...last])[field.index] = block
    }
    return next ?? last
  }

  private readBlock(
    state: Entity['state'],
    field: WorldField,
    last: TextBlock | undefined,
  ): Block | undefined {
    const { block: format, check } = field
    try {
      const value = state[field.key]
      if (typeof value === 'string' && value === last?.text) return last
      const block: TextBlock = format.encode(value, last)
      if (block !== last && check.isNeeded) check.run(() => format.decode(block))
      if (typeof value === 'string') block.text = value
      return block
    } catch (thrown) {
      this.onFault(field, thrown)
      return last
    }
  }
}
