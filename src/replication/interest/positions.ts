import { show } from '../../bits/fault.js'
import { CHUNK_SIZE, grown } from '../world/masks.js'
import type { Entity } from '../world/server/entity.js'
import type { World } from '../world/server/world.js'

export type Locate = (state: object, id: number) => { readonly x: number; readonly y: number } | undefined

/** The entities that the grid governs, and where they were at the latest update. */
export class Positions {
  /** By slot. */
  readonly entities: (Entity | undefined)[] = []
  /** An x and a y for each slot. The x is NaN if it has no entity, or one that is nowhere. */
  points = new Float64Array(0)
  /** The slots that have gained or lost an entity. It is kept until an update has finished with every link. */
  readonly replaced = new Set<number>()

  constructor(
    private readonly world: World,
    /** By the index of the component. */
    private readonly locators: readonly (Locate | undefined)[],
    private readonly report: (problem: string) => void,
  ) {}

  /**
   * Reads every position. It compares slots to find spawns and despawns, since the world's own lists cover only the
   * last tick.
   */
  read(onOwned: (owner: string, slot: number) => void): void {
    const { bySlot, tables } = this.world
    const chunks = tables.length
    if (this.entities.length < bySlot.length) this.resize(bySlot.length)
    const { entities, points } = this
    for (let chunk = 0; chunk < chunks; chunk++) {
      const locate = this.locators[tables[chunk]!.layout.index]
      if (!locate) continue
      for (let slot = chunk * CHUNK_SIZE, end = slot + CHUNK_SIZE; slot < end; slot++) {
        let entity = bySlot[slot]
        // A despawned entity holds its slot until the next tick.
        if (entity !== undefined && (entity.isAlwaysVisible || entity.lastState !== undefined))
          entity = undefined
        if (entity !== entities[slot]) {
          entities[slot] = entity
          points[2 * slot] = NaN
          this.replaced.add(slot)
        }
        if (entity === undefined) continue
        if (entity.owner !== undefined) onOwned(entity.owner, slot)
        const point = locate(entity.state, entity.id)
        if (point === undefined) points[2 * slot] = NaN
        else if (point !== null && Number.isFinite(point.x) && Number.isFinite(point.y)) {
          points[2 * slot] = point.x
          points[2 * slot + 1] = point.y
        } else this.refuse(entity, point)
      }
    }
  }

  private refuse({ id, table }: Entity, point: ReturnType<Locate>): void {
    const got = point && typeof point === 'object' ? `x: ${show(point.x)}, y: ${show(point.y)}` : show(point)
    this.report(`the position of ${table.layout.name} ${id} must have a finite x and y, got ${got}`)
  }

  private resize(count: number): void {
    this.points = grown(this.points, 2 * count).fill(NaN, this.points.length)
    while (this.entities.length < count) this.entities.push(undefined)
  }
}
