import type { Client, Endpoint, Protocol } from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'

/** Holds packets between a timed span and the network. It keeps its array, so a timed span allocates nothing for it. */
class Mailbox {
  private readonly packets: (Uint8Array | undefined)[] = []
  private count = 0

  /** Takes all that an endpoint has to send. */
  collect(sender: Endpoint): void {
    for (let packet; (packet = sender.nextPacket());) this.packets[this.count++] = packet
  }

  /** Hands over what `put` left here. */
  deliver(receiver: Endpoint): void {
    for (let at = 0; at < this.count; at++) {
      const result = receiver.receive(this.packets[at]!)
      if (result._tag === 'Left') throw new Error(result.left.message)
    }
    this.count = 0
  }

  put(packets: readonly Uint8Array[]): void {
    for (const packet of packets) this.packets[this.count++] = packet
  }

  take(): Uint8Array[] {
    const packets = this.packets.slice(0, this.count) as Uint8Array[]
    this.packets.fill(undefined)
    this.count = 0
    return packets
  }
}

/** A client and its path to the server. Without `conditions`, packets are handed straight over, as Colyseus's are. */
export class Peer<P extends Protocol> {
  readonly fromServer = new Mailbox()
  readonly toServer = new Mailbox()
  private readonly fromClient = new Mailbox()
  private readonly toClient = new Mailbox()
  private readonly path

  constructor(
    readonly client: Client<P>,
    conditions: NetworkOptions | undefined,
  ) {
    const network = conditions && simulatedNetwork(conditions)
    this.path = network && { network, down: network.channel(), up: network.channel() }
  }

  carryDown(packets: readonly Uint8Array[]): void {
    if (this.path) packets.forEach(this.path.down.send)
    this.toClient.put(this.path?.down.receive() ?? packets)
  }

  /** The client's own work in a tick. */
  answer(): void {
    this.toClient.deliver(this.client)
    this.fromClient.collect(this.client)
  }

  /** Also ends the network's tick. */
  carryUp(): void {
    const packets = this.fromClient.take()
    if (this.path) packets.forEach(this.path.up.send)
    this.path?.network.tick()
    this.toServer.put(this.path?.up.receive() ?? packets)
  }
}
