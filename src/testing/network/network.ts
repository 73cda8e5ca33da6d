import { demandInteger, demandOneOf, demandOptions } from '../../bits/fault.js'
import type { Transport } from '../../replication/connection/api.js'
import type { Medium } from './bottleneck.js'
import { createChannel, type NetworkChannel } from './channel.js'
import { PERFECT, withChanges, type NetworkConditions } from './conditions.js'
import { Fate } from './fate.js'

/** Settings for {@link simulatedNetwork}. */
export interface NetworkOptions extends NetworkConditions {
  /** A 32-bit integer. The same seed and the same calls give the same run. Default: 1. */
  readonly seed?: number | undefined
}

/** A clock and conditions, shared by any number of one-way channels. */
export interface SimulatedNetwork {
  /**
   * Opens one direction of a connection. An `'unreliable'` channel, the default, behaves like UDP. A
   * `'reliable'` one delivers every packet once and in order, and turns a loss into a round trip of delay.
   */
  readonly channel: (transport?: Transport) => NetworkChannel
  /** Changes the given conditions and keeps the others. Packets that have left the queue keep their arrival times. */
  readonly configure: (changes: NetworkConditions) => void
  /** Moves time on by one tick. */
  readonly tick: () => void
  /** The ticks so far. */
  readonly now: number
}

/**
 * A seeded network that loses, delays, repeats, reorders and queues packets. It has no timers: time passes
 * when you call `tick`. Each channel has its own dice and queue, so traffic on one never affects another.
 *
 * @example
 * const network = simulatedNetwork({ seed: 7, loss: 0.1, delay: 3, jitter: 2 })
 * const toClient = network.channel()
 * toClient.send(packet)
 * network.tick()
 * for (const arrived of toClient.receive()) client.receive(arrived)
 */
export function simulatedNetwork(options: NetworkOptions = {}): SimulatedNetwork {
  const { seed = 1, ...conditions } = demandOptions(options, 'simulatedNetwork')
  demandInteger('simulatedNetwork', 'seed', seed, -(2 ** 31), 2 ** 32 - 1)
  const medium: Medium = {
    now: 0,
    conditions: withChanges(PERFECT, conditions, 'simulatedNetwork'),
    backlogged: new Set(),
  }
  let channels = 0

  function drainQueues(): void {
    for (const bottleneck of medium.backlogged) bottleneck.drain()
  }

  return {
    channel(transport = 'unreliable') {
      demandOneOf('channel', 'the transport', transport, ['reliable', 'unreliable'])
      return createChannel(medium, new Fate(seed, channels++), transport === 'reliable')
    },
    configure(changes) {
      medium.conditions = withChanges(medium.conditions, changes, 'configure')
      drainQueues()
    },
    tick() {
      medium.now++
      drainQueues()
    },
    get now() {
      return medium.now
    },
  }
}
