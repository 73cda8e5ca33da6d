import {
  createClient,
  createServer,
  protocol,
  type AnyComponent,
  type LinkOptions,
  type Protocol,
} from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { randomOf } from './model/damage.js'
import { deliver, drain, join } from './pair.js'

/** Bytes that no delta can shorten. */
export function noise(length: number, seed = 1): Uint8Array {
  return Uint8Array.from({ length }, randomOf(seed))
}

/** A world of one component, `thing`, on a perfect network. */
export const worldOf = <C extends AnyComponent>(thing: C, options: LinkOptions) =>
  join(createServer(protocol({ components: { thing } })), 'alice', options)

/** One client on a simulated network. It may have its own build of the protocol. */
export function remote<P extends Protocol>(
  game: P,
  options: LinkOptions,
  conditions: NetworkOptions = {},
  clientGame = game,
) {
  const { transport } = options
  const server = createServer(game)
  const link = server.connect('alice', options)
  const client = createClient(clientGame, { transport })
  const network = simulatedNetwork(conditions)
  const [down, up] = [network.channel(transport), network.channel(transport)]
  /** Gives the issues of the server's ticks. */
  const run = (ticks = 1) =>
    Array.from({ length: ticks }).flatMap(() => {
      deliver(up.receive(), link)
      const issues = server.tick()
      for (const packet of drain(link)) down.send(packet)
      deliver(down.receive(), client)
      for (const packet of drain(client)) up.send(packet)
      network.tick()
      return issues
    })
  return { server, link, client, run, stateOf: (id: number) => client.entities.get(id)?.state }
}
