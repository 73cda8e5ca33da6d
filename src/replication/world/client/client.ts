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
import { Events, Happenings } from './events.js'
import { Handshake } from './handshake.js'
import type { ClientInternals, Tap } from './internals.js'
import { Mirror } from './mirror.js'
import { TOO_LATE } from './record-reader.js'
import type { PublicEntity } from './replica.js'

/** On a lossy link each message of inputs repeats the ones before, so one that has waited only holds up a better one. */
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
  readonly taps = new Set<Tap>()
  readonly frameEnds = new Set<(ticks: number) => void>()
  private readonly events: Events
  private readonly handshake: Handshake
  private readonly clock = new FrameClock()
  private readonly requester: Requester | undefined
  /** From the end of a connection until the next attempt, so that an end is reported once. */
  private hasEnded = false

  constructor(
    readonly protocol: Protocol,
    private readonly layout: WorldLayout,
    options: EndpointOptions,
  ) {
    super(settingsOf(options, layout.fingerprint, 'createClient'), 0)
    this.events = new Events(layout)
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
    return this.events.onMessage(index, listener)
  }

  onConnect(listener: Listener): () => void {
    return this.events.connect.add(listener, 'onConnect')
  }

  onDisconnect(listener: Listener): () => void {
    return this.events.disconnect.add(listener, 'onDisconnect')
  }

  onIssue(listener: Listener): () => void {
    return this.events.issue.add(listener, 'onIssue')
  }

  onPacket(listener: Listener): () => void {
    return this.events.packet.add(listener, 'onPacket')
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
    if (wasConnected) this.announceEnd('closed')
  }

  end(cause: CloseCause): void {
    if (this.leave()) this.announceEnd(cause)
  }

  override supervise(supervisor: Supervisor): void {
    super.supervise(supervisor)
    this.beginAttempt()
  }

  report(error: unknown): void {
    reportTo(this.supervisor?.onError, error)
  }

  /** With no clock, a client counts time by how often it is drained. */
  skipFrame(): void {
    this.clock.frame()
    this.advance(this.now + this.clock.ticksPerFrame)
    this.requester?.expire(this.now)
    for (const end of this.frameEnds) end(this.clock.ticksPerFrame)
    if (this.hasEnded || !this.isTimedOut) return
    this.giveUp('timeout')
    this.announceEnd('timeout')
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
      mirror = this.mirrorGreeted(connection)
    } else mirror = this.mirrorAddressed(input)
    if (!mirror) return undefined
    const { sequencer } = mirror.session
    try {
      const header = sequencer.readHeader(input)
      if (!header) return undefined
      const items = mirror.read(input, header)
      return () => {
        const happenings = new Happenings()
        if (mirror !== this.mirror) this.follow(mirror, happenings)
        if (header.tick > mirror.store.tick) this.clock.observe(header.tick)
        const messages = mirror.commit(header, items, this.now, this.entities, this.events, happenings)
        this.requester?.hear(messages)
        const { tick } = mirror.store
        return (failures) => this.events.announce(happenings, messages, tick, failures)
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
      return (failures) => this.events.disconnect.call(failures, cause)
    }
  }

  private beginAttempt(): void {
    this.hasEnded = false
    this.heardAt = this.now
  }

  /** Forgets the connection, and gives whether there was one. */
  private leave(): boolean {
    const { connected } = this
    if (connected) this.forgetOutgoing()
    this.session = undefined
    this.hasEnded = true
    this.handshake.restart()
    this.requester?.abandon(this.outbox, this.now)
    return connected
  }

  /** Leaves, and has the adapter close the socket. */
  private giveUp(cause: CloseCause): void {
    this.leave()
    this.supervisor?.ended(cause)
  }

  private announceEnd(cause: CloseCause): void {
    this.listenerQueue.run((failures) => this.events.disconnect.call(failures, cause))
  }

  /** The mirror that a greeting belongs to: the current one, a new one, or none. */
  private mirrorGreeted(connection: number): Mirror | undefined {
    const { layout, settings } = this
    const current = this.session?.sequencer.connection ?? NO_CONNECTION
    // A reliable transport repeats nothing, so there a second greeting with one number is a restarted server's.
    if (connection === current && !settings.isReliable) return this.mirror
    if (connection >= current) return new Mirror(connection, layout, settings, this.taps)
    // It is an earlier link's, which is closed and will not answer, or that of a server which has restarted.
    this.handshake.refuse(connection, current)
    return undefined
  }

  private mirrorAddressed(input: WordReader): Mirror | undefined {
    if (this.settings.isReliable) {
      const tag = peekTag(input)
      if (tag === tagOf(this.session?.sequencer.connection ?? -1)) return this.mirror
      if (this.handshake.hasPassed(tag)) return undefined
      // The link's first packet was missed.
      if (!this.session) this.handshake.refuse(tag, NO_CONNECTION)
    }
    return this.session && this.mirror
  }

  /** Messages that were sent with no connection go out on this one. Those of an earlier one are dropped. */
  private follow(mirror: Mirror, happenings: Happenings): void {
    happenings.connection = this.session ? 'next' : 'first'
    this.hasEnded = false
    if (this.session) {
      this.forgetOutgoing()
      this.requester?.abandon(this.outbox, this.now)
      this.handshake.pass(this.session.sequencer.connection)
    }
    this.mirror?.abandon(happenings)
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
