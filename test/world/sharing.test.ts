import { createServer, type LinkOptions } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { sharing } from '../../src/replication/world/server/shared-deltas.js'
import { toHex } from '../support/bytes.js'
import { Game, join, unit } from './pair.js'

const LINKS = 4

/** A crowd that mostly just moves, so that links stay in step. Gives every link's packets, and what they shared. */
function play(options: LinkOptions, seed: number, isMeasured: boolean) {
  let state = seed
  const below = (limit: number) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit
  const server = createServer(Game)
  const peers = Array.from({ length: LINKS }, (_, at) => join(server, `client ${at}`, options))
  const spawn = (owner?: string) => {
    const value = unit()
    return { id: server.spawn('unit', value, { owner }), value, speed: below(3) }
  }
  const units = Array.from({ length: 300 }, (_, at) => spawn(at % 70 === 0 ? `client ${at / 70}` : undefined))
  const before = { ...sharing }
  const packets: string[] = []
  for (const { link } of peers) link.measureBandwidth(isMeasured)
  for (let tick = 0; tick < 200; tick++) {
    const [at, { link }, event] = [below(units.length), peers[below(LINKS)]!, below(40)]
    if (event === 0) link.hide(units[at]!.id)
    else if (event === 1) link.setTeam('red')
    else if (event === 2) server.setOwner(units[at]!.id, link.name)
    else if (event === 3) server.despawn(units.splice(at, 1, spawn())[0]!.id)
    else if (event < 12) units[at]!.value.ammo = below(30)
    else units[at]!.speed = below(3)
    for (const { value, speed } of units) if (speed > 0) value.x = (value.x + speed + below(2)) % 1000
    server.tick()
    // The first link's socket is full for a while.
    for (const peer of peers.slice(tick >= 120 && tick < 132 ? 1 : 0))
      packets.push(peer.exchange().map(toHex).join('|'))
  }
  for (const { run } of peers) run(20)
  for (const { link, stateOf } of peers)
    for (const { id, value } of units)
      expect(stateOf(id)).toEqual(link.sees(id) ? expect.objectContaining({ x: value.x }) : undefined)
  const shared = (name: keyof typeof sharing) => sharing[name] - before[name]
  return { packets, entries: shared('entries'), runs: shared('runs') }
}

describe.each([1, 2])('links send the bytes that they would encode alone, with the seed %i', (seed) => {
  it.each([undefined, 100])('when they copy runs of entries into packets of %s bytes', (maxPacketBytes) => {
    const options = { transport: 'reliable', maxPacketBytes } as const
    const [shared, alone] = [play(options, seed, false), play(options, seed, true)]
    expect(shared.packets).toEqual(alone.packets)
    expect(shared.runs).toBeGreaterThan(200)
    expect([alone.entries, alone.runs]).toEqual([0, 0])
  })

  it('when a budget puts them on a common beat', () => {
    const options = { transport: 'unreliable', bytesPerTick: 80 } as const
    const shared = play(options, seed, false)
    expect(shared.packets).toEqual(play(options, seed, true).packets)
    expect(shared.entries).toBeGreaterThan(50)
  })
})
