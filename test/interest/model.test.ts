import { createClient, createInterest, createServer, type Viewpoint } from 'bitloom/replication'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { Game, position, thing } from './game.js'

const NAMES = ['a', 'b', 'c']
/** Where the action is, and the length of a step. Whole steps put many entities exactly on a border. */
const SCALES = [
  [0, 1],
  [0, 0.1],
  [-1e6, 1],
  [2 ** 31, 1],
  [-(2 ** 33), 1],
  [2 ** 53, 1],
  [1e17, 16],
  [0, 1e-9],
  [-1e100, 1e90],
  [1.7e308, 1],
] as const

function play(
  seed: number,
  [origin, unit]: readonly [number, number],
  margin: number | undefined,
  hasFilter: boolean,
) {
  let state = seed
  const below = (count: number) =>
    Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count)
  const pick = <A>(list: readonly A[]) => list[below(list.length)]!
  const place = () => (below(20) === 0 ? pick([0, -origin, 1e12]) : origin + (below(41) - 20) * unit)
  const viewpoint = () => ({
    x: place(),
    y: place(),
    radius: pick([0, 1, 5, 5, 5, 10, 13, 60, Infinity]) * unit,
  })

  const server = createServer(Game)
  const views = new Map<string, Viewpoint | Viewpoint[] | undefined>()
  const interest = createInterest(server, {
    position,
    view: ({ name }) => views.get(name),
    margin: margin && margin * unit,
    filter: hasFilter ? ({ state, team }, link) => !state.cloaked || team === link.team : undefined,
  })
  const pinned = new Set<number>()
  const peers = new Map<string, ReturnType<typeof connect>>()

  function connect(name: string) {
    const visible = pick(['all', 'none'] as const)
    const link = server.connect(name, { transport: 'reliable', visible, team: pick(['red', 'blue']) })
    const calls = [vi.spyOn(link, 'show'), vi.spyOn(link, 'hide')]
    const client = createClient(Game, { transport: 'reliable' })
    return { link, client, visible, calls, held: new Set<number>(), viewpoints: [] as Viewpoint[] }
  }

  function spawn() {
    const options = {
      owner: below(6) ? undefined : pick(NAMES),
      team: pick(['red', 'blue']),
      alwaysVisible: below(15) === 0,
    }
    const id = server.spawn(pick(['ship', 'rock', 'note'] as const), thing(place(), place()), options)
    if (options.alwaysVisible) pinned.add(id)
  }

  function act() {
    const name = pick(NAMES)
    if (server.entities.size === 0) spawn()
    const { id, state } = pick([...server.entities.values()])
    pick<() => unknown>([
      spawn,
      spawn,
      () => server.despawn(id),
      () => Object.assign(state, { x: place(), y: place() }),
      () => server.entities.forEach((other) => (other.state.x += (below(3) - 1) * unit)),
      () => (state.cloaked = !state.cloaked),
      () => (state.carried = !state.carried),
      () => server.setOwner(id, pick([name, undefined])),
      () => views.set(name, pick([viewpoint(), viewpoint(), [viewpoint(), viewpoint()], [], undefined])),
      () => below(4) === 0 && peers.set(name, connect(name)),
      () => below(12) === 0 && (peers.get(name)?.link.close(), peers.delete(name)),
      // Long enough for a slot to be given out again between two updates.
      () => below(8) === 0 && Array.from({ length: 34 }, tick),
    ])()
  }

  function tick() {
    server.tick()
    for (const { link, client } of peers.values()) {
      for (let packet; (packet = link.nextPacket());) client.receive(packet)
      for (let packet; (packet = client.nextPacket());) link.receive(packet)
    }
  }

  function bruteForce({ link, visible, held, viewpoints }: ReturnType<typeof connect>) {
    const seen = [...server.entities.values()].filter(({ id, type, state, owner, team }) => {
      if (pinned.has(id)) return true
      if (type === 'note') return visible === 'all'
      if (owner === link.name) return true
      if (state.carried || (hasFilter && state.cloaked && team !== link.team)) return false
      return viewpoints.some(({ x, y, radius }) => {
        const reach = held.has(id) ? radius + (margin === undefined ? radius / 10 : margin * unit) : radius
        const [dx, dy] = [state.x - x, state.y - y]
        return dx * dx + dy * dy <= reach * reach
      })
    })
    return seen.map(({ id }) => id)
  }

  const seenBy = ({ link }: ReturnType<typeof connect>) =>
    [...server.entities.keys()].filter((id) => link.sees(id))
  for (let count = pick([0, 30, 300]); count > 0; count--) spawn()
  for (const name of NAMES) peers.set(name, connect(name))
  for (const name of NAMES) views.set(name, viewpoint())
  for (let round = 0; round < 40; round++) {
    for (let count = below(10); count > 0; count--) act()
    const before = [...peers.values()].map((peer) => [peer, new Set(seenBy(peer))] as const)
    interest.update()
    for (const [peer, had] of before) {
      const view = views.get(peer.link.name)
      if (view) peer.viewpoints = [view].flat()
      const expected = bruteForce(peer)
      expect(seenBy(peer)).toEqual(expected)
      peer.held = new Set(expected)
      const [shown, hidden] = peer.calls.map((spy) => spy.mock.calls.flat().sort((a, b) => a - b))
      expect(shown).toEqual(expected.filter((id) => !had.has(id)))
      expect(hidden).toEqual([...had].filter((id) => !peer.held.has(id)))
      for (const spy of peer.calls) spy.mockClear()
    }
    if (below(5) === 0) continue
    tick()
    for (const { client, held } of peers.values())
      expect([...client.entities.keys()].sort((a, b) => a - b)).toEqual([...held])
  }
}

test('links see what a brute-force model says, and are told of changes alone', () => {
  const margins = fc.constantFrom(undefined, 0, 2, 7)
  fc.assert(fc.property(fc.nat(), fc.constantFrom(...SCALES), margins, fc.boolean(), play), {
    seed: 12,
    numRuns: 120,
    endOnFailure: true,
  })
})
