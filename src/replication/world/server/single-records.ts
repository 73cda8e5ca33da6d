import { WordWriter } from '../../../bits/word-writer.js'
import type { Audience } from '../../components/audience.js'
import type { Blocks } from '../blocks/block.js'
import { writeBlockChanges, writeBlocks } from '../blocks/write.js'
import { Baselines } from '../coding/baselines.js'
import {
  ANCHORED,
  AUDIENCE_BITS,
  KIND_BITS,
  LAST_STATE_ORDER,
  REMOVAL,
  SPAWN,
  WHOLE,
} from '../wire/entries.js'
import type { Snapshot } from './entity.js'
import type { Table } from './table.js'
import type { Removal } from './view.js'

/** An entity's latest large record. It stays a baseline for as long as the client sees the entity. */
export interface Anchor {
  readonly tick: number
  readonly snapshot: Snapshot
  isDelivered: boolean
  /** A record of the entity is waiting in the ordered channel. Further changes wait, and are sent together. */
  isQueued: boolean
}

/** What the server needs to write a single record of one entity for one client. */
export interface RecordContext {
  readonly table: Table
  readonly audience: Audience
  /** Only while the client may lack the spawn. */
  readonly identity: { readonly id: number; readonly since: number; readonly initial: Blocks } | undefined
  readonly anchor: Anchor | undefined
}

const lastState = /* @__PURE__ */ new WordWriter()
const fromAnchor = /* @__PURE__ */ new Baselines()

/** Writes spawns, removals, whole states and deltas from an anchor. `fieldBits` gains each field's size. */
export class SingleRecords {
  constructor(private readonly typeBits: number) {}

  writeState(out: WordWriter, context: RecordContext, row: number, now: number, fieldBits?: number[]): void {
    const { table, audience, identity, anchor } = context
    const { rows, layout } = table
    const { lanes, blocks, initial } = layout.records[audience]!
    if (anchor) {
      out.put(ANCHORED, KIND_BITS)
      out.putCount(now - anchor.tick)
      fromAnchor.base = fromAnchor.prior = fromAnchor.earlier = table.load(anchor.snapshot, 0) * rows.stride
      fromAnchor.setAges(1, 0, 0)
      lanes.writeDelta(out, rows.cells, row * rows.stride, fromAnchor, fieldBits)
      if (blocks.length > 0)
        writeBlockChanges(out, blocks, anchor.snapshot.blocks, rows.blocksOf(row), fieldBits)
      return
    }
    out.put(identity ? SPAWN : WHOLE, KIND_BITS)
    if (identity) {
      out.putCount(identity.id)
      out.put(layout.index, this.typeBits)
      out.put(audience, AUDIENCE_BITS)
      out.putFlag(identity.since !== now)
      if (identity.since !== now) out.putCount(now - identity.since)
      writeBlocks(out, initial, identity.initial, fieldBits)
    }
    lanes.writeWhole(out, rows.cells, row * rows.stride, fieldBits)
    writeBlocks(out, blocks, rows.blocksOf(row), fieldBits)
  }

  writeRemoval(out: WordWriter, { isHidden, last }: Removal, now: number, fieldBits?: number[]): void {
    out.put(REMOVAL, KIND_BITS)
    out.putFlag(isHidden)
    if (isHidden) return
    out.putFlag(last !== undefined)
    if (!last) return
    // The size comes first, so that a client that never had the entity can skip the state.
    lastState.position = 0
    this.writeState(lastState, last, last.table.load(last.snapshot, 1), now, fieldBits)
    out.putGolomb(lastState.position, LAST_STATE_ORDER)
    out.copy(lastState, 0, lastState.position)
  }
}
