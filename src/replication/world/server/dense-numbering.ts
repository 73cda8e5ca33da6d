import {
  CHUNK_SHIFT,
  CHUNK_SIZE,
  forEachSlot,
  hasSlot,
  grown,
  lowestBit,
  capacityFor,
  setSlot,
} from '../masks.js'
import { FLAGS_SEEN } from './change-flags.js'
import type { Entity } from './entity.js'
import type { Numbering } from './numbering.js'
import { SlotIndex } from './slot-index.js'
import type { Table } from './table.js'
import type { World } from './world.js'

/**
 * The numbering for a client that sees a part of the world. Its entities get consecutive numbers, so the link's time
 * and memory depend only on how many it sees.
 */
export class DenseNumbering implements Numbering {
  readonly isBySlot = false
  readonly tables: Table[] = []
  /** By number. */
  private slots = new Int32Array(0)
  /** Masks by chunk: the numbers that are given out, those that are to be seen, and those that cannot be hidden. */
  private taken = new Int32Array(0)
  private shown = new Int32Array(0)
  private pinned = new Int32Array(0)
  private readonly index: SlotIndex = new SlotIndex(this)
  /** By table: its chunks that have a free number. */
  private readonly openChunks = new Map<Table, number[]>()

  constructor(private readonly world: World) {
    world.alwaysVisible.forEach((mask, chunk) =>
      forEachSlot(chunk, mask & world.alive[chunk]!, (slot) => this.set(world.bySlot[slot]!, true)),
    )
  }

  slotOf(number: number): number {
    return this.slots[number]!
  }

  numberOf({ slot }: Entity): number {
    return this.index.get(slot)
  }

  sees(entity: Entity): boolean {
    const number = this.numberOf(entity)
    return entity.isAlwaysVisible || (number >= 0 && hasSlot(this.shown, number))
  }

  set(entity: Entity, isVisible: boolean): void {
    let number = this.numberOf(entity)
    if (number < 0 && !isVisible) return
    if (number < 0) number = this.take(entity)
    setSlot(this.shown, number, isVisible || entity.isAlwaysVisible)
  }

  setExactly(entities: readonly Entity[]): void {
    this.shown.set(this.pinned)
    for (const entity of entities) this.set(entity, true)
  }

  beginTick(): void {
    for (const entity of this.world.spawned) if (entity.isAlwaysVisible) this.set(entity, true)
  }

  forget(entity: Entity): void {
    const number = this.numberOf(entity)
    if (number < 0) return
    this.index.delete(entity.slot)
    setSlot(this.shown, number, false)
    setSlot(this.pinned, number, false)
  }

  wanted(chunk: number, inUse: number): number {
    const shown = this.shown[chunk]!
    const idle = this.taken[chunk]! & ~(shown | inUse)
    if (idle !== 0) this.free(chunk, idle)
    return shown
  }

  changes(chunk: number, visible: number, owned: number, allied: number): number {
    const { flags, changedCount } = this.world
    if (changedCount === 0 || visible === 0) return 0
    const { slots } = this
    const first = chunk << CHUNK_SHIFT
    let candidates = 0
    // Without branches, which could not be predicted. Flags are never negative.
    for (let bit = 0; bit < CHUNK_SIZE; bit++) candidates |= (-flags[slots[first + bit]!]! >>> 31) << bit
    let changes = candidates & visible
    for (let rest = changes; rest !== 0; rest &= rest - 1) {
      const bit = lowestBit(rest)
      const audience = ((owned >>> bit) & 1) | (((allied >>> bit) & 1) << 1)
      if ((flags[slots[first + bit]!]! & FLAGS_SEEN[audience]!) === 0) changes ^= 1 << bit
    }
    return changes
  }

  private take({ slot, table, isAlwaysVisible }: Entity): number {
    const openChunks = this.openChunksOf(table)
    if (openChunks.length === 0) openChunks.push(this.addChunk(table))
    const chunk = openChunks.at(-1)!
    const number = (chunk << CHUNK_SHIFT) | lowestBit(~this.taken[chunk]!)
    setSlot(this.taken, number, true)
    setSlot(this.pinned, number, isAlwaysVisible)
    if (this.taken[chunk] === -1) openChunks.pop()
    this.slots[number] = slot
    this.index.add(number)
    return number
  }

  private free(chunk: number, mask: number): void {
    if (this.taken[chunk] === -1) this.openChunksOf(this.tables[chunk]!).push(chunk)
    this.taken[chunk]! &= ~mask
    forEachSlot(chunk, mask, (number) => {
      const slot = this.slots[number]!
      if (this.index.get(slot) === number) this.index.delete(slot)
    })
  }

  private openChunksOf(table: Table): number[] {
    if (!this.openChunks.has(table)) this.openChunks.set(table, [])
    return this.openChunks.get(table)!
  }

  private addChunk(table: Table): number {
    const count = this.tables.push(table)
    if (count > this.taken.length) {
      const chunks = capacityFor(count)
      this.slots = grown(this.slots, chunks * CHUNK_SIZE)
      this.taken = grown(this.taken, chunks)
      this.shown = grown(this.shown, chunks)
      this.pinned = grown(this.pinned, chunks)
    }
    return count - 1
  }
}
