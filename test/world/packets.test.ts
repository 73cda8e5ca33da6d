import { createClient, createServer } from 'bitloom/replication'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { issueOf, toHex, valueOf } from '../support/bytes.js'
import { forge, seal } from './forge.js'
import { weigh } from './model/weigh.js'
import { deliver, drain, Game, join, pair, transports, unit } from './pair.js'

const hexOf = (packets: Uint8Array[]) => packets.map(toHex)
/** The body that spawns `unit()` as entity 1 for a client that does not own it. */
const spawn = (packet: ReturnType<typeof forge>) =>
  packet.bits('00 00').count(1).bits('0 0').golomb(8, 3).uint(1, 8).uint(97, 8).uint(0, 10).uint(100, 8)

describe('the bytes, as the reference gives them', () => {
  it('on a reliable transport', () => {
    const { server, link, client, intercept } = pair({ transport: 'reliable' })
    const state = unit()
    const id = server.spawn('unit', state)
    expect(hexOf(drain(client))).toEqual(hexOf([forge().greeting(Game.fingerprint, 0, 0).toBytes()]))
    const start = (sequence: number) => forge().uint(2, 8).uint(sequence, 8).bits('0 1 0').bits('0')
    const first = forge().greeting(Game.fingerprint, 0, 1).uint(2, 8).uint(0, 8).bits('0 1 1').bits('0')
    const end = '1 0011 0'
    const expected = [
      spawn(first.bits('1')).bits(end),
      // x moves by 5, whose zigzag form is 10, in the order 3. The third time, that is predicted.
      ...[1, 2].map((sequence) =>
        start(sequence).bits('1 01 1').golomb(3, 0).golomb(10, 3).bits('0').bits(end),
      ),
      start(3).bits('1 1 1').golomb(0, 0).golomb(0, 0).bits('0').bits(end),
    ]
    const actual = [0, 5, 10, 15].flatMap((x) => ((state.x = x), intercept()))
    server.despawn(id)
    link.send('chat', 'a')
    expected.push(
      start(4).bits('1 0010').bits('1 0011').bits('11 0 1').golomb(2, 3).uint(0x610101, 24).bits('0'),
    )
    expect(hexOf([...actual, ...intercept()])).toEqual(hexOf(expected.map((packet) => packet.toBytes())))
  })

  it('on an unreliable transport', () => {
    const { server, link, client, intercept } = pair({ transport: 'unreliable' })
    const state = unit()
    server.spawn('unit', state)
    const first = forge().greeting(Game.fingerprint, 1, 1).bits('0 0 1').count(0).count(1).golomb(1, 3)
    const greeting = intercept()
    expect(hexOf(greeting)).toEqual(hexOf([spawn(first.bits('1 0')).bits('1 0 0011 0').sealed()]))
    deliver(greeting, client)
    client.send('ping', 7)
    const answer = forge()
      .bits('0 1')
      .count(0)
      .bits('0 1')
      .count(0)
      .bits('10')
      .golomb(1, 3)
      .uint(0x0702, 16)
      .bits('0')
      .sealed()
    expect(hexOf(drain(client))).toEqual(hexOf([answer]))
    deliver([answer], link)
    state.hp = 99
    const second = forge().bits('0 1').count(0).bits('0 1').count(1).count(2).golomb(1, 3)
    expect(hexOf(intercept())).toEqual(
      hexOf([second.bits('1 0 01 0 1').golomb(0, 0).golomb(1, 0).bits('1 0 0011 0').sealed()]),
    )
  })
})

describe('bad packets', () => {
  it('name another version or transport', () => {
    const link = createServer(Game).connect('alice', { transport: 'reliable' })
    expect(issueOf(link.receive(forge().greeting(Game.fingerprint, 0, 0, 2).toBytes())).message).toContain(
      'version 2',
    )
    const greeting = createClient(Game, { transport: 'unreliable' }).nextPacket()!
    expect(issueOf(link.receive(greeting))).toMatchObject({
      code: 'protocol_mismatch',
      message: "the peer's transport is unreliable, not reliable",
    })
  })

  it('cannot acknowledge what was not sent, run ahead of the window, or grow a message without end', () => {
    const { link } = pair({ transport: 'unreliable' })
    const piece = (sequence: number, index: number) =>
      forge().bits('0 0 1').count(sequence).piece(index, false, new Uint8Array(512)).bits('0').sealed()
    expect(issueOf(link.receive(forge().bits('0 1').count(0).bits('0 0').sealed())).code).toBe(
      'protocol_violation',
    )
    expect(issueOf(link.receive(piece(0, 1024))).code).toBe('protocol_violation')
    for (let index = 0; index < 2048; index++) valueOf(link.receive(piece(index, index)))
    expect(issueOf(link.receive(piece(2048, 2048))).code).toBe('limit_exceeded')
    expect(weigh(link)).toBeLessThan(2.5 * 2 ** 20)
  })

  it('are refused whole when a late part holds a code that no value has', () => {
    const { client } = pair({ transport: 'reliable' })
    const packet = spawn(forge().greeting(Game.fingerprint, 0, 1).uint(2, 16).bits('0 1 0 0 1'))
    packet
      .bits('1 0000')
      .count(2)
      .bits('0 0')
      .golomb(0, 3)
      .uint(0, 8)
      .uint(1001, 10)
      .uint(0, 8)
      .bits('1 0011 0')
    expect(issueOf(client.receive(packet.toBytes()))).toMatchObject({ code: 'out_of_range', path: ['x'] })
    expect([client.connected, client.entities.size]).toEqual([false, 0])
  })

  describe.each(transports)('on a %s transport', (transport) => {
    /** A world with a packet under way in each direction. */
    function busy() {
      const alice = pair({ transport })
      const { server, link, client } = alice
      const bob = join(server, 'bob', { transport })
      const state = unit()
      const heard: unknown[] = []
      server.spawn('unit', state)
      const gone = server.spawn('unit', unit())
      server.onMessage('chat', (text) => heard.push(text))
      client.onMessage('chat', (text) => heard.push(text))
      alice.run(3)
      Object.assign(state, { x: 9, hp: 9 })
      server.despawn(gone)
      server.spawn('sign', { text: 'new', about: 1 })
      link.send('chat', 'down')
      client.send('chat', 'up')
      const view = () => structuredClone([client.entities, client.tick, heard])
      const routes = [
        [alice.intercept()[0]!, client],
        [drain(client)[0]!, link],
      ] as const
      const finish = () => {
        for (const [packet, to] of routes) expect(deliver([packet], to)).toEqual(['accepted'])
        expect([alice.stateOf(1), heard]).toEqual([{ name: 'a', x: 9, hp: 9 }, ['down', 'up']])
      }
      return { bob, routes, view, finish }
    }
    const isAccepted = (result: ReturnType<ReturnType<typeof pair>['link']['receive']>) =>
      result._tag === 'Right' && result.right === 'accepted'

    it('change nothing when truncated, extended, oversized, repeated or not bytes', () => {
      const { routes, view, finish } = busy()
      const before = view()
      for (const [packet, to] of routes) {
        const cuts = Array.from(packet, (_, length) => packet.subarray(0, length))
        for (const bad of [...cuts, Uint8Array.of(...packet, 0)])
          expect(isAccepted(to.receive(bad))).toBe(false)
        expect(issueOf(to.receive(new Uint8Array(65_537))).code).toBe('limit_exceeded')
        expect(issueOf(to.receive('text' as never)).code).toBe('wrong_type')
      }
      expect(view()).toEqual(before)
      finish()
      const after = view()
      for (const [packet, to] of routes) expect(isAccepted(to.receive(packet))).toBe(false)
      expect(view()).toEqual(after)
    })

    it('never throw, change state in part or disturb another link when damaged behind a valid checksum', () => {
      const flips = fc.array(fc.noBias(fc.nat(1000)), { minLength: 1, maxLength: 4 })
      const property = fc.property(fc.nat(1), flips, (direction, bits) => {
        const { bob, routes, view, finish } = busy()
        const [packet, to] = routes[direction]!
        const damaged = packet.slice(0, transport === 'reliable' ? undefined : -4)
        for (const bit of bits) damaged[(bit >> 3) % damaged.length]! ^= 1 << (bit & 7)
        const before = view()
        if (!isAccepted(to.receive(transport === 'reliable' ? damaged : seal(damaged)))) {
          expect(view()).toEqual(before)
          finish()
        }
        bob.run()
        expect(bob.stateOf(1)).toEqual({ name: 'a', x: 9, hp: 9 })
      })
      fc.assert(property, { numRuns: 400 })
    })
  })
})
