import type { Audience } from '../wire/layout.js'
import type { Blocks, Entity } from './entity.js'
import { View, type ViewHolder } from './view.js'
import type { World } from './world.js'

/** Looking a view up costs about as much as passing over this many. */
const LOOKUP_COST = 3

/** One link's views: a view for each slot that its client sees, or has yet to remove. */
export class Views implements ViewHolder {
  readonly bySlot = new Map<number, View>()
  readonly owned = new Set<View>()
  /** Those that started to wait since the schedule last took them. */
  waiting: View[] = []

  constructor(private readonly world: World) {}

  /** The audience that the client is being sent the entity as, if any. */
  audienceOf(entity: Entity): Audience | undefined {
    const view = this.bySlot.get(entity.slot)
    return view?.entity === entity && view.isWanted ? view.audience : undefined
  }

  /** Starts sending an entity as another audience, or removes it. */
  assign(entity: Entity, audience: Audience | undefined): void {
    const { now } = this.world
    let view = this.bySlot.get(entity.slot)
    if (!audience) {
      this.owned.delete(view!)
      // Once anything was sent, the client may hold it, acknowledged or not.
      return view!.latest ? view!.restart(false, now) : this.drop(view!)
    }
    const initial = this.world.initialOf(entity)
    if (view) {
      view.initial = view.entity === entity && view.isWanted ? keepShared(view, initial) : initial
      view.entity = entity
      view.audience = audience
      view.restart(true, now)
    } else this.bySlot.set(entity.slot, (view = new View(this, entity, audience, initial, now)))
    if (audience.isOwner) this.owned.add(view)
    else this.owned.delete(view)
  }

  takeWaiting(): readonly View[] {
    const { waiting } = this
    if (waiting.length > 0) this.waiting = []
    return waiting
  }

  drop(view: View): void {
    view.isDropped = true
    this.bySlot.delete(view.slot)
  }

  /** Finds the views whose entities changed, from whichever side has fewer to go through. */
  noticeChanges(): void {
    const { changed, changedAt, now } = this.world
    if (changed.length * LOOKUP_COST < this.bySlot.size) {
      for (const { slot } of changed) {
        const view = this.bySlot.get(slot)
        if (view) notice(view, now)
      }
    } else {
      // Testing the slot first leaves the other views out of the cache.
      this.bySlot.forEach((view, slot) => changedAt[slot] === now && notice(view, now))
    }
  }

  noticeOwnedChanges(): void {
    for (const view of this.owned) notice(view, this.world.now)
  }
}

function notice(view: View, now: number): void {
  // Under a budget most views already wait with all the weight that they can have.
  if (!view.isWanted || (view.isWaiting && view.weight >= view.audience.priority)) return
  const { tick, priority } = view.snapshot
  if (tick === now) view.wait(priority)
}

/** A change of owner brings the fields gained, and leaves alone the `initialOnly` fields that all are sent. */
function keepShared({ entity, initial }: View, current: Blocks): Blocks {
  return entity.layout.fields.map(({ index, source }) => (source.target === 'all' ? initial : current)[index])
}
