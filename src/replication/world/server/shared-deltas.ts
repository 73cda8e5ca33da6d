import { WordWriter } from '../../../bits/word-writer.js'
import { writeBlockChanges } from '../blocks/write.js'
import { Baselines } from '../coding/baselines.js'
import { CHUNK_SHIFT } from '../masks.js'
import { AGE_BITS, AGE_MASK, AUDIENCE_SHIFT } from './planes.js'
import type { World } from './world.js'

/**
 * Counts how often a link has reused another's work. The bytes are the same either way, so tests assert these counts.
 */
export const sharing = { deltas: 0, entries: 0, runs: 0 }

/** An entry of the table: the slot plus one, the key, and the delta's first bit and size. */
const ENTRY_SIZE = 4
const MIN_ENTRIES = 64
const MAX_ENTRIES = 1 << 15
/** Entries for each entity that changed. Links with other round trips need other deltas of it. */
const ENTRIES_PER_CHANGE = 8
/** A buffer that has grown past this many bits is dropped. */
const MAX_KEPT_BITS = 1 << 26

/** Encodes deltas, and keeps them for the rest of the tick. A delta depends only on its slot and its key. */
export class SharedDeltas {
  buffer = new WordWriter()
  /** Where in `buffer` the delta that was last asked for is. */
  start = 0
  bits = 0
  /** Direct-mapped: a collision only costs an encoding. */
  private table = new Int32Array(MIN_ENTRIES * ENTRY_SIZE)
  private shift = Math.clz32(MIN_ENTRIES - 1)
  private isUsed = false
  private readonly from = new Baselines()

  constructor(private readonly world: World) {}

  beginTick(linkCount: number): void {
    const wanted = this.world.changedCount * Math.min(linkCount, ENTRIES_PER_CHANGE)
    const entries = 2 ** (32 - Math.clz32(Math.min(Math.max(wanted, MIN_ENTRIES), MAX_ENTRIES) - 1))
    if (entries * ENTRY_SIZE > this.table.length) {
      this.table = new Int32Array(entries * ENTRY_SIZE)
      this.shift = Math.clz32(entries - 1)
    }
    this.clear()
  }

  /** Empties the cache if its buffer has grown too large. Positions returned earlier are then invalid. */
  makeRoom(): void {
    if (this.buffer.position > MAX_KEPT_BITS) this.clear()
  }

  /** Sets `start` and `bits`. */
  find(slot: number, key: number): void {
    const { table } = this
    // Neighbouring slots with one key stay neighbours, which keeps the table in the cache.
    const at = (((Math.imul(key, 0x9e3779b1) >>> this.shift) + slot) * ENTRY_SIZE) & (table.length - 1)
    if (table[at] === slot + 1 && table[at + 1] === key) {
      this.start = table[at + 2]!
      this.bits = table[at + 3]!
      sharing.deltas++
      return
    }
    this.encode(slot, key)
    table[at] = slot + 1
    table[at + 1] = key
    table[at + 2] = this.start
    table[at + 3] = this.bits
    this.isUsed = true
  }

  /** Like `find`, but always encodes. `fieldBits` gains each field's size. */
  encode(slot: number, key: number, fieldBits?: number[]): void {
    const { buffer, from } = this
    const { history, tables } = this.world
    const { rows, layout } = tables[slot >>> CHUNK_SHIFT]!
    const { lanes, blocks } = layout.records[key >>> AUDIENCE_SHIFT]!
    const { stride } = rows
    const priorAge = (key >>> AGE_BITS) & AGE_MASK
    const earlierAge = (key >>> (2 * AGE_BITS)) & AGE_MASK
    const row = history.current[slot]!
    const base = history.rowAt(slot, key & AGE_MASK)
    from.base = base * stride
    from.prior = priorAge === 0 ? from.base : history.rowAt(slot, priorAge) * stride
    from.earlier = earlierAge === 0 ? from.prior : history.rowAt(slot, earlierAge) * stride
    from.setAges(key & AGE_MASK, priorAge, earlierAge)
    this.start = buffer.position
    lanes.writeDelta(buffer, rows.cells, row * stride, from, fieldBits)
    if (blocks.length > 0) writeBlockChanges(buffer, blocks, rows.blocks[base]!, rows.blocks[row]!, fieldBits)
    this.bits = buffer.position - this.start
  }

  private clear(): void {
    if (this.buffer.position > MAX_KEPT_BITS) this.buffer = new WordWriter()
    this.buffer.position = 0
    if (this.isUsed) this.table.fill(0)
    this.isUsed = false
  }
}
