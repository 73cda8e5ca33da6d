import { createHistory, createServer } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { transports } from '../world/pair.js'
import { Game, match, moveAt, player, ROUGH, STEP } from './game.js'

type Point = { x: number; y: number }

/** Aims at a target that runs, rests and jumps, and gives by how much each shot misses once it is rewound. */
function misses(rig: ReturnType<typeof match>, ticks: number): number[] {
  const target = player('target')
  const targetId = rig.server.spawn('player', target)
  const history = createHistory(rig.server, { ticks: 30 })
  const aims = new Map<number, Point | undefined>()
  const distances: number[] = []
  rig.onInput = ({ serial }, { seenAt }) => {
    const [aim, then] = [aims.get(serial), history.at(targetId, seenAt)?.position]
    if (aim) distances.push(then ? Math.hypot(then.x - aim.x, then.y - aim.y) : Infinity)
  }
  for (let tick = 0, run = 0; tick < ticks; tick++) {
    if (tick % 90 < 60) run++
    target.position = { x: 60 * Math.sin(run / 20), y: 40 * Math.cos(run / 13) }
    rig.tick(() => {
      // A frame falls between two ticks.
      rig.playback.advance(tick === 40 ? 0.37 : 0)
      aims.set(tick % 256, rig.playback.entities.get(targetId)?.state.position)
      return [moveAt(tick)]
    })
  }
  expect(distances.length).toBeGreaterThan(ticks - 40)
  return distances
}

describe('a rewound position', () => {
  it.each([
    ['reliable', 0],
    ['unreliable', 0],
    ['unreliable', 2],
    ['unreliable', 4],
  ] as const)(
    'is what the client showed over a %s link with jitter %i, from rest too',
    (transport, jitter) => {
      const rig = match({ seed: jitter, delay: 3, jitter }, { transport }, { delay: jitter + 2 })
      expect(Math.max(...misses(rig, 900).slice(20))).toBeLessThan(STEP)
    },
  )

  it.each(transports)(
    'lets 99 in 100 aimed shots hit at one loss in ten over a %s link',
    (transport) => {
      const distances = misses(match(ROUGH, { transport }, { delay: 4 }), 3000)
      // The target has a radius of 1, and covers up to 4 units in a tick.
      expect(distances.filter((distance) => distance < 1).length / distances.length).toBeGreaterThan(0.99)
    },
    60_000,
  )
})

describe('a history', () => {
  function setUp(options = {}) {
    const server = createServer(Game)
    const history = createHistory(server, { ticks: 10, ...options })
    const state = player()
    const id = server.spawn('player', state)
    const run = (ticks: number) => {
      for (let tick = 0; tick < ticks; tick++) {
        state.position.x = server.currentTick + 1.001
        server.tick()
      }
    }
    return { server, history, state, id, run, xAt: (tick: number) => history.at(id, tick)?.position.x }
  }

  it("holds the wire's values, blends them, and clamps the tick that a client claims", () => {
    const { history, id, run, xAt } = setUp()
    run(50)
    expect([45, 45.25, 3, -Infinity, 60, NaN].map(xAt)).toEqual([45, 45.25, 40, 40, 50, 50])
    history.at(id, 45)!.position.x = 0
    expect(history.at(id, 45, 'player')).toMatchObject({ name: 'a', health: 100, position: { x: 45 } })
  })

  it('has an entity from its spawn until just before its despawn, and then forgets it', () => {
    const { server, history, state, id, run, xAt } = setUp()
    run(3)
    state.position.x = 13
    server.despawn(id)
    server.tick()
    expect([0.5, 1, 3.5, 4].map(xAt)).toEqual([undefined, 1, 8, undefined])
    expect([[...history.allAt(3.5).keys()], history.allAt(3.5).get(id)!.position.x]).toEqual([[id], 8])
    expect(history.allAt(4).size).toBe(0)
    run(20)
    expect([xAt(1), history.at(99, 1)]).toEqual([undefined, undefined])
  })

  it('knows an entity that has long been still, or was there before it', () => {
    const { server, id, run } = setUp()
    run(5)
    const history = createHistory(server)
    expect(history.at(id, 1)!.position.x).toBe(5)
    for (let tick = 0; tick < 200; tick++) server.tick()
    run(1)
    expect([204, 205.5].map((tick) => history.at(id, tick)!.position.x)).toEqual([5, 105.5])
  })

  it('takes the blends of the playback, only some types, and stops', () => {
    const stepped = setUp({ blends: { player: (from: unknown) => from } })
    stepped.run(5)
    expect(stepped.xAt(2.5)).toBe(2)
    stepped.history.stop()
    stepped.run(1)
    const none = setUp({ types: [] })
    none.run(5)
    expect([stepped.xAt(6), none.xAt(2)]).toEqual([undefined, undefined])
    expect(() => createHistory({} as never)).toThrow('createHistory: expected a server')
    expect(() => setUp({ types: ['ghost'] })).toThrow('no component named "ghost"')
  })
})
