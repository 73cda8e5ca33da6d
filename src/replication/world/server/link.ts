import { demand, demandOneOf, fail, show } from '../../../bits/fault.js'
import type { WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { CloseCause } from '../../connection/api.js'
import { BaseEndpoint, type Commit } from '../../connection/endpoint.js'
import { disconnectPacket } from '../../connection/disconnect-packet.js'
import {
  NO_CONNECTION,
  readGreeting,
  readRestartRequest,
  startsWithGreeting,
  tagOf,
} from '../../connection/greeting.js'
import type { Failures } from '../../connection/listeners.js'
import type { EncodedMessage, ReceivedMessage } from '../../connection/messages.js'
import { peekTag, ReliableSequencer } from '../../connection/reliable.js'
import type { AckCallback, Header } from '../../connection/sequencer.js'
import { Session, type Payload } from '../../connection/session.js'
import { settingsOf } from '../../connection/settings.js'
import { reportTo, type ErrorListener } from '../../connection/supervisor.js'
import { OTHER_LINK, UnreliableSequencer } from '../../connection/unreliable.js'
import type { BandwidthReport, Link, LinkOptions } from '../api/server.js'
import { checkTeam } from './checks.js'
import { DenseNumbering } from './dense-numbering.js'
import type { Entity } from './entity.js'
import { Replicator, type Packers } from './replicator.js'
import { Meter } from './meter.js'
import { SlotNumbering } from './numbering.js'
import { HandshakeBacklog } from './handshake-backlog.js'
import { View } from './view.js'

/** What a link needs of its server. */
export interface LinkHost extends Packers {
  deliver(message: ReceivedMessage, link: ServerLink, failures: Failures): void
  readonly onMessage: (name: string, listener: (value: unknown, link: ServerLink) => void) => void
  readonly onError: ErrorListener | undefined
  onLinkConnected(link: ServerLink, failures: Failures): void
  release(link: ServerLink, cause: CloseCause): void
}

export class ServerLink extends BaseEndpoint implements Link, Payload {
  connected = false
  closeCause: CloseCause | undefined = undefined
  team: string | undefined
  /** The session and the replicator are dropped when the link closes, so that a closed link holds no memory. */
  protected session: Session | undefined
  private replicator: Replicator | undefined
  private meter: Meter | undefined = undefined
  private readonly priority: LinkOptions['priority']
  /** On a reliable transport, until the client answers. */
  private handshakeBacklog: HandshakeBacklog | undefined
  private owesGreeting = true
  /** The connection's number when the link closed. */
  private lastConnection = NO_CONNECTION

  constructor(
    private readonly host: LinkHost,
    readonly name: string,
    connection: number,
    options: LinkOptions,
  ) {
    const { world } = host
    super(settingsOf(options, world.layout.fingerprint, 'connect', options?.bytesPerTick), world.now)
    const { visible = 'all', priority, team } = options
    const { isReliable, maxQueuedBytes } = this.settings
    demandOneOf('connect', 'visible', visible, ['all', 'none'])
    demand(priority === undefined || typeof priority === 'function', 'connect', 'priority must be a function')
    this.team = checkTeam(team, 'connect')
    this.priority = priority
    this.handshakeBacklog = isReliable ? new HandshakeBacklog(maxQueuedBytes) : undefined
    const numbering = visible === 'all' ? new SlotNumbering(world) : new DenseNumbering(world)
    this.start(connection, new View(world, name, numbering, isReliable))
  }

  get closed(): boolean {
    return this.session === undefined
  }

  get waitingEntities(): number {
    return this.replicator?.waitingCount ?? 0
  }

  show(id: number): void {
    const entity = this.host.world.find(id, 'show')
    if (entity) this.replicator?.view.numbering.set(entity, true)
  }

  hide(id: number): void {
    const entity = this.host.world.find(id, 'hide')
    if (entity) this.replicator?.view.numbering.set(entity, false)
  }

  setVisible(ids: Iterable<number>): void {
    if (!ids?.[Symbol.iterator]) demand(false, 'setVisible', `expected a list of ids, got ${show(ids)}`)
    const { world } = this.host
    const shown: Entity[] = []
    for (const id of ids) {
      const entity = world.find(id, 'setVisible')
      if (entity) shown.push(entity)
    }
    const view = this.replicator?.view
    // Nothing has a number yet, so the link can still take the numbering that suits a view.
    if (view?.chunkCount === 0 && view.numbering.isBySlot) view.numbering = new DenseNumbering(world)
    view?.numbering.setExactly(shown)
  }

  sees(id: number): boolean {
    const entity = this.host.world.find(id, 'sees')
    return entity !== undefined && this.replicator?.view.numbering.sees(entity) === true
  }

  setTeam(team: string | undefined): void {
    this.team = checkTeam(team, 'setTeam')
  }

  applyInputs(rule: unknown, id: number, listener?: unknown): number {
    // The code is reached through the rule, so that a server without prediction does not bundle it.
    const apply = (rule as { apply?: unknown } | undefined)?.apply
    demand(
      typeof apply === 'function' && typeof rule === 'object',
      'applyInputs',
      `expected the result of predicted(), got ${show(rule)}`,
    )
    return apply.call(rule, this, this.host, id, listener) as number
  }

  send(name: string, value: unknown): boolean {
    const message = this.host.world.layout.toClient.encode(name, value, 'send')
    if (!this.closed) this.outbox.demandRoom(message)
    return this.enqueue(message)
  }

  /** Throws `CodecError` unless one of these links could ever queue the message. */
  static demandRoom(links: readonly ServerLink[], message: EncodedMessage): void {
    if (!links.some(({ outbox }) => outbox.couldHold(message))) links[0]?.outbox.demandRoom(message)
  }

  enqueue(message: EncodedMessage): boolean {
    const { meter } = this
    const { bytes, type } = message
    const outgoing = {
      bytes,
      tick: this.host.world.now + 1,
      expiresAt: type.maxAge === Infinity ? undefined : this.now + type.maxAge,
      onSent: meter && (() => meter.addMessage(message)),
    }
    if (this.closed || !this.outbox.enqueue(outgoing, type.isReliable)) return false
    if (type.isReliable) this.handshakeBacklog?.add(outgoing)
    return true
  }

  measureBandwidth(on: boolean): void {
    this.meter = on ? new Meter(this.host.world.layout) : undefined
    if (this.replicator) this.replicator.meter = this.meter
  }

  bandwidth(): BandwidthReport | undefined {
    return this.meter?.report()
  }

  close(): void {
    this.end('closed')
  }

  end(cause: CloseCause): void {
    if (this.closed) return
    this.closeCause = cause
    this.lastConnection = this.session!.sequencer.connection
    this.session = this.replicator = this.handshakeBacklog = undefined
    this.connected = false
    this.forgetOutgoing()
    this.host.release(this, cause)
  }

  disconnectPacket(): Uint8Array<ArrayBuffer> | undefined {
    return this.closeCause && disconnectPacket(this.settings, this.lastConnection, this.closeCause)
  }

  report(error: unknown): void {
    reportTo(this.supervisor?.onError ?? this.host.onError, error)
  }

  /** A link's time is the server's. */
  skipFrame(): void {}

  endIfTimedOut(): void {
    if (this.isTimedOut) this.end('timeout')
  }

  beginTick(): void {
    this.advance(this.host.world.now)
    this.replicator!.view.team = this.team
    this.replicator!.beginTick(this.session!.sequencer.settledTick)
    if (this.meter) this.meter.ticks++
  }

  get hasPayload(): boolean {
    return this.owesGreeting || this.replicator!.hasRecords
  }

  /**
   * Whether the next packet starts with a greeting. On a lossy link all do until the client answers, since any may be
   * the first to arrive.
   */
  get greets(): boolean {
    return this.settings.isReliable ? this.owesGreeting : !this.connected
  }

  writePayload(out: WordWriter, end: number, firstEnd: number, ackCallbacks: AckCallback[]): boolean {
    return (
      this.replicator!.write(out, end, firstEnd, ackCallbacks) ||
      (this.owesGreeting && out.position <= firstEnd)
    )
  }

  protected override isClosed(): boolean {
    return this.closed
  }

  protected build(size: number): Uint8Array<ArrayBuffer> | undefined {
    this.replicator?.prepare(Math.min(this.budget, this.session!.sequencer.allowance))
    const packet = this.session?.write(size, this.now, this.outbox, this)
    if (!packet) return undefined
    this.owesGreeting = false
    this.meter?.addPacket(packet)
    return packet
  }

  protected read(input: WordReader): Commit | undefined {
    const { session } = this
    if (!session) return undefined
    if (startsWithGreeting(input)) return this.readGreeting(input, session)
    const { sequencer } = session
    // The client may not have heard of this link yet.
    if (this.handshakeBacklog && peekTag(input) !== tagOf(sequencer.connection)) return undefined
    let header: Header | undefined
    try {
      header = sequencer.readHeader(input)
    } catch (thrown) {
      if (thrown !== OTHER_LINK) throw thrown
      this.restart(sequencer.connection)
    }
    if (!header) return undefined
    const { messages, accept } = session.readPacketItems(input, header)
    return () => {
      const isNew = !this.connected
      this.connected = true
      this.handshakeBacklog = undefined
      accept(this.now)
      if (messages.length === 0 && !isNew) return undefined
      return (failures) => {
        if (isNew) this.host.onLinkConnected(this, failures)
        // A listener may close the link, and then hears no more from it.
        for (const message of messages) if (!this.closed) this.host.deliver(message, this, failures)
      }
    }
  }

  private readGreeting(input: WordReader, { sequencer }: Session): Commit | undefined {
    // A stray greeting from another build of the game must not end a working connection.
    if (this.connected && !this.settings.isReliable) return undefined
    const connection = readGreeting(input, this.settings)
    if (connection === undefined) return undefined
    if (connection !== NO_CONNECTION) input.refuse("this is a server's greeting")
    if (this.connected) return undefined
    if (input.remainingBits === 0) {
      // If the client missed the first packet, another one tells it so.
      return () =>
        void (sequencer instanceof ReliableSequencer && (sequencer.owesAnswer ||= !this.owesGreeting))
    }
    const request = readRestartRequest(input, this.settings)
    if (request?.tag !== tagOf(sequencer.connection)) return undefined
    if (this.handshakeBacklog?.hasOverflowed)
      fail(
        'protocol_violation',
        'the client missed the first packet, and too many messages have been sent since',
      )
    return () => void this.restart(request.floor)
  }

  /** Greets again with a number above `floor`, so that the client starts afresh. */
  private restart(floor: number): void {
    const { sequencer } = this.session!
    const connection = Math.max(sequencer.connection, floor) + 1
    this.owesGreeting = true
    // Nothing has been acknowledged, so the client will report all that was sent as missing.
    if (sequencer instanceof UnreliableSequencer) return void (sequencer.connection = connection)
    const { view } = this.replicator!
    view.reset()
    this.forgetOutgoing()
    this.start(connection, view)
    for (const message of this.handshakeBacklog!.messages) this.outbox.enqueue(message, true)
  }

  private start(connection: number, view: View): void {
    this.session = new Session(connection, 'server', this.settings, this.host.world.layout.toServer)
    this.session.sequencer.advance(this.now)
    this.replicator = new Replicator(this.host, view, this.settings, this.outbox.records, this.priority)
    this.replicator.meter = this.meter
  }
}
