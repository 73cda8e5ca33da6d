import type { CodecIssue } from '../../../bits/issue.js'
import type { CloseCause } from '../../connection/api.js'
import { Listeners, type Failures } from '../../connection/listeners.js'
import type { ReceivedMessage } from '../../connection/messages.js'
import type { MessageInfo, RemovalReason } from '../api/client.js'
import type { ComponentLayout, WorldLayout } from '../layout.js'
import type { PublicEntity } from './replica.js'

/** The events of one committed packet, for the listeners. */
export class PacketEvents {
  /** Set for a link's first packet: `'next'` if the link replaces another. */
  connection: 'first' | 'next' | undefined = undefined
  readonly removed: [ComponentLayout, PublicEntity, RemovalReason][] = []
  readonly spawned: [ComponentLayout, PublicEntity][] = []
  readonly changed: [ComponentLayout, PublicEntity, string[]][] = []
  issues: (CodecIssue & { readonly entity: number })[] = []
}

/** A client's listeners, by the index of their component or message. */
export class ClientListeners {
  readonly remove: readonly Listeners<PublicEntity, RemovalReason>[]
  readonly spawn: readonly Listeners<PublicEntity>[]
  readonly change: readonly Listeners<PublicEntity, string[]>[]
  readonly message: readonly Listeners<unknown, number>[]
  readonly connect = new Listeners<undefined>()
  readonly disconnect = new Listeners<CloseCause>()
  readonly issue = new Listeners<CodecIssue>()
  readonly packet = new Listeners<number>()

  constructor({ components, toClient }: WorldLayout) {
    this.remove = components.map(() => new Listeners())
    this.spawn = components.map(() => new Listeners())
    this.change = components.map(() => new Listeners())
    this.message = toClient.types.map(() => new Listeners())
  }

  onMessage(index: number, listener: (value: never, info: never) => void): () => void {
    const given = listener as (value: unknown, info?: MessageInfo) => void
    // A second argument would end up in a list's `push`, in a log, or in place of a parameter's default.
    const adapted =
      listener?.length >= 2
        ? (value: unknown, tick: number) => given(value, { tick })
        : (value: unknown) => given(value)
    return this.message[index]!.add(typeof listener === 'function' ? adapted : listener, 'onMessage')
  }

  dispatch(
    events: PacketEvents,
    messages: readonly ReceivedMessage[],
    tick: number,
    failures: Failures,
  ): void {
    if (events.connection === 'next') this.disconnect.call(failures, 'reconnected')
    if (events.connection) this.connect.call(failures)
    for (const [{ index }, entity, reason] of events.removed)
      this.remove[index]!.call(failures, entity, reason)
    for (const [{ index }, entity] of events.spawned) this.spawn[index]!.call(failures, entity)
    for (const [{ index }, entity, keys] of events.changed) this.change[index]!.call(failures, entity, keys)
    for (const message of messages)
      if (!message.issue) this.message[message.type.index]!.call(failures, message.value, message.tick)
    for (const issue of events.issues) this.issue.call(failures, issue)
    for (const { issue } of messages) if (issue) this.issue.call(failures, issue)
    this.packet.call(failures, tick)
  }
}
