import { createClient, createServer } from 'bitloom/replication'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { issueOf, toHex, valueOf } from '../support/bytes.js'
import { forge, seal } from './forge.js'
import { weigh } from './model/weigh.js'
import { deliver, drain, Game, join, pair, transports, unit } from './pair.js'

const hexOf = (packets: Uint8Array[]) => packets.map(toHex)
const END = '010'
/** The entry that spawns `unit()` as entity `id` for a stranger, after its step. */
const spawn = (packet: ReturnType<typeof forge>, id = 1, x = 0) =>
  packet
    .bits('000')
    .uint(id - 1, 5)
    .uint(0, 2)
    .count(id)
    .bits('0 00 0')
    .golomb(8, 3)
    .uint(1, 8)
    .uint(97, 8)
    .uint(x, 10)
    .uint(100, 8)

/** The code of a symbol for a resting group of two lanes, built as the reference says. */
function restingCode(wanted: number): string {
  const digits = [54, 3, 3, 4]
  const symbols = Array.from({ length: 15 }, (_, at) => {
    const [low, high] = [(at + 1) & 3, (at + 1) >> 2]
    const weight = digits[low]! * digits[high]! * 64 * [2, 1, 2][Number(low === 3) + Number(high === 3)]!
    return { symbol: at + 1, weight, length: 10 }
  }).concat({ symbol: 64, weight: 4096, length: 10 })
  for (let room = 1 - symbols.length / 1024; room > 0;) {
    const best = symbols
      .filter(({ length }) => 2 ** -length <= room)
      .reduce((a, b) => (b.weight * 2 ** b.length > a.weight * 2 ** a.length ? b : a))
    room -= 2 ** -best.length--
  }
  const codes: string[] = []
  for (const { symbol, length } of symbols.sort((a, b) => a.length - b.length)) {
    const all = Array.from({ length: 2 ** length }, (_, number) =>
      [...number.toString(2).padStart(length, '0')].reverse().join(''),
    )
    codes.push(all.find((code) => !codes.some((earlier) => code.startsWith(earlier)))!)
    if (symbol === wanted) break
  }
  return codes.at(-1)!
}

describe('the bytes, as the reference gives them', () => {
  it('on a reliable transport', () => {
    const { server, link, client, intercept } = pair({ transport: 'reliable' })
    const state = unit()
    const id = server.spawn('unit', state)
    expect(hexOf(drain(client))).toEqual(hexOf([forge().greeting(Game.fingerprint, 0, 0).toBytes()]))
    const start = (sequence: number) => forge().reliable(1, sequence).bits('0 1 0 0').bits('1 1 1')
    const first = forge().greeting(Game.fingerprint, 0, 1).reliable(1, 0).bits('0 1 1 0')
    const expected = [
      spawn(first.bits('1 1 1')).bits(END).bits('0'),
      // One bit of the mask toggles. x moves by 1, which is the digit 1 of the first lane.
      start(1).bits('01').golomb(0, 0).golomb(0, 2).bits('1 1').bits(restingCode(1)).bits(END).bits('0'),
      start(2).bits('000').uint(0, 5).uint(3, 2).bits('00').bits(END),
    ]
    expected[2]!.bits('11 0 0 1').golomb(1, 0).golomb(2, 3).uint(0x610101, 24).bits('0')
    const actual = [0, 1].flatMap((x) => ((state.x = x), intercept()))
    server.despawn(id)
    link.send('chat', 'a')
    expect(hexOf([...actual, ...intercept()])).toEqual(hexOf(expected.map((packet) => packet.toBytes())))
  })

  it('on an unreliable transport', () => {
    const { server, link, client, intercept } = pair({ transport: 'unreliable' })
    const state = unit()
    server.spawn('unit', state)
    const first = forge()
      .greeting(Game.fingerprint, 1, 1)
      .bits('0 0')
      .count(1)
      .bits('1')
      .count(0)
      .golomb(0, 3)
    const greeting = intercept()
    expect(hexOf(greeting)).toEqual(
      hexOf([spawn(first.golomb(0, 3).bits('1 1')).bits(END).bits('0').sealed()]),
    )
    deliver(greeting, client)
    client.send('ping', 7)
    const acknowledging = () => forge().bits('0 1').count(1).golomb(0, 0).bits('1 0')
    const digest = Buffer.from(greeting[0]!).readUInt32LE(greeting[0]!.length - 4)
    const answer = acknowledging().bits('1').uint(digest, 32).bits('1').count(0).golomb(0, 3)
    const sealed = answer.bits('10').golomb(1, 3).uint(0x0702, 16).bits('0').sealed()
    expect(hexOf(drain(client))).toEqual(hexOf([sealed]))
    deliver([sealed], link)
    state.hp = 99
    const second = acknowledging().count(2).bits('1').count(1).golomb(0, 3).golomb(0, 3).bits('1 1')
    // hp falls by 1, which is the digit 2 of the second lane.
    second.bits('01').golomb(0, 0).golomb(0, 2).bits('1 1').bits(restingCode(8)).bits(END).bits('0')
    expect(hexOf(intercept())).toEqual(hexOf([second.sealed()]))
  })
})

describe('bad packets', () => {
  it('name another version or transport', () => {
    const link = createServer(Game).connect('alice', { transport: 'reliable' })
    expect(issueOf(link.receive(forge().greeting(Game.fingerprint, 0, 0, 1).toBytes())).message).toContain(
      'version 1',
    )
    const greeting = createClient(Game, { transport: 'unreliable' }).nextPacket()!
    expect(issueOf(link.receive(greeting))).toMatchObject({
      code: 'protocol_mismatch',
      message: "the peer's transport is unreliable, not reliable",
    })
  })

  it('cannot acknowledge what was not sent, run ahead of the window, or grow a message without end', () => {
    const { link } = pair({ transport: 'unreliable' })
    const fragment = (sequence: number, index: number) =>
      forge()
        .bits('0 0 1')
        .uint(0, 32)
        .bits('1')
        .count(sequence)
        .golomb(0, 3)
        .fragment(index, false, new Uint8Array(512))
        .bits('0')
        .sealed()
    valueOf(link.receive(forge().bits('0 0 1').uint(0, 32).bits('0 0').sealed()))
    const boast = forge().bits('0 1').count(1).golomb(0, 0).bits('0 0').bits('0 0 0').sealed()
    expect(issueOf(link.receive(boast)).code).toBe('protocol_violation')
    expect(issueOf(link.receive(fragment(0, 1024))).code).toBe('protocol_violation')
    for (let index = 0; index < 2048; index++) {
      valueOf(link.receive(fragment(index, index)))
      drain(link)
    }
    expect(issueOf(link.receive(fragment(2048, 2048))).code).toBe('limit_exceeded')
    expect(weigh(link)).toBeLessThan(2.5 * 2 ** 20)
  })

  it('are refused whole when a late part holds a code that no value has', () => {
    const { client } = pair({ transport: 'reliable' })
    const packet = spawn(
      forge().greeting(Game.fingerprint, 0, 1).reliable(1, 0).bits('0 1 0 0').bits('1 1 1'),
    )
    spawn(packet.golomb(2, 0), 2, 1001).bits(END).bits('0')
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
