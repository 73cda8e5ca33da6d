import { array, literal, optional } from 'bitloom'
import { component, createClient, createServer, protocol, reference } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { issueOf, valueOf } from '../support/bytes.js'
import { deliver, drain, Game, pair, transports, unit } from './pair.js'

function* withOneBitFlipped(packet: Uint8Array) {
  for (let bit = 0; bit < packet.length * 8; bit++) {
    yield packet.map((byte, at) => (at === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte))
  }
}

describe('a greeting', () => {
  it('is ignored if it is damaged on an unreliable transport', () => {
    const { link, client, intercept } = pair({ transport: 'unreliable' })
    const results = [
      ...deliver([...withOneBitFlipped(intercept()[0]!)], client),
      ...deliver([...withOneBitFlipped(client.nextPacket()!)], link),
    ]
    expect(new Set(results)).toEqual(new Set(['ignored']))
  })

  it('is a violation if it is damaged on a reliable one', () => {
    const { link, client } = pair({ transport: 'reliable' })
    const greeting = client.nextPacket()!
    greeting[8]! ^= 1
    expect(issueOf(link.receive(greeting)).code).toBe('protocol_violation')
  })

  it('of another build, arriving late, does not end a connection', () => {
    const { link, run } = pair({ transport: 'unreliable' })
    run()
    const stranger = createClient(protocol({ components: {} }), { transport: 'unreliable' })
    expect(valueOf(link.receive(stranger.nextPacket()!))).toBe('ignored')
  })
})

describe.each(transports)('on a %s transport', (transport) => {
  it.each(['server', 'client'])('the %s hears messages in order when a listener receives more', (side) => {
    const { server, link, client, run } = pair({ transport })
    run()
    const [from, to] = side === 'server' ? [client, link] : [link, client]
    const say = (...texts: string[]) => {
      for (const text of texts) from.send('chat', text)
      deliver(drain(from), to)
    }
    const heard: string[] = []
    const hear = (text: string) => {
      heard.push(text)
      if (text === 'one') say('three')
    }
    server.onMessage('chat', hear)
    client.onMessage('chat', hear)
    say('one', 'two')
    expect(heard).toEqual(['one', 'two', 'three'])
  })

  it('a client that disconnects follows a restarted server, and brings what it sent meanwhile', () => {
    const { server, client, run } = pair({ transport })
    server.spawn('unit', unit('old'))
    run(3)
    client.send('chat', 'dropped')
    client.disconnect()
    client.send('chat', 'kept')
    expect([client.connected, client.entities.size]).toEqual([false, 1])

    const log: string[] = []
    client.onRemove('unit', ({ state }, reason) => log.push(`${state.name} ${reason}`))
    client.onSpawn('unit', ({ state }) => log.push(state.name))
    const restarted = createServer(Game)
    restarted.onMessage('chat', (text) => log.push(text))
    restarted.spawn('unit', unit('new'))
    const link = restarted.connect('alice', { transport })
    restarted.tick()
    deliver(drain(link), client)
    deliver(drain(client), link)
    expect(log).toEqual(['old reconnected', 'new', 'kept'])
  })
})

it("shows a server's entities as plain data", () => {
  const server = createServer(Game)
  const id = server.spawn('unit', unit(), { owner: 'alice' })
  server.despawn(server.spawn('unit', unit()))
  server.setOwner(id, 'bob')
  server.tick()
  expect([...server.entities.values()]).toStrictEqual([{ id, type: 'unit', state: unit(), owner: 'bob' }])
})

describe('a mistake is named:', () => {
  const { server, link, client } = pair({ transport: 'reliable' })

  it('a misspelt option, which leaves the earlier link open', () => {
    const options = { transport: 'reliable', visibility: 'none' } as const
    expect(() => server.connect('alice', options)).toThrow(/^connect: .*visibility/)
    expect(link.closed).toBe(false)
    expect(() => server.spawn('unit', unit(), { ownerId: 'a' } as never)).toThrow(/^spawn: .*ownerId/)
  })

  it('a team that is no string, or a flag that is no boolean', () => {
    const id = server.spawn('unit', unit())
    expect(() => server.spawn('unit', unit(), { team: 1 as never })).toThrow('spawn: the team must be')
    expect(() => server.spawn('unit', unit(), { alwaysVisible: 1 as never })).toThrow('alwaysVisible must be')
    expect(() => server.setTeam(id, null as never)).toThrow('setTeam: the team must be')
    expect(() => server.setTeam(id + 1, 'red')).toThrow('setTeam: there is no entity')
    expect(() => link.setTeam(1 as never)).toThrow('setTeam: the team must be')
  })

  it('one id in place of a list', () => {
    expect(() => link.setVisible(5 as never)).toThrow('setVisible: expected a list of ids, got 5')
  })

  it('a message that the direction lacks, or that does not fit', () => {
    expect(() => client.send('hit' as never, 1 as never)).toThrow('no toServer message named "hit"')
    expect(() => link.send('ping', 300)).toThrow('ping: 300 does not fit')
  })

  it('reference() in place of entityId', () => {
    const Aims = protocol({ components: { aim: component({ target: optional(reference<object>()) }) } })
    expect(() => createServer(Aims).spawn('aim', { target: {} })).toThrow('target: in a world, use entityId')
  })
})

it('bounds the items that take no bits, which a packet could otherwise claim by the million', () => {
  const client = createClient(protocol({ components: {}, toServer: { ones: array(literal(1)) } }), {
    transport: 'reliable',
  })
  expect(client.send('ones', Array(256).fill(1))).toBe(true)
  expect(() => client.send('ones', Array(257).fill(1))).toThrow('more than 256 items take no bits')
})

it("refuses a client's misspelt option", () => {
  expect(() => createClient(Game, { transport: 'reliable', maxPacketSize: 99 } as never)).toThrow(
    'maxPacketSize',
  )
})
