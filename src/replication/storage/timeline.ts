import { fail } from '../../bits/fault.js'
import { BitReader } from '../../runtime/bit-reader.js'
import type { Catalog } from './catalog.js'
import type { StoredEntity } from './entities.js'
import {
  applyChanges,
  NO_CHANGES,
  readChanges,
  readHead,
  readMessages,
  type Changes,
  type FrameHead,
  type StoredMessage,
} from './frames.js'

interface Frame extends FrameHead {
  readonly body: Uint8Array
  /** The index of the latest keyframe, this one included. */
  readonly keyframe: number
}

/** A replay's frames, and the stored entities as of one of them. Its methods throw for a frame that makes no sense. */
export class Timeline {
  readonly frames: Frame[] = []
  readonly entities = new Map<number, StoredEntity>()
  /** The ids whose entries have changed, for the caller to clear. */
  readonly touched = new Set<number>()
  /** The index of the frame that `entities` is at. */
  private at = -1
  /** The latest frame that was read. Blending reads one ahead, many times over. */
  private read: { readonly index: number; readonly changes: Changes } | undefined

  constructor(
    bodies: readonly Uint8Array[],
    private readonly catalog: Catalog,
  ) {
    for (const body of bodies) {
      const { kind, tick } = readHead(new BitReader(body))
      const last = this.frames.at(-1)
      if (last?.kind === 'end') fail('trailing_data', 'there are bytes after the end of the replay')
      const isInOrder = last
        ? tick > last.tick || (tick === last.tick && kind === 'end')
        : kind === 'keyframe'
      if (!isInOrder) fail('invalid_value', `the frame of tick ${tick} is out of order`)
      this.frames.push({
        kind,
        tick,
        body,
        keyframe: kind === 'keyframe' ? this.frames.length : last!.keyframe,
      })
    }
  }

  /** Goes on from where it is, unless the tick is earlier, or has a keyframe that is nearer. */
  moveTo(tick: number): void {
    const target = this.countThrough(tick) - 1
    const { keyframe } = this.frames[target]!
    if (target < this.at || keyframe > this.at) this.apply(keyframe)
    while (this.at < target) this.apply(this.at + 1)
  }

  /** The entities that may be different at `tick`, which is the one after that of the last `moveTo`. */
  changingAt(tick: number): readonly StoredEntity[] {
    const next = this.frames[this.at + 1]
    const { spawned, updated } = next?.tick === tick ? this.changesOf(this.at + 1) : NO_CHANGES
    return next?.kind === 'keyframe' ? spawned : updated
  }

  messagesBetween(after: number, through: number): (StoredMessage & { readonly tick: number })[] {
    return this.frames
      .slice(this.countThrough(after), this.countThrough(through))
      .flatMap(({ body, tick }) => {
        const reader = new BitReader(body)
        readHead(reader)
        return readMessages(reader, this.catalog).map((message) => ({ ...message, tick }))
      })
  }

  private apply(index: number): void {
    const { entities, touched } = this
    const changes = this.changesOf(index)
    if (this.frames[index]!.kind === 'keyframe') {
      for (const id of entities.keys()) touched.add(id)
      entities.clear()
    }
    applyChanges(entities, changes)
    for (const id of changes.removed) touched.add(id)
    for (const { id } of [...changes.spawned, ...changes.updated]) touched.add(id)
    this.at = index
  }

  private changesOf(index: number): Changes {
    const { kind, body } = this.frames[index]!
    if (this.read?.index !== index)
      this.read = {
        index,
        changes: readChanges(body, this.catalog, kind === 'keyframe' ? new Map() : this.entities),
      }
    return this.read.changes
  }

  /** How many frames are at or before a tick. */
  private countThrough(tick: number): number {
    let low = 0
    for (let high = this.frames.length; low < high;) {
      const middle = (low + high) >>> 1
      if (this.frames[middle]!.tick <= tick) low = middle + 1
      else high = middle
    }
    return low
  }
}
