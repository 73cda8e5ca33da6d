import type { WordReader } from '../../../bits/word-reader.js'
import { MAX_VALUE_BYTES } from '../../connection/limits.js'
import type { ReceivedMessage } from '../../connection/messages.js'
import type { Header } from '../../connection/sequencer.js'
import { Session, type PacketItems } from '../../connection/session.js'
import type { Settings } from '../../connection/settings.js'
import type { WorldLayout } from '../layout.js'
import type { ClientListeners, PacketEvents } from './listeners.js'
import type { PacketObserver } from './internals.js'
import { RecordReader } from './record-reader.js'
import type { PublicEntity } from './replica.js'
import { Staging } from './staging.js'
import { Store } from './store.js'
import { Updates } from './updates.js'

/** A client's copy of what one link sends. A packet is read in full, and then committed. */
export class Mirror {
  readonly session: Session
  readonly store: Store
  readonly staging: Staging
  readonly records: RecordReader
  private readonly updates: Updates
  private readonly readLargeRecord = (bytes: Uint8Array): void => this.records.readLargeRecord(bytes)

  constructor(
    connection: number,
    layout: WorldLayout,
    settings: Settings,
    private readonly observers: ReadonlySet<PacketObserver>,
  ) {
    // A large record holds at most one value for each field.
    const fieldCount = layout.components.reduce((most, { fields }) => Math.max(most, fields.length), 0)
    this.session = new Session(
      connection,
      'client',
      settings,
      layout.toClient,
      (fieldCount + 1) * MAX_VALUE_BYTES,
    )
    this.store = new Store(layout, settings.isReliable)
    this.staging = new Staging(this.store)
    this.records = new RecordReader(this.staging)
    this.updates = new Updates(this.staging)
  }

  /** Reads the rest of a packet. Throws a `Fault` or `TOO_LATE`, and has then changed nothing. */
  read(input: WordReader, header: Header): PacketItems {
    this.staging.onsets = this.observers.size > 0 ? [] : undefined
    try {
      if (header.hasContent) this.records.readEntries(input, header.tick, header.isLate)
      const items = this.session.readPacketItems(input, header, this.readLargeRecord)
      this.updates.prepare()
      return items
    } catch (thrown) {
      this.staging.clear()
      throw thrown
    }
  }

  /** Applies the packet that was just read, and gives its messages. */
  commit(
    header: Header,
    items: PacketItems,
    now: number,
    entities: Map<number, PublicEntity>,
    listeners: ClientListeners,
    events: PacketEvents,
  ): readonly ReceivedMessage[] {
    const { store, staging } = this
    const { masks } = staging
    const { tick, hasContent } = header
    items.accept(now)
    store.tick = Math.max(store.tick, tick)
    for (let at = 0; at < masks.length; at += 2)
      store.masks.add(masks[at]!, masks[at + 1]!, tick, store.floor)
    this.updates.commit(entities, listeners, events)
    for (const observer of this.observers) observer(this, header, items.messages)
    staging.clear()
    if (hasContent) store.noteSettled(this.records.settledTick)
    return items.messages
  }

  /** Reports every entity as removed, because the client has switched to another link. */
  abandon(events: PacketEvents): void {
    const { replicas, numbers } = this.store
    for (const number of numbers.values()) {
      const { schema, entity } = replicas[number]!
      if (entity) events.removed.push([schema.component, entity, 'reconnected'])
    }
  }
}
