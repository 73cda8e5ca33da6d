import { demand, fail, toIssue } from '../../bits/fault.js'
import { asBytes, type BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { WordReader } from '../../bits/word-reader.js'
import { left, right, type Either } from '../../runtime/either.js'
import type { CloseCause, LinkStats, Transport } from './api.js'
import { MAX_PACKET_BYTES } from './limits.js'
import { ListenerQueue, type ListenerCalls } from './listeners.js'
import { Outbox } from './outbox.js'
import type { Session } from './session.js'
import type { Settings } from './settings.js'
import type { Supervised, Supervisor } from './supervisor.js'

/** Applies a packet that has been read in full. Returns the function that calls its listeners, if there are any. */
export type Commit = () => ListenerCalls | undefined

/** Readers to reuse. It is a stack because a user's conversion may call `receive` on another endpoint. */
const idleReaders: WordReader[] = []

/**
 * The code that a link and a client share: the byte budget, handed-back packets, statistics, heartbeats and safe
 * reading.
 */
export abstract class BaseEndpoint implements Supervised {
  readonly transport: Transport
  protected outbox: Outbox
  protected abstract session: Session | undefined
  /** What is left of `bytesPerTick`. */
  protected budget: number
  private lastPacket: Uint8Array<ArrayBuffer> | undefined = undefined
  private lastSentAt = 0
  private isHandedBack = false
  protected heardAt: number
  protected supervisor: Supervisor | undefined = undefined
  private heartbeatAt = -Infinity
  protected readonly listenerQueue = new ListenerQueue()
  private readonly counts = {
    bytesSent: 0,
    bytesReceived: 0,
    packetsSent: 0,
    packetsReceived: 0,
    packetsDiscarded: 0,
  }

  constructor(
    protected readonly settings: Settings,
    protected now: number,
  ) {
    this.transport = settings.transport
    this.outbox = new Outbox(settings)
    this.budget = settings.bytesPerTick
    this.heardAt = this.lastSentAt = now
  }

  get stats(): LinkStats {
    const { roundTripTicks, loss = 0, packetsLost = 0 } = this.session?.sequencer ?? {}
    return {
      roundTripTicks,
      loss,
      silentTicks: Math.round(this.now - this.heardAt),
      ...this.counts,
      packetsLost,
      queuedBytes: this.outbox.queuedBytes,
    }
  }

  nextPacket(): Uint8Array<ArrayBuffer> | undefined {
    const packet = this.isHandedBack
      ? this.lastPacket
      : this.build(Math.min(this.settings.packetBytes, this.budget))
    if (!packet || packet.length > this.budget) return undefined
    this.lastPacket = packet
    this.lastSentAt = this.now
    this.isHandedBack = false
    this.budget -= packet.length
    this.counts.bytesSent += packet.length
    this.counts.packetsSent++
    return packet
  }

  handBack(packet: Uint8Array): void {
    if (this.isClosed()) return
    const isLatest = packet !== undefined && packet === this.lastPacket && !this.isHandedBack
    demand(isLatest, 'handBack', 'only the latest packet can be handed back, and only once')
    this.isHandedBack = true
    if (this.lastSentAt === this.now) this.budget += packet.length
    this.counts.bytesSent -= packet.length
    this.counts.packetsSent--
  }

  receive(packet: BytesLike): Either<CodecIssue, 'accepted' | 'ignored'> {
    const input = idleReaders.pop() ?? new WordReader()
    let commit: Commit | undefined
    try {
      const bytes = asBytes(packet)
      this.counts.bytesReceived += bytes.length
      if (bytes.length > MAX_PACKET_BYTES) {
        fail('limit_exceeded', `a packet of ${bytes.length} bytes is larger than ${MAX_PACKET_BYTES}`)
      }
      commit = this.read(input.open(bytes))
    } catch (thrown) {
      this.counts.packetsDiscarded++
      return left(toIssue(thrown))
    } finally {
      idleReaders.push(input)
    }
    if (!commit) {
      this.counts.packetsDiscarded++
      return right('ignored')
    }
    this.counts.packetsReceived++
    this.heardAt = this.now
    const listenerCalls = commit()
    if (listenerCalls) this.listenerQueue.run(listenerCalls)
    return right('accepted')
  }

  supervise(supervisor: Supervisor): void {
    this.supervisor = supervisor
    this.heardAt = this.now
  }

  abstract skipFrame(): void
  abstract end(cause: CloseCause): void
  abstract report(error: unknown): void

  protected get isTimedOut(): boolean {
    return (
      this.now - this.heardAt >= (this.supervisor?.timeoutTicks ?? this.settings.timeoutTicks ?? Infinity)
    )
  }

  protected advance(now: number): void {
    this.now = now
    this.budget = this.settings.bytesPerTick
    this.session?.sequencer.advance(now)
    if (now > this.outbox.nextExpiry) this.outbox.dropExpired(now)
    const period = this.supervisor?.heartbeatTicks ?? this.settings.heartbeatTicks
    if (period === undefined) return
    // Silence counts too, since a peer need not answer other packets.
    const quietSince = Math.max(Math.min(this.lastSentAt, this.heardAt), this.heartbeatAt)
    if (now - quietSince < period) return
    this.heartbeatAt = now
    this.session?.sequencer.heartbeat()
  }

  /** Drops every message and record that waits to be sent or acknowledged. */
  protected forgetOutgoing(): void {
    this.outbox = new Outbox(this.settings)
    this.isHandedBack = false
  }

  protected isClosed(): boolean {
    return false
  }

  protected abstract build(size: number): Uint8Array<ArrayBuffer> | undefined

  /**
   * Decodes a packet without applying it. Returns `undefined` for a packet to ignore, and throws a `Fault` for a bad
   * one.
   */
  protected abstract read(input: WordReader): Commit | undefined
}
