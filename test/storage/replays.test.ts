import { array, asReceived, bits, f32, imap, optional, quantized, string, u16, u8 } from 'bitloom'
import {
  component,
  createRecorder,
  createServer,
  initialOnly,
  onChange,
  openReplay,
  ownerOnly,
  protocol,
  since,
  versioned,
} from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { Timeline } from '../../src/replication/storage/timeline.js'
import { got, issueOf } from './support.js'

const x = quantized({ min: -512, max: 512, step: 0.25 })
const Unit = component({
  x,
  hp: ownerOnly(onChange(u8)),
  bag: onChange(array(bits(11))),
  note: optional(string()),
})
const Game = protocol({
  components: { unit: Unit, dot: component({ x }, { condition: 'onChange' }) },
  toClient: { chat: string() },
})
const sorted = (entities: ReadonlyMap<number, { id: number }>) =>
  structuredClone([...entities.values()].sort((a, b) => a.id - b.id))

const step = fc.record({
  kind: fc.constantFrom(
    'spawn',
    'despawn',
    'set',
    'set',
    'nudge',
    'grow',
    'owner',
    'team',
    'chat',
    'drain',
    'tick',
    'tick',
    'tick',
  ),
  pick: fc.nat(99),
  state: arbitrary(Unit.codec).map(asReceived(Unit.codec)),
})

test('any match shows each tick as it was, in any order, and up to any cut', () => {
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 120, size: 'max' }),
      fc.array(fc.nat(400), { minLength: 9 }),
      fc.nat(),
      (steps, seeks, cut) => {
        const server = createServer(Game)
        server.spawn('unit', { x: 0, hp: 0, bag: [] })
        const recorder = createRecorder(server, { keyframeTicks: 2 })
        const history = [sorted(server.entities)]
        const messages: object[] = []
        const pieces: Uint8Array[] = []
        for (const { kind, pick, state } of [...steps, { kind: 'tick', pick: 0, state: undefined! }]) {
          const entity = [...server.entities.values()][pick % server.entities.size]
          const name = [undefined, 'a', 'b'][pick % 3]
          if (kind === 'spawn') server.spawn('unit', structuredClone(state), { owner: name })
          if (kind === 'drain') pieces.push(recorder.drain())
          if (kind === 'chat') {
            recorder.record('chat', `${pick}`)
            messages.push({ tick: server.currentTick + 1, name: 'chat', value: `${pick}` })
          }
          if (kind === 'tick') history.push((server.tick(), sorted(server.entities)))
          if (entity?.type !== 'unit') continue
          if (kind === 'despawn') server.despawn(entity.id)
          if (kind === 'set') Object.assign(entity.state, { note: undefined }, structuredClone(state))
          if (kind === 'nudge') entity.state.hp = pick
          if (kind === 'grow') entity.state.bag.push(...Array.from({ length: pick % 16 }, () => pick))
          if (kind === 'owner') server.setOwner(entity.id, name)
          if (kind === 'team') server.setTeam(entity.id, name)
        }
        const whole = Buffer.concat([...pieces, recorder.stop()])
        const replay = got(openReplay(Game, whole))
        expect([replay.complete, replay.lastTick]).toEqual([true, server.currentTick])
        expect(got(replay.messagesBetween(-1, Infinity))).toEqual(messages)
        for (const tick of [...history.keys(), ...seeks.map((each) => each % history.length)]) {
          got(replay.seek(tick - 0.5))
          got(replay.seek(tick))
          expect(sorted(replay.entities)).toEqual(history[tick])
        }
        const part = openReplay(Game, whole.subarray(0, cut % whole.length))
        if (part._tag === 'Left') return void expect(part.left.code).toBe('truncated')
        expect(part.right.complete).toBe(false)
        const last = got(part.right.seek(Infinity))
        expect(sorted(part.right.entities)).toEqual(history[last])
      },
    ),
    { seed: 3, numRuns: 80 },
  )
})

function moving(ticks: number, options = {}) {
  const server = createServer(Game)
  const dot = { x: 0 }
  server.spawn('dot', dot)
  const recorder = createRecorder(server, options)
  const pieces = []
  for (let tick = 1; tick <= ticks; tick++) {
    dot.x = tick / 2
    server.tick()
    pieces.push(recorder.drain())
  }
  return pieces
}

test('each drained piece plays, and a cut inside the next loses only that', () => {
  const pieces = moving(9, { keyframeTicks: 3 })
  for (let count = 1; count < 9; count++)
    for (let more = 0; more < pieces[count]!.length; more++)
      expect(
        got(openReplay(Game, Buffer.concat([...pieces.slice(0, count), pieces[count]!.subarray(0, more)])))
          .lastTick,
      ).toBe(count)
})

test('states blend between ticks, across keyframes, forwards and backwards', () => {
  const bytes = Buffer.concat(moving(12, { keyframeTicks: 3 }))
  const replay = got(openReplay(Game, bytes))
  const times = Array.from({ length: 49 }, (_, quarter) => quarter / 4)
  for (const time of [...times, ...[...times].reverse()]) {
    replay.seek(time)
    expect([replay.tick, replay.entities.get(1)!.state.x]).toEqual([time, time / 2])
  }
  const stepped = got(openReplay(Game, bytes, { blends: { dot: (from) => from } }))
  stepped.seek(2.5)
  expect(stepped.entities.get(1)!.state.x).toBe(1)
  expect(() => replay.seek(NaN)).toThrow(TypeError)
})

test('motion after a rest is not shown before its tick', () => {
  const server = createServer(Game)
  const dot = { x: 0 }
  server.spawn('dot', dot)
  const recorder = createRecorder(server)
  for (let tick = 1; tick <= 10; tick++) {
    if (tick === 10) dot.x = 8
    server.tick()
  }
  const replay = got(openReplay(Game, recorder.stop()))
  expect([5.5, 9, 9.5].map((time) => (replay.seek(time), replay.entities.get(1)!.state.x))).toEqual([0, 0, 4])
})

test('a seek reads no more frames than lie between two keyframes', () => {
  const replay = got(openReplay(Game, Buffer.concat(moving(1000, { keyframeTicks: 20 }))))
  const apply = vi.spyOn(Timeline.prototype as unknown as { apply(): void }, 'apply')
  for (const [tick, frames] of [
    [999, 20],
    [419, 20],
    [420, 1],
    [421, 1],
    [5, 6],
  ] as const) {
    apply.mockClear()
    replay.seek(tick)
    expect([apply.mock.calls.length, replay.entities.get(1)!.state.x]).toEqual([frames, tick / 2])
  }
  apply.mockRestore()
})

test('recording reads and writes only what changed', () => {
  const server = createServer(Game)
  let reads = 0
  for (let count = 0; count < 2000; count++)
    server.spawn(
      'dot',
      {
        get x() {
          return (reads++, 1)
        },
      },
      { dormant: true },
    )
  const dot = { x: 0 }
  server.spawn('dot', dot)
  const recorder = createRecorder(server, { keyframeTicks: 10 })
  server.tick()
  recorder.drain()
  reads = 0
  for (let tick = 0; tick < 200; tick++) {
    if (tick < 100) dot.x++
    server.tick()
  }
  expect(reads).toBe(0)
  expect(recorder.drain().length).toBeLessThan(100 * 20)
})

test('a value that does not fit keeps its last good one, and initialOnly its first', () => {
  const Other = protocol({
    components: { a: component({ n: u8, list: array(u8), name: initialOnly(string()) }) },
  })
  const server = createServer(Other)
  const recorder = createRecorder(server)
  const state = { n: 1, list: [2], name: 'a' }
  server.spawn('a', state)
  Object.assign(state, { n: 300, list: [300] })
  expect(server.tick()).toHaveLength(2)
  Object.assign(state, { n: 4, name: 'b' })
  server.tick()
  const replay = got(openReplay(Other, recorder.stop()))
  expect([1, 2].map((tick) => (replay.seek(tick), replay.entities.get(1)!.state))).toEqual([
    { n: 1, list: [2], name: 'a' },
    { n: 4, list: [2], name: 'a' },
  ])
})

test('an entity that cannot be decoded here is reported by drain, and the tick goes on', () => {
  const oneWay = u8.pipe(
    imap(
      (): number => {
        throw new Error('no way back')
      },
      (value) => value,
    ),
  )
  const server = createServer(protocol({ components: { a: component({ n: oneWay }) } }))
  const recorder = createRecorder(server)
  server.spawn('a', { n: 1 })
  expect(server.tick()).toEqual([])
  expect(() => recorder.drain()).toThrow('a[1].n: no way back')
  expect(got(openReplay(server.protocol, recorder.stop())).lastTick).toBe(1)
})

test("the game's own events are recorded, and a bad one is refused", () => {
  const messages = { ...Game.toClient, goal: u8 }
  const server = createServer(Game)
  const recorder = createRecorder(server, { messages })
  expect(() => recorder.record('goal', 300)).toThrow('goal: 300')
  expect(() => recorder.record('nope' as never, 1 as never)).toThrow(TypeError)
  recorder.record('goal', 1)
  server.tick()
  server.tick()
  recorder.record('chat', 'bye')
  const bytes = recorder.stop()
  expect(() => recorder.record('goal', 1)).toThrow('stopped')
  server.tick()
  expect([recorder.drain().length, recorder.stop().length]).toEqual([0, 0])
  const bye = { tick: 2, name: 'chat', value: 'bye' }
  const replay = got(openReplay(Game, bytes, { messages }))
  expect(got(replay.messagesBetween(0.5, 1.5))).toEqual([{ tick: 1, name: 'goal', value: 1 }])
  expect(got(replay.messagesBetween(1, 2))).toEqual([bye])
  expect(issueOf(openReplay(Game, bytes)).path).toEqual(['goal'])
  expect(issueOf(openReplay(Game, bytes, { messages: { ...messages, goal: u16 } })).code).toBe(
    'protocol_mismatch',
  )
  expect(got(got(openReplay(Game, bytes, { dropMessages: ['goal'] })).messagesBetween(0, 2))).toEqual([bye])
})

test('an old replay plays after fields and types change, through a migration with no way back', () => {
  const dot = component({
    y: since(2, u8, { default: 7 }),
    x: versioned(1, x).migrate(2, f32, { up: (old) => old * 10 }),
    z: u8,
  })
  const Later = protocol({ components: { door: component({}), dot }, toClient: Game.toClient })
  const bytes = Buffer.concat(moving(6))
  expect(issueOf(openReplay(Later, bytes, { dropTypes: ['unit'] })).path).toEqual(['dot', 'z'])
  const replay = got(openReplay(Later, bytes, { dropTypes: ['unit'], defaults: { dot: { z: 3 } } }))
  replay.seek(4.5)
  expect(replay.entities.get(1)!.state).toEqual({ y: 7, x: 22.5, z: 3 })
})
