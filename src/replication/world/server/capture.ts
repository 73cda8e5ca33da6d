import { WRITING } from '../../../bits/ambient.js'
import { VIEW_THRESHOLD } from '../../../bits/cursor.js'
import { toIssue, within } from '../../../bits/fault.js'
import { overwrite } from '../../../bits/writer.js'
import type { WriteStep } from '../../../runtime/backend.js'
import { BitWriter } from '../../../runtime/bit-writer.js'
import { isCompiling } from '../../../runtime/choice.js'
import { compiler } from '../../../runtime/compiled.js'
import { countFallback } from '../../../runtime/fallback.js'
import { interpreter } from '../../../runtime/interpreter/index.js'
import type { CaptureIssue } from '../api/server.js'
import type { Block } from '../wire/blocks.js'
import { lanesDiffer, splitLanes } from '../wire/lanes.js'
import type { Audience, ComponentLayout, FieldLayout } from '../wire/layout.js'
import { Snapshot, type Blocks, type Entity } from './entity.js'

/** Turns the game's objects of one type into codes. A value that does not fit keeps its last good one. */
export class Capture {
  private readonly wordCount: number
  /** The last good bits of every entity's laned fields, side by side, so that comparing stays in the cache. */
  private rows = new Int32Array(0)
  private rowsEnd = 0
  private readonly freeRows: number[] = []
  private readonly words: Int32Array
  private readonly writer: BitWriter
  private write!: WriteStep
  private readonly blockFields: readonly FieldLayout[]
  private readonly initialFields: readonly FieldLayout[]

  constructor(private readonly layout: ComponentLayout) {
    const { fields } = layout
    this.wordCount = Math.ceil(fields.reduce((sum, { bits }) => sum + bits, 0) / 32)
    this.words = new Int32Array(Math.max(this.wordCount + 1, VIEW_THRESHOLD / 4))
    this.writer = new BitWriter({ target: new Uint8Array(this.words.buffer) })

    this.blockFields = fields.filter(({ isLaned, isInitial }) => !isLaned && !isInitial)
    this.initialFields = fields.filter(({ isInitial }) => isInitial)
  }

  takeRow(): number {
    const row = this.freeRows.pop() ?? this.rowsEnd
    this.rowsEnd = Math.max(this.rowsEnd, row + this.wordCount)
    if (this.rowsEnd > this.rows.length) {
      const larger = new Int32Array(this.rowsEnd * 2)
      larger.set(this.rows)
      this.rows = larger
    }
    return row
  }

  release({ row }: Entity): void {
    this.freeRows.push(row)
  }

  /** Call before reading. It follows the back end in use, without the cost of a `Job` for each entity. */
  prepare(): void {
    this.write = (isCompiling() ? compiler : interpreter).writerOf(this.layout.lanesNode)
    this.writer.open(0, WRITING)
    this.writer.backend = isCompiling() ? compiler : interpreter
  }

  /** Reads the tracked fields, and gives whether any code changed. */
  read(entity: Entity, issues: CaptureIssue[]): boolean {
    const { words, writer, wordCount } = this

    writer.position = 0
    try {
      this.write(writer, entity.state)
    } catch {
      const known = issues.length
      this.salvage(entity, issues)
      if (issues.length === known) countFallback()
    }
    const { rows } = this
    const { row } = entity
    let difference = 0
    for (let index = 0; index < wordCount; index++) {
      difference |= rows[row + index]! ^ words[index]!
      rows[row + index] = words[index]!
    }
    const { widths } = this.layout
    if (difference !== 0 || entity.bornAt === 0) entity.lanes = splitLanes(words, widths)
    if (this.blockFields.length === 0) return difference !== 0
    const before = entity.blocks
    entity.blocks = readBlocks(entity, this.blockFields, before, issues)
    return difference !== 0 || entity.blocks !== before
  }

  /** `initialOnly` fields are read only in a tick in which some client gains them. */
  readInitial(entity: Entity, now: number, issues: CaptureIssue[]): Blocks {
    if (entity.initialAt !== now)
      entity.initial = readBlocks(entity, this.initialFields, entity.initial, issues)
    entity.initialAt = now
    return entity.initial
  }

  /** Reads the entity and renews its snapshots. Gives whether any is new. */
  update(entity: Entity, now: number, issues: CaptureIssue[]): boolean {
    const { others, owner } = this.layout
    const hasChanged = this.read(entity, issues)
    const { forOthers, forOwner } = entity
    if (hasChanged || others.hasAlways || !forOthers) {
      entity.forOthers = renewed(forOthers, entity, others, now)
      if (entity.forOthers !== forOthers) {
        entity.earlier = entity.previous
        entity.previous = forOthers
      }
    }
    if (entity.owner === undefined) entity.forOwner = undefined
    else if (hasChanged || owner.hasAlways || !forOwner)
      entity.forOwner = renewed(forOwner, entity, owner, now)
    return entity.forOthers !== forOthers || entity.forOwner !== forOwner
  }

  /** Writes the laned fields one by one over their last good bits. */
  private salvage(entity: Entity, issues: CaptureIssue[]): void {
    this.prepare()
    this.words.set(this.rows.subarray(entity.row, entity.row + this.wordCount))
    let position = 0
    for (const field of this.layout.fields) {
      const block = field.isLaned ? readField(entity, field, undefined, issues) : undefined
      if (block) overwrite(this.writer, position, block.bytes, field.bits)
      position += field.bits
    }
  }
}

/** Gives `last` itself if the audience has nothing to be sent. */
function renewed(
  last: Snapshot | undefined,
  { lanes, blocks }: Entity,
  audience: Audience,
  now: number,
): Snapshot {
  if (!last) return new Snapshot(now, lanes, blocks, audience.priority)
  let highest = -1
  for (let at = 0; at < audience.tracked.length && highest < audience.priority; at++) {
    const { source, index, isLaned, firstLane, endLane } = audience.tracked[at]!
    if (source.priority <= highest) continue
    const differs = isLaned
      ? lanesDiffer(lanes, last.lanes, firstLane, endLane)
      : blocks[index] !== last.blocks[index]
    if (differs || source.condition === 'always') highest = source.priority
  }
  return highest < 0 ? last : new Snapshot(now, lanes, blocks, highest)
}

/** Gives `last` itself if nothing changed. */
function readBlocks(
  entity: Entity,
  fields: readonly FieldLayout[],
  last: Blocks,
  issues: CaptureIssue[],
): Blocks {
  let next: (Block | undefined)[] | undefined
  for (const field of fields) {
    const block = readField(entity, field, last[field.index], issues)
    if (block !== last[field.index]) (next ??= [...last])[field.index] = block
  }
  return next ?? last
}

function readField(
  { id, type, state }: Entity,
  { codec, source }: FieldLayout,
  last: Block | undefined,
  issues: CaptureIssue[],
): Block | undefined {
  try {
    return codec.capture(state[source.key], last)
  } catch (thrown) {
    issues.push({ entity: id, type, ...toIssue(within(thrown, source.key)) })
    return last
  }
}
