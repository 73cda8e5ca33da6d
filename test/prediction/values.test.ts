import { array, imap, instance, optional, quantized, quatSmallest3, ranged, struct, u8, vec2 } from 'bitloom'
import {
  component,
  createClient,
  createPrediction,
  createServer,
  inputs,
  predicted,
  protocol,
} from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'
import { deliver, drain } from '../world/pair.js'

const Metres = quantized({ min: -100, max: 100, step: 0.01 })

/** Predicts every field of `state` for 120 inputs of -1, 0 and 1. */
function play<State extends object>(
  shape: Parameters<typeof component>[0],
  state: State,
  step: (state: State, input: number) => void,
) {
  const Game = protocol({
    components: { thing: component(shape) },
    toServer: { move: inputs(ranged(-1, 1)) },
  })
  const fields = Object.keys(shape) as never
  const rule = predicted(Game, { type: 'thing', input: 'move', fields, step: step as never })
  const network = simulatedNetwork({ delay: 3 })
  const [down, up] = [network.channel(), network.channel()]
  const server = createServer(Game)
  const id = server.spawn('thing', state as never, { owner: 'alice' })
  const link = server.connect('alice', { transport: 'unreliable' })
  const client = createClient(Game, { transport: 'unreliable' })
  const me = createPrediction(client, rule)
  const counts = { applied: 0, corrections: 0, issues: 0 }
  me.onCorrection(() => counts.corrections++)
  for (let tick = 0, pushed = 0; tick < 150; tick++) {
    deliver(up.receive(), link)
    counts.applied += link.applyInputs(rule, id)
    counts.issues += server.tick().length
    drain(link).forEach(down.send)
    deliver(down.receive(), client)
    if (pushed < 120 && me.push((pushed % 3) - 1)) pushed++
    drain(client).forEach(up.send)
    network.tick()
  }
  return counts
}

const FLAWLESS = { applied: 120, corrections: 0, issues: 0 }

describe('a predicted field', () => {
  it('may be an entry of a table, which stays as it is', () => {
    const weapons = [{ damage: 1 }, { damage: 2 }, { damage: 3 }]
    const weapon = u8.pipe(
      imap(
        (index) => weapons[index]!,
        (entry) => weapons.indexOf(entry),
      ),
    )
    const counts = play({ weapon }, { weapon: weapons[0]! }, (state, input) => {
      if (input === 1) state.weapon = weapons[(weapons.indexOf(state.weapon) + 1) % 3]!
    })
    expect(counts).toEqual(FLAWLESS)
    expect(weapons).toEqual([{ damage: 1 }, { damage: 2 }, { damage: 3 }])
  })

  it('may be given a constant, or an object that is elsewhere in the state', () => {
    const start = { x: 1 / 3, y: 0 }
    const position = { x: 0, y: 0 }
    const state = { last: { x: 0, y: 0 }, position, marker: { x: 0, y: 0 } }
    const point = vec2(Metres)
    const counts = play({ last: point, position: point, marker: point }, state, (each, input) => {
      each.position.x += 0.123
      each.marker.y += 1
      if (input === 1) Object.assign(each, { last: each.position, marker: start })
    })
    expect(counts).toEqual(FLAWLESS)
    expect(start).toEqual({ x: 1 / 3, y: 0 })
    expect(state.position).toBe(position)
  })

  it('may be a list that repeats an item', () => {
    const counts = play({ body: array(vec2(Metres)) }, { body: [{ x: 0, y: 0 }] }, ({ body }, input) => {
      if (body.push(body.at(-1)!) > 4) body.shift()
      body[0]!.x += input / 3
    })
    expect(counts).toEqual(FLAWLESS)
  })

  it("stays the game's own instance, with its other properties", () => {
    class Vector {
      x = 0
      y = 0
      label = 'default'
    }
    const position = Object.assign(new Vector(), { label: 'mine' })
    const state = { position }
    const counts = play({ position: instance(Vector, vec2(Metres)) }, state, (each) => {
      each.position.x += 1 / 3
    })
    expect(counts).toEqual(FLAWLESS)
    expect(state.position).toBe(position)
    expect([position.x, position.label]).toEqual([expect.closeTo(39.6, 6), 'mine'])
  })

  it('may be an instance that is immutable, or a rotation', () => {
    class Point {
      constructor(
        readonly x: number,
        readonly y: number,
      ) {
        Object.freeze(this)
      }
    }
    class Rotation {
      x = 0
      y = 0
      z = 0
      w = 1
    }
    const shape = {
      at: instance(Point, vec2(Metres), ({ x, y }) => new Point(x, y)),
      spin: instance(Rotation, quatSmallest3()),
    }
    const counts = play(shape, { at: new Point(1 / 7, 0), spin: new Rotation() }, (state) => {
      const { y, w } = state.spin
      const [sin, cos] = [Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)]
      Object.assign(state.spin, { y: y * cos + w * sin, w: w * cos - y * sin })
      state.at = new Point(state.at.x + 1 / 3, 0)
    })
    expect(counts).toEqual(FLAWLESS)
  })

  it('is put back whole when an optional part of an instance does not fit', () => {
    class Aim {
      range?: number
    }
    const state = { aim: new Aim() }
    const counts = play(
      { aim: instance(Aim, struct({ range: optional(Metres) })) },
      state,
      ({ aim }, input) => {
        if (input === 1) aim.range = 500
      },
    )
    expect(counts).toEqual({ ...FLAWLESS, issues: 40 })
    expect(state.aim.range).toBeUndefined()
  })
})
