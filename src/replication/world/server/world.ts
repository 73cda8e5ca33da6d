import { demand, show } from '../../../bits/fault.js'
import { CodecError } from '../../../bits/issue.js'
import type { CaptureIssue } from '../api/server.js'
import type { ComponentLayout, WorldLayout } from '../wire/layout.js'
import { Bodies } from './bodies.js'
import { Capture } from './capture.js'
import { bySlot, Entity, type Blocks } from './entity.js'
import { Stream } from './stream.js'

/** The entities, and what happened to them in the latest tick. It knows nothing of links. */
export class World {
  now = 0
  readonly entities = new Map<number, Entity>()
  /** Those that have a new snapshot, in the order of their slots. */
  changed: Entity[] = []
  /** By slot: the latest tick in which it was among the `changed`. */
  readonly changedAt: number[] = []
  born: Entity[] = []
  /** Those that were despawned, or given another owner. */
  reassigned: Entity[] = []
  issues: CaptureIssue[] = []
  readonly bodies = new Bodies()
  readonly stream = new Stream()
  private readonly captures: readonly Capture[]
  private awake: Entity[] = []
  private isAwakeSorted = true
  private toBeBorn: Entity[] = []
  private toBeReassigned = new Set<Entity>()
  private readonly freeSlots: number[] = []

  private lastId = 0

  constructor(readonly layout: WorldLayout) {
    this.captures = layout.components.map((component) => new Capture(component))
  }

  /** Throws `CodecError`, since a value that does not fit has no earlier one to fall back on. */
  spawn(layout: ComponentLayout, state: object, owner: string | undefined, isDormant: boolean): Entity {
    const capture = this.captures[layout.index]!
    const entity = new Entity(this.lastId + 1, layout, state as Entity['state'], owner, capture.takeRow())
    const issues: CaptureIssue[] = []
    capture.prepare()
    capture.read(entity, issues)
    capture.readInitial(entity, this.now, issues)
    if (issues[0]) {
      capture.release(entity)
      throw new CodecError(issues[0])
    }
    entity.slot = this.freeSlots.pop() ?? this.changedAt.push(0) - 1
    entity.bornAt = this.now + 1
    entity.isDormant = isDormant
    this.entities.set(++this.lastId, entity)
    this.toBeBorn.push(entity)
    this.wake(entity)
    return entity
  }

  /** Refuses what is no id at all, since hiding nothing would go unnoticed. */
  find(id: number, caller: string): Entity | undefined {
    if (typeof id !== 'number') demand(false, caller, `an id must be a number, got ${show(id)}`)
    return this.entities.get(id)
  }

  despawn(entity: Entity): void {
    entity.isAlive = false
    this.captures[entity.layout.index]!.release(entity)
    this.entities.delete(entity.id)
    this.toBeReassigned.add(entity)
  }

  setOwner(entity: Entity, owner: string | undefined): void {
    if (entity.owner === owner) return
    entity.owner = owner
    this.toBeReassigned.add(entity)
    this.wake(entity)
  }

  /** Has the next tick read the entity, even if it is dormant. */
  wake(entity: Entity): void {
    if (entity.isAwake) return
    entity.isAwake = true
    this.awake.push(entity)
    this.isAwakeSorted = false
  }

  tick(): void {
    this.now++
    this.issues = []
    this.born = this.toBeBorn
    this.toBeBorn = []
    this.reassigned = [...this.toBeReassigned]
    this.toBeReassigned.clear()
    // Slots are freed without waiting for any client, so that no client's traffic shows in another's.
    for (const { isAlive, slot } of this.reassigned) if (!isAlive) this.freeSlots.push(slot)
    this.bodies.clear()
    this.capture()
  }

  initialOf(entity: Entity): Blocks {
    return this.captures[entity.layout.index]!.readInitial(entity, this.now, this.issues)
  }

  private capture(): void {
    const { awake, captures, now, issues } = this
    if (!this.isAwakeSorted) awake.sort(bySlot)
    this.isAwakeSorted = true
    for (const capture of captures) capture.prepare()
    const changed: Entity[] = []
    let kept = 0
    for (const entity of awake) {
      if (entity.isAlive && captures[entity.layout.index]!.update(entity, now, issues)) changed.push(entity)
      entity.isAwake = entity.isAlive && !entity.isDormant
      if (entity.isAwake) awake[kept++] = entity
    }
    awake.length = kept
    for (const { slot } of changed) this.changedAt[slot] = now
    this.changed = changed
  }
}
