import type { WordReader } from '../../../bits/word-reader.js'
import { knownOptions } from '../../../runtime/options.js'
import type { CloseCause, EndpointOptions } from '../../connection/api.js'
import { BaseEndpoint, type Commit } from '../../connection/endpoint.js'
import { isDisconnectPacket, readDisconnectPacket } from '../../connection/disconnect-packet.js'
import { FrameClock } from '../../connection/frame-clock.js'
import { NO_CONNECTION, readGreeting, startsWithGreeting, tagOf } from '../../connection/greeting.js'
import { named } from '../../connection/names.js'
import { peekTag } from '../../connection/reliable.js'
import type { Session } from '../../connection/session.js'
import { settingsOf } from '../../connection/settings.js'
import { reportTo, type Supervisor } from '../../connection/supervisor.js'
import { OTHER_LINK } from '../../connection/unreliable.js'
import type { RequestOptions } from '../../requests/api.js'
import { endsOfProtocol } from '../../requests/ends.js'
import type { Requester } from '../../requests/requester.js'
import type { Client } from '../api/client.js'
import type { Protocol } from '../api/protocol.js'
import { layoutOf, type WorldLayout } from '../layout.js'
import { ClientListeners, PacketEvents } from './listeners.js'
import { Handshake } from './handshake.js'
import type { ClientInternals, PacketObserver } from './internals.js'
import { Mirror } from './mirror.js'
import { TOO_LATE } from './record-reader.js'
import type { PublicEntity } from './replica.js'

/**
 * On a lossy link, every input message repeats the unacknowledged inputs. One that has waited this many ticks is
 * dropped, since a newer one replaces it.
 */
const REPEATED_INPUT_AGE = 3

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
  knownOptions(options, 'createClient', [
    'transport',
    'maxPacketBytes',
    'maxQueuedBytes',
    'heartbeatTicks',
    'timeoutTicks',
  ])
  const client: Client = new WorldClient(protocol, layoutOf(protocol, 'createClient'), options)
  return client as unknown as Client<P>
}

class WorldClient extends BaseEndpoint implements ClientInternals {
  readonly entities = new Map<number, PublicEntity>()
  protected session: Session | undefined = undefined
  mirror: Mirror | undefined = undefined
  readonly observers = new Set<PacketObserver>()
  readonly frameEnds = new Set<(ticks: number) => void>()
  private readonly listeners: ClientListeners
  private readonly handshake: Handshake
  private readonly clock = new FrameClock()
  private readonly requester: Requester | undefined
  /** True from the end of a connection until the next attempt, so that each end is reported once. */
  private hasEnded = false

  constructor(
    readonly protocol: Protocol,
    private readonly layout: WorldLayout,
    options: EndpointOptions,
  ) {
    super(settingsOf(options, layout.fingerprint, 'createClient'), 0)
    this.listeners = new ClientListeners(layout)
    this.handshake = new Handshake(this.settings)
    const ends = endsOfProtocol(protocol)
    this.requester = ends && new ends.Requester(layout.toServer)
  }

  get connected(): boolean {
    return this.session !== undefined
  }

  get tick(): number {
    return this.mirror?.store.tick ?? 0
  }

  onSpawn(type: string, listener: Listener): () => void {
    return this.listeners.spawn[this.indexOf(type, 'onSpawn')]!.add(listener, 'onSpawn')
  }

  onChange(type: string, listener: Listener): () => void {
    return this.listeners.change[this.indexOf(type, 'onChange')]!.add(listener, 'onChange')
  }

  onRemove(type: string, listener: Listener): () => void {
    return this.listeners.remove[this.indexOf(type, 'onRemove')]!.add(listener, 'onRemove')
  }

  onMessage(name: string, listener: Listener): () => void {
    const { index } = this.layout.toClient.named(name, 'onMessage')
    return this.listeners.onMessage(index, listener)
  }

  onConnect(listener: Listener): () => void {
    return this.listeners.connect.add(listener, 'onConnect')
  }

  onDisconnect(listener: Listener): () => void {
    return this.listeners.disconnect.add(listener, 'onDisconnect')
  }

  onIssue(listener: Listener): () => void {
    return this.listeners.issue.add(listener, 'onIssue')
  }

  onPacket(listener: Listener): () => void {
    return this.listeners.packet.add(listener, 'onPacket')
  }

  send(name: string, value: unknown): boolean {
    const message = this.layout.toServer.encode(name, value, 'send')
    this.outbox.demandRoom(message)
    const { bytes, type } = message
    const maxAge = type.isInput && !this.settings.isReliable ? REPEATED_INPUT_AGE : type.maxAge
    const expiresAt = maxAge === Infinity ? undefined : this.now + maxAge
    return this.outbox.enqueue({ bytes, tick: this.now, expiresAt }, type.isReliable)
  }

  request(name: string, value: unknown, options: RequestOptions = {}): Promise<never> {
    this.layout.toServer.requestNamed(name, 'request')
    return this.requester!.ask(name, value, options, this.outbox, this.now) as Promise<never>
  }

  disconnect(): void {
    const wasConnected = this.leave()
    this.beginAttempt()
    if (wasConnected) this.emitDisconnect('closed')
  }

  end(cause: CloseCause): void {
    if (this.leave()) this.emitDisconnect(cause)
  }

  override supervise(supervisor: Supervisor): void {
    super.supervise(supervisor)
    this.beginAttempt()
  }

  report(error: unknown): void {
    reportTo(this.supervisor?.onError, error)
  }

  /** Ends a frame. A client has no clock, so it counts the times that `nextPacket` runs out of packets. */
  skipFrame(): void {
    this.clock.frame()
    this.advance(this.now + this.clock.ticksPerFrame)
    this.requester?.expire(this.now)
    for (const end of this.frameEnds) end(this.clock.ticksPerFrame)
    if (this.hasEnded || !this.isTimedOut) return
    this.giveUp('timeout')
    this.emitDisconnect('timeout')
  }

  protected build(size: number): Uint8Array<ArrayBuffer> | undefined {
    const { session, now } = this
    const packet = this.handshake.nextPacket(now, this.connected) ?? session?.write(size, now, this.outbox)
    if (packet) return packet
    this.skipFrame()
    return undefined
  }

  protected read(input: WordReader): Commit | undefined {
    let mirror: Mirror | undefined
    if (startsWithGreeting(input)) {
      const connection = readGreeting(input, this.settings)
      if (connection === undefined) return undefined
      if (connection === NO_CONNECTION) input.refuse("this is a client's greeting")
      if (isDisconnectPacket(input)) return this.readDisconnectPacket(input, connection)
      mirror = this.mirrorForGreeting(connection)
    } else mirror = this.mirrorForPacket(input)
    if (!mirror) return undefined
    const { sequencer } = mirror.session
    try {
      const header = sequencer.readHeader(input)
      if (!header) return undefined
      const items = mirror.read(input, header)
      return () => {
        const events = new PacketEvents()
        if (mirror !== this.mirror) this.follow(mirror, events)
        if (header.tick > mirror.store.tick) this.clock.observe(header.tick)
        const messages = mirror.commit(header, items, this.now, this.entities, this.listeners, events)
        this.requester?.onAnswers(messages)
        const { tick } = mirror.store
        return (failures) => this.listeners.dispatch(events, messages, tick, failures)
      }
    } catch (thrown) {
      if (thrown === OTHER_LINK) this.handshake.refuse(sequencer.connection, sequencer.connection)
      else if (thrown !== TOO_LATE) throw thrown
      return undefined
    }
  }

  private readDisconnectPacket(input: WordReader, connection: number): Commit | undefined {
    const cause = readDisconnectPacket(input, this.settings)
    if (!cause || connection !== this.session?.sequencer.connection) return undefined
    return () => {
      this.giveUp(cause)
      return (failures) => this.listeners.disconnect.call(failures, cause)
    }
  }

  private beginAttempt(): void {
    this.hasEnded = false
    this.heardAt = this.now
  }

  /** Forgets the connection. Returns whether there was one. */
  private leave(): boolean {
    const { connected } = this
    if (connected) this.forgetOutgoing()
    this.session = undefined
    this.hasEnded = true
    this.handshake.restart()
    this.requester?.abandon(this.outbox, this.now)
    return connected
  }

  /** Forgets the connection, and tells the adapter to close the socket. */
  private giveUp(cause: CloseCause): void {
    this.leave()
    this.supervisor?.ended(cause)
  }

  private emitDisconnect(cause: CloseCause): void {
    this.listenerQueue.run((failures) => this.listeners.disconnect.call(failures, cause))
  }

  /** The mirror that a greeting belongs to: the current one, a new one, or none. */
  private mirrorForGreeting(connection: number): Mirror | undefined {
    const { layout, settings } = this
    const current = this.session?.sequencer.connection ?? NO_CONNECTION
    // A reliable transport repeats nothing, so there a second greeting with one number is a restarted server's.
    if (connection === current && !settings.isReliable) return this.mirror
    if (connection >= current) return new Mirror(connection, layout, settings, this.observers)
    // A lower number comes from an earlier link, which is closed and will not answer, or from a restarted server.
    this.handshake.refuse(connection, current)
    return undefined
  }

  private mirrorForPacket(input: WordReader): Mirror | undefined {
    if (this.settings.isReliable) {
      const tag = peekTag(input)
      if (tag === tagOf(this.session?.sequencer.connection ?? -1)) return this.mirror
      if (this.handshake.isIgnored(tag)) return undefined
      // The link's first packet was missed.
      if (!this.session) this.handshake.refuse(tag, NO_CONNECTION)
    }
    return this.session && this.mirror
  }

  /**
   * Switches to a new link. Messages queued while there was no connection go out on it, and those queued for an earlier
   * link are dropped.
   */
  private follow(mirror: Mirror, events: PacketEvents): void {
    events.connection = this.session ? 'next' : 'first'
    this.hasEnded = false
    if (this.session) {
      this.forgetOutgoing()
      this.requester?.abandon(this.outbox, this.now)
      this.handshake.ignore(this.session.sequencer.connection)
    }
    this.mirror?.abandon(events)
    this.entities.clear()
    this.mirror = mirror
    this.session = mirror.session
    this.session.sequencer.advance(this.now)
    this.handshake.follow(this.session.sequencer.connection)
    this.clock.restart()
  }

  private indexOf(type: string, caller: string): number {
    return named(this.layout.components, type, 'component', caller).index
  }
}
