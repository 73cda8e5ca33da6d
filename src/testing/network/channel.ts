import { demand, show } from '../../bits/fault.js'
import { isUint8Array } from '../../bits/input.js'
import { Bottleneck, type Medium } from './bottleneck.js'
import type { Fate } from './fate.js'

/** One direction of a connection over a simulated network. */
export interface NetworkChannel {
  /** Sends a copy of the packet, under the conditions of the moment when the `rate` lets it through. */
  readonly send: (packet: Uint8Array) => void
  /** Takes the packets that have arrived by now, in the order of their arrival. */
  readonly receive: () => Uint8Array<ArrayBuffer>[]
  /** How many packets are queued, on their way or waiting to be received. */
  readonly inFlight: number
  /** The bytes that wait for the `rate`, like a socket's `bufferedAmount`. */
  readonly queuedBytes: number
  /** How many packets did not fit in the `queue`, since the channel was made. `stats.lost` leaves them out. */
  readonly dropped: number
  /** Totals since the channel was made. */
  readonly stats: ChannelStats
}

/** What was sent into a {@link NetworkChannel}, and what became of it. */
export interface ChannelStats {
  readonly packets: number
  readonly bytes: number
  /** On a reliable channel, the tries that had to be made again. */
  readonly lost: number
  /** The packets that the network duplicated. */
  readonly repeated: number
}

interface Flight {
  readonly packet: Uint8Array<ArrayBuffer>
  /** When it arrives, or for a packet that has to be sent again, when that happens. */
  due: number
  isLost: boolean
}

export function createChannel(medium: Medium, fate: Fate, isReliable: boolean): NetworkChannel {
  const flights: Flight[] = []
  /** Jitter lets unreliable packets overtake. They are sorted once for each `receive`, not on each `send`. */
  let isInOrder = true
  const stats = { packets: 0, bytes: 0, lost: 0, repeated: 0 }
  const bottleneck = new Bottleneck(medium, isReliable ? sendReliably : sendUnreliably)
  let dropped = 0

  function sendReliably(packet: Uint8Array<ArrayBuffer>): void {
    flights.push(attempt({ packet, due: 0, isLost: false }, medium.now))
  }

  function sendUnreliably(packet: Uint8Array<ArrayBuffer>): void {
    const { now, conditions } = medium
    if (fate.loses(conditions)) return void stats.lost++
    const isRepeated = fate.happens(conditions.repeats)
    if (isRepeated) stats.repeated++
    for (let copies = isRepeated ? 2 : 1; copies > 0; copies--) {
      const due = now + fate.travelTicks(conditions)
      if (due < (flights.at(-1)?.due ?? due)) isInOrder = false
      flights.push({ packet: copies > 1 ? packet.slice() : packet, due, isLost: false })
    }
  }

  // As in TCP, a loss costs a round trip, and holds up everything behind it.
  function attempt(flight: Flight, sentAt: number): Flight {
    const { conditions } = medium
    flight.isLost = fate.loses(conditions)
    if (flight.isLost) stats.lost++
    flight.due = sentAt + (flight.isLost ? 2 * conditions.delay + 1 : fate.travelTicks(conditions))
    return flight
  }

  return {
    send(packet) {
      demand(isUint8Array(packet), 'send', `the packet must be a Uint8Array, got ${show(packet)}`)
      stats.packets++
      stats.bytes += packet.length
      if (isReliable || bottleneck.hasRoomFor(packet)) bottleneck.enqueue(new Uint8Array(packet))
      else dropped++
    },
    receive() {
      if (!isInOrder) flights.sort((a, b) => a.due - b.due)
      isInOrder = true
      for (const flight of flights)
        while (flight.isLost && flight.due <= medium.now) attempt(flight, flight.due)
      const waiting = flights.findIndex(({ due }) => due > medium.now)
      return flights.splice(0, waiting < 0 ? flights.length : waiting).map(({ packet }) => packet)
    },
    get inFlight() {
      return bottleneck.queuedPackets + flights.length
    },
    get queuedBytes() {
      return bottleneck.queuedBytes
    },
    get dropped() {
      return dropped
    },
    get stats() {
      return { ...stats }
    },
  }
}
