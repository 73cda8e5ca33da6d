import { bool, CodecError, i8, quantized, u8 } from 'bitloom'
import {
  component,
  createClient,
  createPrediction,
  createServer,
  initialOnly,
  inputs,
  nonOwner,
  predicted,
  protocol,
  unreliable,
} from 'bitloom/replication'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { toHex } from '../support/bytes.js'
import { deliver, drain, join, transports } from '../world/pair.js'
import { Game, match, moveAt, movement, player, ROUGH } from './game.js'

describe.each(transports)('prediction over a %s transport', (transport) => {
  it('needs no correction in 6,000 ticks at 10% loss, and applies each input once and in order', () => {
    const rig = match(ROUGH, { transport })
    rig.run(6000)
    rig.rest()
    expect(rig.corrections).toBe(0)
    expect(rig.pushed.length).toBeGreaterThan(5980)
    expect(rig.applied).toEqual(rig.pushed)
    expect(rig.me.state).toEqual(rig.client.entities.get(rig.id)!.state)
    expect(rig.me.pendingInputs).toBe(0)
  }, 60_000)

  it('answers an input at once, and leaves the states that it gave before as they were', () => {
    const rig = match({ delay: 20 }, { transport })
    rig.run(30, () => [])
    const before = rig.me.state!
    const copy = structuredClone(before)
    rig.me.push({ heading: 0, thrust: true, serial: 0 })
    expect(rig.me.state!.position.x).toBeGreaterThan(before.position.x)
    expect(before).toEqual(copy)
    expect(rig.client.entities.get(rig.id)!.state).toEqual(copy)
  })

  it.each([1, 2, 3])('corrects once for one shove, with the seed %i', (seed) => {
    const rig = match({ ...ROUGH, seed }, { transport })
    rig.run(100)
    rig.state.velocity.x += 3.21
    rig.state.position.y -= 40.007
    rig.run(200)
    expect(rig.corrections).toBe(1)
  })

  it('corrects a move that the server blocks, although nothing but the acknowledgement changes', () => {
    const rig = match({ delay: 2 }, { transport })
    rig.run(10, () => [])
    rig.tick(() => [moveAt(0)])
    rig.rest()
    const held = structuredClone(rig.state)
    rig.onInput = () => Object.assign(rig.state, structuredClone(held))
    rig.tick(() => [moveAt(1)])
    expect(rig.me.state!.position).not.toEqual(held.position)
    rig.rest()
    expect([rig.corrections, rig.me.state!.position]).toEqual([1, held.position])
  })

  it('stays right under a budget that leaves its entity out of most packets', () => {
    const rig = match(ROUGH, { transport, bytesPerTick: 90 })
    const crowd = Array.from({ length: 150 }, () => player())
    for (const other of crowd) rig.server.spawn('player', other)
    for (let tick = 0; tick < 600; tick++) {
      crowd.forEach((other, at) => (other.position.x = 400 * Math.sin(at + tick / 50)))
      rig.tick()
    }
    expect(rig.applied.length).toBeGreaterThan(400)
    expect(rig.corrections).toBe(0)
  })

  it('starts afresh on a reconnect, when it is hidden, and when its entity changes hands', () => {
    const rig = match(ROUGH, { transport })
    const isInStep = () => {
      rig.run(60)
      const { corrections } = rig
      rig.applied.length = 0
      rig.run(100)
      rig.rest()
      expect(rig.applied.length).toBeGreaterThanOrEqual(100)
      expect(rig.applied).toEqual(rig.pushed.slice(-rig.applied.length))
      expect([rig.corrections, rig.me.state!.position]).toEqual([corrections, rig.state.position])
    }
    const without = (undo: () => void) => {
      rig.run(40)
      expect([rig.me.state, rig.me.id, rig.me.push(moveAt(0))]).toEqual([undefined, undefined, false])
      undo()
      isInStep()
    }
    rig.run(50)
    rig.reconnect()
    isInStep()
    rig.link.hide(rig.id)
    without(() => rig.link.show(rig.id))
    rig.run(20)
    rig.server.setOwner(rig.id, 'bob')
    const { length } = rig.applied
    without(() => {
      expect(rig.applied).toHaveLength(length)
      rig.server.setOwner(rig.id, 'alice')
    })
    rig.run(20)
    rig.server.setOwner(rig.id, 'bob')
    rig.server.setOwner(rig.id, 'alice')
    isInStep()
  })

  it.each([2 ** 32 - 20, 2 ** 40])('tells the server the tick that was seen, from the tick %i on', (tick) => {
    const rig = match({ delay: 2 }, { transport }, undefined, tick)
    const shown: number[] = []
    const claimed: number[] = []
    rig.onInput = (_, { seenAt }) => claimed.push(seenAt)
    rig.run(10, () => [])
    rig.run(40, () => (shown.push(rig.playback.shownTick), [moveAt(1)]))
    rig.rest()
    expect(claimed).toEqual(shown.map((each) => expect.closeTo(each, 3)))
    expect(shown[0]).toBeGreaterThan(tick)
  })

  it('applies the first input on a server that waits for the link to be connected', () => {
    const { server, link, client, exchange, run } = join(createServer(Game), 'alice', { transport })
    const id = server.spawn('player', player(), { owner: 'alice' })
    const me = createPrediction(client, movement)
    const applied: number[] = []
    server.tick()
    deliver(drain(link), client)
    for (let tick = 0; tick < 10; tick++) {
      me.push(moveAt(tick))
      exchange()
      expect(link.connected).toBe(true)
      link.applyInputs(movement, id, ({ serial }) => applied.push(serial))
      run()
    }
    expect(applied).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])
  })

  it('comes to agree with the server when the last input before a pause is lost', () => {
    const rig = match({ delay: 2 }, { transport })
    rig.run(30)
    rig.rest()
    const { nextPacket, skipFrame } = Object.getPrototypeOf(rig.client)
    // The socket takes nothing, so the input expires in the queue.
    rig.client.nextPacket = () => skipFrame.call(rig.client)
    rig.tick()
    rig.run(100, () => [])
    rig.client.nextPacket = nextPacket
    rig.rest()
    expect(rig.me.pendingInputs).toBe(0)
    expect(rig.me.state).toEqual(rig.client.entities.get(rig.id)!.state)
    expect(rig.applied).toEqual(rig.pushed)
  })

  it('gives a fast clock no more speed, and no lasting delay', () => {
    const rig = match({ delay: 2 }, { transport })
    const counts = Array.from({ length: 500 }, () => rig.tick(() => [0, 1, 2].map(moveAt)).count)
    expect(Math.max(...counts)).toBeLessThanOrEqual(4)
    expect(rig.applied.length).toBeLessThan(500 * 1.01 + 10)
    expect(rig.applied.length).toBeGreaterThan(490)
    rig.run(20)
    expect(rig.me.pendingInputs).toBeLessThan(12)
  })
})

describe('a prediction', () => {
  it.each([20, 300])(
    'skips the inputs that an outage of %i ticks lost, and is then in step again',
    (ticks) => {
      const rig = match({ delay: 2 })
      rig.run(50)
      rig.network.configure({ loss: 1 })
      rig.run(ticks)
      rig.network.configure({ loss: 0 })
      rig.run(60)
      const { corrections } = rig
      expect(corrections).toBeGreaterThan(0)
      rig.run(100)
      expect(rig.corrections).toBe(corrections)
      expect(rig.me.pendingInputs).toBeLessThan(11)
    },
  )

  it('does not wait on for a gap whose start keeps moving, as after a long outage', () => {
    const rig = match({ delay: 2 })
    rig.run(50)
    rig.network.configure({ loss: 1 })
    rig.run(300)
    rig.network.configure({ loss: 0 })
    const { packetsReceived } = rig.link.stats
    while (rig.link.stats.packetsReceived === packetsReceived) rig.tick()
    const counts = Array.from({ length: 40 }, () => rig.tick().count)
    expect(counts.slice(-10)).toEqual(Array(10).fill(1))
  })

  it('fades a correction in on screen, while inputs still show at once', () => {
    const rig = match({ delay: 3 })
    const still = () => [{ heading: 0, thrust: false, serial: 0 }]
    const drawn: number[] = []
    const heard: number[] = []
    rig.me.onCorrection((state, before) => heard.push(Math.round(state.position.y - before.position.y)))
    for (let tick = 0; tick < 60; tick++) {
      if (tick === 30) rig.state.position.y += 6
      rig.tick(still)
      if (rig.me.state) drawn.push(rig.me.smoothed()!.position.y)
    }
    const jumps = drawn.slice(1).map((y, at) => y - drawn[at]!)
    expect(heard).toEqual([6])
    expect(Math.max(...jumps)).toBeCloseTo(1, 1)
    expect(rig.me.smoothed()).toEqual(rig.me.state)
    const before = rig.me.state!.position.x
    rig.me.push({ heading: 0, thrust: true, serial: 0 })
    expect(rig.me.smoothed(0.25)!.position.x).toBeCloseTo(before + (rig.me.state!.position.x - before) / 4, 6)
  })

  it('moves on screen towards an input that is not pushed yet, and then goes on from there', () => {
    const rig = match({ delay: 3 })
    rig.run(20)
    const { me } = rig
    const input = { heading: 2, thrust: true, serial: 0 }
    const [from, halfway, to] = [0, 0.5, 1].map((share) => me.smoothed(share, input)!.position.x)
    expect(from).toBeCloseTo(me.state!.position.x, 6)
    expect(halfway).toBeCloseTo((from! + to!) / 2, 6)
    me.push(input)
    expect(to).not.toBeCloseTo(from!, 2)
    expect(me.state!.position.x).toBe(to)
  })

  it("keeps the game's own vectors, wakes a dormant entity, and moves nobody else's", () => {
    const rig = match({})
    const { position } = rig.state
    const other = rig.server.spawn('player', player('b'), { owner: 'bob' })
    rig.server.setDormant(rig.id, true)
    rig.run(30)
    rig.rest()
    expect(rig.state.position).toBe(position)
    expect([rig.corrections, rig.me.state!.position]).toEqual([0, position])
    expect([rig.link.applyInputs(movement, other), rig.link.applyInputs(movement, 99)]).toEqual([0, 0])
  })

  it('shows no other client that inputs were applied', () => {
    const packetsOfBob = (isPlaying: boolean) => {
      const rig = match({})
      const bob = join(rig.server, 'bob', { transport: 'reliable' })
      const held = structuredClone(rig.state)
      rig.onInput = () => Object.assign(rig.state, structuredClone(held))
      return Array.from(
        { length: 20 },
        () => (rig.tick(() => (isPlaying ? [moveAt(0)] : [])), bob.exchange().map(toHex)),
      )
    }
    expect(packetsOfBob(true)).toEqual(packetsOfBob(false))
  })
})

describe('a small game', () => {
  const Walker = component({
    x: quantized({ min: 0, max: 10, step: 1 }),
    name: initialOnly(u8),
    mask: nonOwner(u8),
  })
  const Small = protocol({
    components: { walker: Walker, rock: component({}) },
    toServer: { walk: inputs(i8), wave: unreliable(bool) },
  })
  const definition = { type: 'walker', input: 'walk', fields: ['x'] } as const
  const walking = predicted(Small, { ...definition, step: (state, by) => void (state.x += by) })

  function setUp() {
    const { server, link, client } = join(createServer(Small), 'alice', { transport: 'reliable' })
    const states = [5, 5].map((x) => ({ x, name: 0, mask: 0 }))
    const ids = states.map((state) => server.spawn('walker', state, { owner: 'alice' }))
    const tick = () => {
      deliver(drain(client), link)
      for (const id of ids) link.applyInputs(walking, id)
      const issues = server.tick()
      deliver(drain(link), client)
      return issues
    }
    tick()
    return { server, link, client, states, ids, tick }
  }

  it('keeps a field that leaves its range as it was at both ends, and reports it', () => {
    const { client, states, tick } = setUp()
    const me = createPrediction(client, walking)
    me.onCorrection(() => expect.fail('corrected'))
    me.push(100)
    me.push(1)
    expect(tick()).toMatchObject([{ entity: 1, code: 'out_of_range', path: ['x'] }])
    expect([me.state!.x, states[0]!.x]).toEqual([6, 6])
    expect(() => me.push(200)).toThrow(CodecError)
    expect(() => me.push(200)).toThrow('walk: 200 does not fit')
  })

  it('moves two entities of one client apart, and goes on after one prediction replaces another', () => {
    const { client, states, ids, tick } = setUp()
    const [first, second] = ids.map((id) => createPrediction(client, walking, { id }))
    for (let count = 0; count < 3; count++) {
      first!.push(1)
      second!.push(-1)
      tick()
    }
    first!.stop()
    const next = createPrediction(client, walking, { id: ids[0]! })
    next.push(1)
    tick()
    expect([states.map(({ x }) => x), next.state!.x, next.pendingInputs, first!.push(1)]).toEqual([
      [9, 2],
      9,
      0,
      false,
    ])
  })

  it('names each mistake', () => {
    const { server, link, client } = setUp()
    const step = () => {}
    const define = (changes: object) => () => predicted(Small, { ...definition, step, ...changes })
    expect(define({ type: 'ghost' })).toThrow('predicted: the protocol has no component named "ghost"')
    expect(define({ input: 'wave' })).toThrow('no message "wave" that is made with inputs()')
    expect(define({ fields: ['y'] })).toThrow('not "y"')
    expect(define({ fields: ['name'] })).toThrow('name cannot be predicted')
    expect(define({ fields: ['mask'] })).toThrow('mask cannot be predicted')
    expect(define({ field: ['x'] })).toThrow(/^predicted: .*field/)
    expect(() => protocol({ components: {}, toClient: { walk: inputs(i8) } })).toThrow(
      'inputs go to the server',
    )
    expect(() => link.applyInputs(step as never, 1)).toThrow(
      'applyInputs: expected the result of predicted()',
    )
    expect(() => link.applyInputs(movement as never, 1)).toThrow('another protocol')
    expect(() => link.applyInputs(walking, server.spawn('rock', {}))).toThrow('entity 3 is no walker')
    expect(() => createPrediction(createClient(Game, { transport: 'reliable' }), walking as never)).toThrow(
      'another protocol',
    )
    expect(() => createPrediction(client, walking, { playback: client as never })).toThrow(
      'expected a playback',
    )
  })

  it('has the types of its state and its input', () => {
    const { link, client } = setUp()
    const me = createPrediction(client, walking)
    expectTypeOf(me.state!.x).toEqualTypeOf<number>()
    expectTypeOf(me.push).parameter(0).toEqualTypeOf<number>()
    expect(link.applyInputs(walking, 1, (input) => expectTypeOf(input).toEqualTypeOf<number>())).toBe(0)
    // @ts-expect-error A wave is no input.
    expect(() => predicted(Small, { ...definition, input: 'wave', step() {} })).toThrow()
  })
})
