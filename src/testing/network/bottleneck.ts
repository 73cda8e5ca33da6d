import type { Conditions } from './conditions.js'

/** What the channels of one network share. */
export interface Medium {
  now: number
  conditions: Conditions
  /** The bottlenecks in which packets wait. The network drains them when time passes or the rate changes. */
  readonly backlogged: Set<Bottleneck>
}

type Packet = Uint8Array<ArrayBuffer>

/** The start of a channel: a first-in, first-out queue that lets `rate` bytes through in each tick. */
export class Bottleneck {
  /** The bytes that have not gone through yet. Of a packet that is partly through, only the rest counts. */
  queuedBytes = 0
  private readonly packets: Packet[] = []
  /** How much of the first packet has gone through. */
  private headBytesSent = 0
  /** The bytes that went through in the tick `spentAt`. */
  private spent = 0
  private spentAt = 0

  /** `depart` gets each packet when its last byte has gone through. */
  constructor(
    private readonly medium: Medium,
    private readonly depart: (packet: Packet) => void,
  ) {}

  get queuedPackets(): number {
    return this.packets.length
  }

  /** False if the packet would leave more than `queue` bytes waiting. */
  hasRoomFor(packet: Uint8Array): boolean {
    return this.queuedBytes + packet.length - this.credit() <= this.medium.conditions.queue
  }

  enqueue(packet: Packet): void {
    this.packets.push(packet)
    this.queuedBytes += packet.length
    this.drain()
  }

  /** Lets through as much as the rate still allows in this tick. */
  drain(): void {
    const { packets, medium } = this
    let departed = 0
    // A stall holds empty packets too.
    while (departed < packets.length && medium.conditions.rate > 0) {
      const packet = packets[departed]!
      this.spend(Math.min(packet.length - this.headBytesSent, this.credit()))
      if (this.headBytesSent < packet.length) break
      this.headBytesSent = 0
      departed++
      this.depart(packet)
    }
    packets.splice(0, departed)
    if (packets.length > 0) medium.backlogged.add(this)
    else medium.backlogged.delete(this)
  }

  /** The bytes that may still go through in this tick. What earlier ticks left unused is gone. */
  private credit(): number {
    return Math.max(0, this.medium.conditions.rate - this.spentNow())
  }

  private spentNow(): number {
    return this.spentAt === this.medium.now ? this.spent : 0
  }

  private spend(bytes: number): void {
    this.spent = this.spentNow() + bytes
    this.spentAt = this.medium.now
    this.headBytesSent += bytes
    this.queuedBytes -= bytes
  }
}
