import type { RemovalReason } from '../api/client.js'
import { Listeners, type Failures } from '../connection/listeners.js'
import type { WorldLayout } from '../wire/layout.js'
import type { DecodedMessage } from '../wire/messages.js'
import type { PublicEntity, Replica } from './replica.js'

/** What a committed packet did. */
export class News {
  readonly removed: [Replica, RemovalReason][] = []
  readonly spawned: Replica[] = []
  readonly changed: [Replica, string[]][] = []
}

/** A client's listeners, by the index of their component or message. */
export class Events {
  readonly remove: readonly Listeners<PublicEntity, RemovalReason>[]
  readonly spawn: readonly Listeners<PublicEntity>[]
  readonly change: readonly Listeners<PublicEntity, string[]>[]
  readonly message: readonly Listeners<unknown>[]
  readonly packet = new Listeners<number>()

  constructor({ components, toClient }: WorldLayout) {
    this.remove = components.map(() => new Listeners())
    this.spawn = components.map(() => new Listeners())
    this.change = components.map(() => new Listeners())
    this.message = toClient.types.map(() => new Listeners())
  }

  announce(news: News, messages: readonly DecodedMessage[], tick: number, failures: Failures): void {
    for (const [{ layout, entity }, reason] of news.removed)
      this.remove[layout.index]!.call(failures, entity, reason)
    for (const { layout, entity } of news.spawned) this.spawn[layout.index]!.call(failures, entity)
    for (const [{ layout, entity }, keys] of news.changed)
      this.change[layout.index]!.call(failures, entity, keys)
    for (const { type, value } of messages) this.message[type.index]!.call(failures, value)
    this.packet.call(failures, tick)
  }
}
