import type { BitReader } from '../../../runtime/bit-reader.js'
import { knownOptions } from '../../../runtime/options.js'
import type { Client } from '../api/client.js'
import type { EndpointOptions } from '../api/endpoint.js'
import type { Protocol } from '../api/protocol.js'
import { BaseEndpoint, type Commit } from '../connection/endpoint.js'
import { Session } from '../connection/session.js'
import { settingsOf } from '../connection/settings.js'
import { NO_CONNECTION, readGreeting, startsWithGreeting, writeGreeting } from '../wire/greeting.js'
import { layoutOf, type WorldLayout } from '../wire/layout.js'
import { MAX_VALUE_BYTES } from '../wire/limits.js'
import { named } from '../wire/names.js'
import { violation } from '../wire/reading.js'
import { readTicks, readTickStep } from '../wire/timing.js'
import { WordWriter } from '../../../bits/word-writer.js'
import { Events, News } from './events.js'
import type { PublicEntity } from './replica.js'
import { Staging, TOO_LATE } from './staging.js'
import { Store } from './store.js'
import { LaneReader } from './values.js'

/** How many ticks an unanswered greeting waits before it is repeated. */
const GREETING_PERIOD = 8

type Listener = (a: never, b: never) => void

/**
 * Creates a client, which holds a copy of what a server lets it see. Give it every packet that arrives, and
 * once a frame send what `nextPacket` gives.
 *
 * @example
 * const client = createClient(Game, { transport: 'unreliable' })
 * client.onSpawn('player', ({ id, state }) => addSprite(id, state.name))
 * client.receive(bytesFromServer)
 * for (let packet; (packet = client.nextPacket()); ) send(packet)
 */
export function createClient<P extends Protocol>(protocol: P, options: EndpointOptions): Client<P> {
  knownOptions(options, 'createClient', ['transport', 'maxPacketBytes', 'maxQueuedBytes'])
  const client: Client = new WorldClient(protocol, layoutOf(protocol, 'createClient'), options)
  return client as unknown as Client<P>
}

class WorldClient extends BaseEndpoint {
  readonly entities: ReadonlyMap<number, PublicEntity>
  protected session: Session | undefined = undefined
  private readonly store: Store
  private readonly events: Events
  private readonly lanes = new LaneReader()
  private greetAt = 0

  constructor(
    readonly protocol: Protocol,
    private readonly layout: WorldLayout,
    options: EndpointOptions,
  ) {
    super(settingsOf(options, layout.fingerprint, 'createClient'), 0)
    this.store = new Store(this.settings.isReliable)
    this.events = new Events(layout)
    this.entities = this.store.entities
  }

  get connected(): boolean {
    return this.session !== undefined
  }

  get tick(): number {
    return this.store.tick
  }

  onSpawn(type: string, listener: Listener): () => void {
    return this.events.spawn[this.indexOf(type, 'onSpawn')]!.add(listener, 'onSpawn')
  }

  onChange(type: string, listener: Listener): () => void {
    return this.events.change[this.indexOf(type, 'onChange')]!.add(listener, 'onChange')
  }

  onRemove(type: string, listener: Listener): () => void {
    return this.events.remove[this.indexOf(type, 'onRemove')]!.add(listener, 'onRemove')
  }

  onMessage(name: string, listener: Listener): () => void {
    const { index } = this.layout.toClient.named(name, 'onMessage')
    return this.events.message[index]!.add(listener, 'onMessage')
  }

  onPacket(listener: Listener): () => void {
    return this.events.packet.add(listener, 'onPacket')
  }

  send(name: string, value: unknown): boolean {
    const { bytes, type } = this.layout.toServer.encode(name, value, 'send')
    return this.outbox.post({ bytes }, type.isReliable)
  }

  disconnect(): void {
    if (this.session) this.forgetOutgoing()
    this.session = undefined
    this.greetAt = 0
  }

  protected build(size: number): Uint8Array<ArrayBuffer> | undefined {
    const packet = this.session ? this.session.write(size, this.now, this.outbox) : this.greeting()
    // With no clock, a client counts time by how often it is drained.
    if (!packet) this.advance(this.now + 1)
    return packet
  }

  protected read(reader: BitReader): Commit | undefined {
    const session = startsWithGreeting(reader) ? this.sessionGreeted(reader) : this.session
    const header = session?.sequencer.readHeader(reader)
    if (!session || !header) return undefined
    const isNew = session !== this.session
    const { isReliable } = this.settings
    const store = isNew ? new Store(isReliable) : this.store
    const staging = new Staging(this.layout, store, this.lanes)
    try {
      const tick = header.hasContent ? this.readRecords(reader, staging, store.tick) : store.tick
      const mail = session.readMail(reader, header, (record) => staging.readLargeRecord(record))
      return () => {
        const news = new News()
        if (isNew) this.adopt(session, news)
        mail.accept(this.now)
        this.store.commit(staging, tick, this.events, news)
        const newest = this.store.tick
        return (failures) => this.events.announce(news, mail.messages, newest, failures)
      }
    } catch (thrown) {
      if (thrown === TOO_LATE) return undefined
      throw thrown
    }
  }

  /** Gives the packet's tick. */
  private readRecords(reader: BitReader, staging: Staging, lastTick: number): number {
    const [tick, settledTick] = this.settings.isReliable
      ? [lastTick + readTickStep(reader)]
      : readTicks(reader)
    staging.readRecords(reader, tick, settledTick)
    return tick
  }

  private greeting(): Uint8Array<ArrayBuffer> | undefined {
    if (this.now < this.greetAt) return undefined
    this.greetAt = this.settings.isReliable ? Infinity : this.now + GREETING_PERIOD
    const out = new WordWriter()
    writeGreeting(out, this.settings, NO_CONNECTION)
    return out.toBytes()
  }

  /** The session that a greeting belongs to: the current one, a newer one, or none if it is stale. */
  private sessionGreeted(reader: BitReader): Session | undefined {
    const { layout, settings } = this
    const connection = readGreeting(reader, settings)
    if (connection === undefined) return undefined
    if (connection === NO_CONNECTION) violation(reader, "this is a client's greeting")
    const current = this.session?.connection ?? NO_CONNECTION
    if (connection <= current)
      return connection === current && !settings.isReliable ? this.session : undefined
    // A large record holds at most one value for each field.
    const fieldCount = layout.components.reduce((most, { fields }) => Math.max(most, fields.length), 0)
    return new Session(connection, settings, layout.toClient, (fieldCount + 1) * MAX_VALUE_BYTES)
  }

  /** Messages that were sent with no connection go out on this one. Those of an earlier one are dropped. */
  private adopt(session: Session, news: News): void {
    if (this.session) this.forgetOutgoing()
    this.session = session
    this.store.clear(news)
  }

  private indexOf(type: string, caller: string): number {
    return named(this.layout.components, type, 'component', caller).index
  }
}
