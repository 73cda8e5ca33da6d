import { demand, demandOneOf, show } from '../../../bits/fault.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import type { BandwidthReport, Link, LinkOptions } from '../api/server.js'
import { BaseEndpoint, type Commit } from '../connection/endpoint.js'
import type { Failures } from '../connection/listeners.js'
import type { Parcel } from '../connection/sequencer.js'
import { Session, type Cargo } from '../connection/session.js'
import { settingsOf } from '../connection/settings.js'
import { NO_CONNECTION, readGreeting, startsWithGreeting } from '../wire/greeting.js'
import { MAX_BASELINE_AGE, MAX_VALUE_BYTES } from '../wire/limits.js'
import type { DecodedMessage, EncodedMessage } from '../wire/messages.js'
import { violation } from '../wire/reading.js'
import { writeTicks, writeTickStep } from '../wire/timing.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Entity } from './entity.js'
import { Feed } from './feed.js'
import { Meter } from './meter.js'
import { Sight } from './sight.js'
import type { World } from './world.js'

/** What a link needs of its server. */
export interface LinkHost {
  readonly world: World
  deliver(message: DecodedMessage, link: ServerLink, failures: Failures): void
  release(link: ServerLink): void
}

export class ServerLink extends BaseEndpoint implements Link, Cargo {
  connected = false
  /** These three go when the link closes, so that holding on to it costs nothing. */
  protected session: Session | undefined
  private feed: Feed | undefined
  private sight: Sight | undefined
  private meter: Meter | undefined = undefined
  private owesGreeting = true
  private sentTick = 0

  constructor(
    private readonly host: LinkHost,
    readonly name: string,
    connection: number,
    options: LinkOptions,
  ) {
    super(
      settingsOf(options, host.world.layout.fingerprint, 'connect', options?.bytesPerTick),
      host.world.now,
    )
    const { visible = 'all', priority } = options
    demandOneOf('connect', 'visible', visible, ['all', 'none'])
    demand(priority === undefined || typeof priority === 'function', 'connect', 'priority must be a function')
    const { settings, outbox } = this
    this.session = new Session(connection, settings, host.world.layout.toServer, MAX_VALUE_BYTES)
    this.sight = new Sight(visible === 'all')
    this.feed = new Feed(host.world, name, this.sight, settings, outbox, priority)
  }

  get closed(): boolean {
    return this.session === undefined
  }

  get waitingEntities(): number {
    return this.feed?.waitingCount ?? 0
  }

  show(id: number): void {
    this.setSight(id, true)
  }

  hide(id: number): void {
    this.setSight(id, false)
  }

  setVisible(ids: Iterable<number>): void {
    if (!ids?.[Symbol.iterator]) demand(false, 'setVisible', `expected a list of ids, got ${show(ids)}`)
    const shown = new Set<Entity>()
    for (const id of ids) {
      const entity = this.host.world.find(id, 'setVisible')
      if (entity) shown.add(entity)
    }
    this.sight?.setExactly(shown)
  }

  sees(id: number): boolean {
    const entity = this.host.world.find(id, 'sees')
    return entity !== undefined && this.sight?.sees(entity) === true
  }

  send(name: string, value: unknown): boolean {
    return this.post(this.host.world.layout.toClient.encode(name, value, 'send'))
  }

  post(message: EncodedMessage): boolean {
    const { meter } = this
    const onSent = meter && (() => meter.addMessage(message))
    return !this.closed && this.outbox.post({ bytes: message.bytes, onSent }, message.type.isReliable)
  }

  measureBandwidth(on: boolean): void {
    this.meter = on ? new Meter(this.host.world.layout) : undefined
    this.feed?.measure(this.meter)
  }

  bandwidth(): BandwidthReport | undefined {
    return this.meter?.report()
  }

  close(): void {
    if (this.closed) return
    this.session = this.feed = this.sight = undefined
    this.connected = false
    this.forgetOutgoing()
    this.host.release(this)
  }

  endTick(): void {
    this.feed!.endTick()
  }

  beginTick(): void {
    this.advance(this.host.world.now)
    this.feed!.beginTick()
    if (this.meter) this.meter.ticks++
  }

  get hasCargo(): boolean {
    return this.owesGreeting || this.feed!.hasRecords
  }

  /** Until the client answers, any packet may be the first that it gets. */
  get greets(): boolean {
    return this.settings.isReliable ? this.owesGreeting : !this.connected
  }

  load(out: WordWriter, end: number, parcels: Parcel[]): boolean {
    const { now, settings } = this
    const feed = this.feed!
    if (settings.isReliable) writeTickStep(out, now - this.sentTick)
    else {
      feed.packer.settledTick = Math.max(this.session!.sequencer.settledTick, now - MAX_BASELINE_AGE)
      writeTicks(out, now, feed.packer.settledTick)
    }
    const hasRecords = feed.write(out, end - this.outbox.wantedBytes(settings.shareBytes) * 8, parcels)
    return hasRecords || (this.owesGreeting && out.position <= end)
  }

  loaded(parcels: Parcel[]): void {
    this.sentTick = this.now
    if (this.greets)
      parcels.push({ settle: (hasArrived) => (this.owesGreeting ||= !hasArrived && !this.connected) })
    this.owesGreeting = false
  }

  protected override isClosed(): boolean {
    return this.closed
  }

  protected build(size: number): Uint8Array<ArrayBuffer> | undefined {
    this.feed?.schedule.order()
    const packet = this.session?.write(size, this.now, this.outbox, this)
    if (packet) this.meter?.addPacket(packet)
    return packet
  }

  protected read(reader: BitReader): Commit | undefined {
    const { session } = this
    if (!session) return undefined
    if (startsWithGreeting(reader)) {
      // A late one from some other build must not end a connection that works.
      if (this.connected && !this.settings.isReliable) return undefined
      const connection = readGreeting(reader, this.settings)
      if (connection === undefined) return undefined
      if (connection !== NO_CONNECTION || reader.remainingBits > 0)
        violation(reader, "this is a server's greeting")
      return this.connected ? undefined : () => undefined
    }
    const header = session.sequencer.readHeader(reader)
    if (!header) return undefined
    const mail = session.readMail(reader, header)
    return () => {
      this.connected = true
      mail.accept(this.now)
      if (mail.messages.length === 0) return undefined
      return (failures) => {
        // A listener may close the link, and then hears no more from it.
        for (const message of mail.messages) if (!this.closed) this.host.deliver(message, this, failures)
      }
    }
  }

  private setSight(id: number, isVisible: boolean): void {
    const entity = this.host.world.find(id, isVisible ? 'show' : 'hide')
    if (entity) this.sight?.set(entity, isVisible)
  }
}
