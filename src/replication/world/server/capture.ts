import { VIEW_THRESHOLD } from '../../../bits/cursor.js'
import { toIssue, within } from '../../../bits/fault.js'
import { BitWriter } from '../../../bits/writer.js'
import { Job } from '../../../core/job.js'
import type { CaptureIssue } from '../api/server.js'
import type { Block } from '../wire/blocks.js'
import { lanesDiffer, splitLanes } from '../wire/lanes.js'
import type { Audience, ComponentLayout, FieldLayout } from '../wire/layout.js'
import { Snapshot, type Blocks, type Entity } from './entity.js'

/** Turns the game's objects of one type into codes. A value that does not fit keeps its last good one. */
export class Capture {
  readonly wordCount: number
  private readonly words: Int32Array
  private readonly writer: BitWriter
  private readonly job: Job<BitWriter, unknown, unknown>
  private readonly blockFields: readonly FieldLayout[]
  private readonly initialFields: readonly FieldLayout[]

  constructor(private readonly layout: ComponentLayout) {
    const { fields, lanesNode } = layout
    this.wordCount = Math.ceil(fields.reduce((sum, { bits }) => sum + bits, 0) / 32)
    this.words = new Int32Array(Math.max(this.wordCount + 1, VIEW_THRESHOLD / 4))
    this.writer = new BitWriter({ target: new Uint8Array(this.words.buffer) })
    this.job = new Job((backend) => backend.writerOf(lanesNode))
    this.blockFields = fields.filter(({ isLaned, isInitial }) => !isLaned && !isInitial)
    this.initialFields = fields.filter(({ isInitial }) => isInitial)
  }

  /** Reads the tracked fields, and gives whether any code changed. */
  read(entity: Entity, issues: CaptureIssue[]): boolean {
    const { words, writer, wordCount } = this
    const held = entity.words
    writer.position = 0
    try {
      this.job.run(writer, entity.state)
    } catch {
      this.salvage(entity, issues)
    }
    let difference = 0
    for (let index = 0; index < wordCount; index++) {
      difference |= held[index]! ^ words[index]!
      held[index] = words[index]!
    }
    const { widths } = this.layout
    if (difference !== 0 || entity.lanes.length !== widths.length) entity.lanes = splitLanes(words, widths)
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
    this.words.set(entity.words)
    let position = 0
    for (const field of this.layout.fields) {
      const block = field.isLaned ? readField(entity, field, undefined, issues) : undefined
      if (block) this.writer.overwrite(position, block.bytes, field.bits)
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
