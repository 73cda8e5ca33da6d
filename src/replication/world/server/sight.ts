import type { Entity } from './entity.js'

/** Which entities the game lets one client see, and which of those answers may have changed. */
export class Sight {
  /** The hidden entities if `isOpen`, and otherwise the shown ones. */
  private exceptions = new Set<Entity>()
  private readonly touched = new Set<Entity>()
  private isAllTouched: boolean

  constructor(public isOpen: boolean) {
    this.isAllTouched = isOpen
  }

  get seesAll(): boolean {
    return this.isOpen && this.exceptions.size === 0
  }

  sees(entity: Entity): boolean {
    return entity.isAlive && this.isOpen !== this.exceptions.has(entity)
  }

  set(entity: Entity, isVisible: boolean): void {
    if (this.sees(entity) === isVisible) return
    if (isVisible === this.isOpen) this.exceptions.delete(entity)
    else this.exceptions.add(entity)
    this.touched.add(entity)
  }

  setExactly(shown: Set<Entity>): void {
    if (this.isOpen) this.isAllTouched = true
    for (const entity of this.exceptions) if (!shown.has(entity)) this.touched.add(entity)
    for (const entity of shown) if (!this.exceptions.has(entity)) this.touched.add(entity)
    this.isOpen = false
    this.exceptions = shown
  }

  forget(entity: Entity): void {
    this.exceptions.delete(entity)
  }

  /** Visits the entities that were touched since the last call. */
  review(all: ReadonlyMap<number, Entity>, visit: (entity: Entity) => void): void {
    if (this.isAllTouched) all.forEach(visit)
    this.isAllTouched = false
    if (this.touched.size === 0) return
    this.touched.forEach(visit)
    this.touched.clear()
  }
}
