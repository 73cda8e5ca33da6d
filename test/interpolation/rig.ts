import { f64, u32 } from 'bitloom'
import {
  component,
  createClient,
  createPlayback,
  createServer,
  protocol,
  type PlaybackOptions,
} from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'

export const Cart = component({ x: f64 }, { condition: 'onChange' })
/** Gets a record in every tick, at rest too. */
const Rock = component({ x: f64 })
export const Game = protocol({ components: { cart: Cart, rock: Rock }, toClient: { boom: u32 } })
export const TRANSPORTS = ['reliable', 'unreliable'] as const

interface Setup extends PlaybackOptions<typeof Game> {
  transport?: (typeof TRANSPORTS)[number]
  network?: NetworkOptions
  link?: { bytesPerTick?: number; maxPacketBytes?: number }
}

/** A server, a client and a playback over a simulated network. `log` has what the listeners were told. */
export function rig({ transport = 'unreliable', network: conditions, link: limits, ...options }: Setup = {}) {
  const network = simulatedNetwork(conditions)
  const [down, up] = [network.channel(transport), network.channel(transport)]
  const client = createClient(Game, { transport })
  const playback = createPlayback(client, options)
  const server = createServer(Game)
  const log: string[] = []
  for (const type of ['cart', 'rock'] as const) {
    playback.onSpawn(type, ({ id }) => log.push(`spawn ${id}`))
    playback.onRemove(type, ({ id }, reason) => log.push(`${reason} ${id}`))
  }
  playback.onMessage('boom', (value) => log.push(`boom ${value}`))

  const world = {
    network,
    client,
    playback,
    log,
    server,
    link: server.connect('ann', { transport, ...limits }),
    x: (id: number) => playback.entities.get(id)?.state.x,
    /** `route` may drop or hold the server's packets. */
    exchange(route = (packets: Uint8Array[]) => packets) {
      const packets: Uint8Array[] = []
      for (let packet; (packet = world.link.nextPacket());) packets.push(packet)
      for (const packet of route(packets)) down.send(packet)
      for (const packet of down.receive()) client.receive(packet)
      for (let packet; (packet = client.nextPacket());) up.send(packet)
      for (const packet of up.receive()) world.link.receive(packet)
    },
    tick(route?: (packets: Uint8Array[]) => Uint8Array[]) {
      world.server.tick()
      world.exchange(route)
      network.tick()
    },
    /** Four frames, which take `ticks` together. */
    frames(each?: () => void, ticks = 1) {
      for (let frame = 0; frame < 4; frame++) {
        playback.advance(ticks / 4)
        each?.()
      }
    },
    play(ticks: number, step?: () => void, each?: () => void) {
      for (let count = 0; count < ticks; count++) {
        step?.()
        world.tick()
        world.frames(each)
      }
    },
    reconnect(to?: typeof server) {
      client.disconnect()
      world.server = to ?? world.server
      world.link = world.server.connect('ann', { transport, ...limits })
    },
  }
  return world
}

export function dice(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1)
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
}

export const stepsOf = (values: number[]) => values.slice(1).map((value, at) => value - values[at]!)
