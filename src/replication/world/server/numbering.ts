import { AUDIENCES, OWNER, STRANGER, TEAMMATE } from '../../components/audience.js'
import { hasSlot, grown, setSlot } from '../masks.js'
import type { Entity } from './entity.js'
import type { Table } from './table.js'
import type { World } from './world.js'

/** Which entities the game lets one client see, and the numbers that they have in its packets. */
export interface Numbering {
  /** Each number is the entity's slot in the world, so links can share whole chunks. */
  readonly isBySlot: boolean
  /** By chunk of numbers. */
  readonly tables: readonly Table[]
  slotOf(number: number): number
  /** −1 if the entity has no number. */
  numberOf(entity: Entity): number
  sees(entity: Entity): boolean
  set(entity: Entity, isVisible: boolean): void
  setExactly(entities: readonly Entity[]): void
  /** Applies the world's latest tick. */
  beginTick(): void
  /** An entity is gone. Its number may still be in use, until the client has acknowledged that. */
  forget(entity: Entity): void
  /** The numbers of a chunk that the client is to see. Those that are neither that nor `inUse` are freed. */
  wanted(chunk: number, inUse: number): number
  /** Those among `visible` in which something that the client sees changed in this tick. */
  changes(chunk: number, visible: number, owned: number, allied: number): number
}

/** The numbering for a client that sees nearly everything: an entity's number is its slot in the world. */
export class SlotNumbering implements Numbering {
  readonly isBySlot = true
  readonly tables: readonly Table[]
  private isOpen = true
  /** The hidden entities if `isOpen`, and otherwise the shown ones. */
  private exceptions = new Int32Array(0)

  constructor(private readonly world: World) {
    this.tables = world.tables
  }

  slotOf(number: number): number {
    return number
  }

  numberOf({ slot }: Entity): number {
    return slot
  }

  sees({ slot, isAlwaysVisible }: Entity): boolean {
    this.ensureCapacity()
    return isAlwaysVisible || this.isOpen !== hasSlot(this.exceptions, slot)
  }

  set({ slot }: Entity, isVisible: boolean): void {
    this.ensureCapacity()
    setSlot(this.exceptions, slot, isVisible !== this.isOpen)
  }

  setExactly(entities: readonly Entity[]): void {
    this.isOpen = false
    this.exceptions.fill(0)
    for (const entity of entities) this.set(entity, true)
  }

  beginTick(): void {
    this.ensureCapacity()
  }

  forget({ slot }: Entity): void {
    setSlot(this.exceptions, slot, false)
  }

  wanted(chunk: number): number {
    const { alive, alwaysVisible } = this.world
    const exceptions = this.exceptions[chunk]!
    return alive[chunk]! & ((this.isOpen ? ~exceptions : exceptions) | alwaysVisible[chunk]!)
  }

  changes(chunk: number, visible: number, owned: number, allied: number): number {
    const { changed } = this.world
    const at = chunk * AUDIENCES.length
    if ((owned | allied) === 0) return changed[at + STRANGER]! & visible
    const asEnemy = (changed[at + STRANGER]! & ~owned) | (changed[at + OWNER]! & owned)
    const asAlly = (changed[at + TEAMMATE]! & ~owned) | (changed[at + TEAMMATE + OWNER]! & owned)
    return ((asEnemy & ~allied) | (asAlly & allied)) & visible
  }

  private ensureCapacity(): void {
    const { length } = this.world.alive
    if (this.exceptions.length < length) this.exceptions = grown(this.exceptions, length)
  }
}
