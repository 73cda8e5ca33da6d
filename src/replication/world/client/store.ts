import { assignField } from '../../../bits/fields.js'
import { hasKey } from '../../../schema/node.js'
import type { RemovalReason } from '../api/client.js'
import type { Events, News } from './events.js'
import type { PublicEntity, Replica } from './replica.js'
import { LOST, type Staging, type Update } from './staging.js'

/** The entities that a client holds. */
export class Store {
  readonly entities = new Map<number, PublicEntity>()
  slots: (Replica | undefined)[] = []
  tick = 0
  /** A late spawn from before this tick may be of an entity that has been removed since. */
  removalTick = 0

  constructor(private readonly isReliable: boolean) {}

  /** Empties the store for a new connection. */
  clear(news: News): void {
    for (const slot of Object.keys(this.slots)) this.remove(Number(slot), 'reconnected', news)
    this.slots = []
    this.tick = this.removalTick = 0
  }

  /** Cannot fail: the staging has read and checked everything. */
  commit(staging: Staging, tick: number, events: Events, news: News): void {
    this.tick = Math.max(this.tick, tick)
    this.removalTick = Math.max(this.removalTick, staging.removalTick)
    for (const { slot, reason } of staging.removals) this.remove(slot, reason, news)
    for (const update of staging.updates) {
      const { replica, state, first, end } = update
      const { entity } = replica
      if (update.isNew) {
        this.slots[update.slot] = replica
        this.entities.set(entity.id, entity)
        news.spawned.push(replica)
      } else {
        if (this.isReliable) replica.replace(state)
        else replica.keep(state)
        if (replica.current !== state) continue
        const hasChanged = end > first || entity.owned !== state.audience.isOwner
        if (hasChanged && !events.change[replica.layout.index]!.isEmpty) {
          news.changed.push([replica, staging.fields.slice(first, end).map(({ source }) => source.key)])
        }
      }
      apply(update, staging)
    }
  }

  private remove(slot: number, reason: RemovalReason, news: News): void {
    const replica = this.slots[slot]
    if (!replica) return
    this.slots[slot] = undefined
    this.entities.delete(replica.entity.id)
    news.removed.push([replica, reason])
  }
}

function apply({ replica: { entity }, state, first, end, isNew }: Update, { fields, values }: Staging): void {
  entity.tick = state.tick
  entity.owned = state.audience.isOwner
  for (let at = first; at < end; at++) {
    const { source } = fields[at]!
    const value = values[at]
    if (value !== LOST && hasKey(source, value)) assignField(entity.state, source.key, value)
    else if (!isNew) Reflect.deleteProperty(entity.state, source.key)
  }
}
