import { quantized, string, u8 } from 'bitloom'
import {
  component,
  createClient,
  createServer,
  entityId,
  initialOnly,
  ownerOnly,
  protocol,
  unreliable,
  type Endpoint,
  type LinkOptions,
  type Protocol,
  type Server,
} from 'bitloom/replication'
import { valueOf } from '../support/bytes.js'

const Unit = component(
  { name: initialOnly(string()), x: quantized({ min: 0, max: 1000, step: 1 }), hp: u8, ammo: ownerOnly(u8) },
  { condition: 'onChange' },
)
const Sign = component({ text: string(), about: entityId }, { condition: 'onChange' })
const messages = { chat: string(), ping: unreliable(u8) }
export const Game = protocol({
  components: { unit: Unit, sign: Sign },
  toServer: messages,
  toClient: messages,
})

export const unit = (name = 'a') => ({ name, x: 0, hp: 100, ammo: 30 })
export const transports = ['reliable', 'unreliable'] as const

export function drain(from: Pick<Endpoint, 'nextPacket'>): Uint8Array[] {
  const packets = []
  for (let packet; (packet = from.nextPacket());) packets.push(packet)
  return packets
}

export const deliver = (packets: Uint8Array[], to: Pick<Endpoint, 'receive'>) =>
  packets.map((packet) => valueOf(to.receive(packet)))

/** A client on a perfect network, which a test can interrupt. */
export function join<P extends Protocol>(server: Server<P>, name: string, options: LinkOptions) {
  const link = server.connect(name, options)
  const client = createClient(server.protocol, { transport: options.transport })
  /** Carries packets both ways, and gives the server's. */
  const exchange = () => {
    const packets = drain(link)
    deliver(packets, client)
    deliver(drain(client), link)
    return packets
  }
  const run = (ticks = 1) =>
    Array.from({ length: ticks }).flatMap(() => {
      server.tick()
      return exchange()
    })
  /** Ticks, and gives the packets instead of delivering them. */
  const intercept = () => {
    server.tick()
    return drain(link)
  }
  return {
    server,
    link,
    client,
    exchange,
    run,
    intercept,
    stateOf: (id: number) => client.entities.get(id)?.state,
  }
}

export const pair = (options: LinkOptions) => join(createServer(Game), 'alice', options)
