import {
  array,
  bool,
  custom,
  f32,
  imap,
  optional,
  quantized,
  recursive,
  refine,
  sparse,
  string,
  struct,
  u16,
  u8,
  type Codec,
} from 'bitloom'
import {
  byVersion,
  component,
  createClient,
  createServer,
  entityId,
  initialOnly,
  loadWorld,
  onChange,
  ownerOnly,
  protocol,
  removed,
  saveWorld,
  since,
  teamOnly,
  until,
  versioned,
  type ComponentShape,
} from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { got, issueOf } from './support.js'

interface Tree {
  part: number
  n: number
  kids: Tree[]
}

const Unit = component({
  name: initialOnly(string()),
  hp: teamOnly(onChange(u8)),
  bag: ownerOnly(array(u16)),
  target: optional(entityId),
})
const Game = protocol({ components: { unit: Unit } })
const unit = (name = 'orc') => ({ name, hp: 9, bag: [1] })

describe('a spawn that chooses its id', () => {
  test('takes any unused one, and later ids count on from the highest', () => {
    const server = createServer(Game)
    const ids = [5, 3, 4, undefined, 1, 2].map((id) => server.spawn('unit', unit(), { id }))
    expect([...ids, server.spawn('unit', unit())]).toEqual([5, 3, 4, 6, 1, 2, 7])
  })

  test('refuses exactly the ids that have been used', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 30 }), (ids) => {
        const server = createServer(Game)
        ids.forEach((id, at) => {
          const spawn = () => server.despawn(server.spawn('unit', unit(), { id }))
          if (ids.indexOf(id) < at) expect(spawn).toThrow('has been used')
          else expect(spawn()).toBe(true)
        })
      }),
      { seed: 1 },
    )
  })

  test('refuses what is no id, and a spawn that fails uses none', () => {
    const server = createServer(Game)
    for (const id of [0, -1, 1.5, NaN, 2 ** 53, '1' as never])
      expect(() => server.spawn('unit', unit(), { id })).toThrow(TypeError)
    expect(() => server.spawn('unit', { ...unit(), hp: 300 }, { id: 4 })).toThrow('hp')
    expect(server.spawn('unit', unit(), { id: 4 })).toBe(4)
  })
})

test('any world comes back as it was, and saves to the same bytes', () => {
  const name = fc.option(fc.constantFrom('', 'red', 'zoë', '\ud800'), { nil: undefined })
  const options = fc.record({ owner: name, team: name, dormant: fc.boolean(), alwaysVisible: fc.boolean() })
  fc.assert(
    fc.property(fc.array(fc.tuple(arbitrary(Unit.codec), options, fc.boolean())), (spawns) => {
      const server = createServer(Game)
      for (const [state, placement, dies] of spawns) {
        const id = server.spawn('unit', state, placement)
        if (dies) server.despawn(id)
        else server.tick()
      }
      const loaded = got(loadWorld(Game, saveWorld(server)))
      expect([...loaded.entities]).toEqual([...server.entities])
      expect(loaded.currentTick).toBe(server.currentTick)
      expect(saveWorld(loaded)).toEqual(saveWorld(server))
      for (let id = 1; id <= spawns.length; id++)
        expect(() => loaded.spawn('unit', unit(), { id })).toThrow('has been used')
      expect(loaded.spawn('unit', unit())).toBe(spawns.length + 1)
    }),
    { seed: 2 },
  )
})

test.for(['reliable', 'unreliable'] as const)('a loaded world serves a %s client', (transport) => {
  const server = createServer(Game)
  const awake = server.spawn('unit', unit(), { id: 2 ** 52, owner: 'al', team: 'red', alwaysVisible: true })
  const dormant = server.spawn('unit', unit(), { team: 'red', dormant: true, alwaysVisible: true })
  server.spawn('unit', unit(), { id: 7 })
  for (let tick = 0; tick < 70_001; tick++) server.tick()
  const loaded = got(loadWorld(Game, saveWorld(server), { firstConnection: 9 }))
  const link = loaded.connect('al', { transport, team: 'red', visible: 'none' })
  const client = createClient(Game, { transport })
  for (let tick = 0; tick < 100; tick++) {
    loaded.tick()
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
    for (const { state } of loaded.entities.values()) state.hp++
  }
  expect(client.tick).toBe(70_101)
  expect([...client.entities.values()].map(({ id, state }) => [id, state])).toEqual([
    [awake, { name: 'orc', hp: 108, bag: [1] }],
    [dormant, { name: 'orc', hp: 9 }],
  ])
})

test('a value that does not fit, or would not load, names its entity and path', () => {
  const server = createServer(Game)
  const state = unit()
  server.spawn('unit', state, { id: 7 })
  state.bag.push(-1)
  expect(() => saveWorld(server)).toThrow(
    expect.objectContaining({ code: 'out_of_range', path: ['unit', 7, 'bag', 1] }),
  )
  const x = quantized({ min: 0, max: 8, step: 1 }).pipe(refine((value: number) => value > 0, 'positive'))
  const other = createServer(protocol({ components: { a: component({ x }) } }))
  const point = { x: 1 }
  other.spawn('a', point)
  point.x = 0.1
  expect(() => saveWorld(other)).toThrow('a[1].x')
})

describe('an old save', () => {
  const gameOf = (shape: ComponentShape) => protocol({ components: { a: component(shape) } })
  function upgrade(
    before: ComponentShape,
    state: object,
    after: ComponentShape,
    options?: object,
    version?: number,
  ) {
    const server = createServer(gameOf(before))
    server.spawn('a', state as never)
    const result = loadWorld(gameOf(after), saveWorld(server, { version }), options)
    return result._tag === 'Right'
      ? result.right.entities.get(1)!.state
      : [result.left.code, ...result.left.path]
  }
  const refused = ['protocol_mismatch', 'a', 'x']

  test('gains fields anywhere, whatever the policies', () => {
    const after = {
      o: optional(u8),
      y: ownerOnly(u16),
      s: since(2, u8, { default: 4 }),
      x: initialOnly(u8),
      d: u8,
    }
    expect(
      upgrade({ x: u8, y: u16 }, { x: 1, y: 2 }, after, { defaults: { a: { d: 5, x: 99 } } }),
    ).toStrictEqual({ y: 2, s: 4, x: 1, d: 5 })
  })

  test('gains and loses types, and each entity has its own default', () => {
    const server = createServer(
      protocol({ components: { a: component({}), constructor: component({ x: u8 }) } }),
    )
    for (const type of ['a', 'a', 'constructor'] as const) server.spawn(type, { x: 1 })
    const Later = protocol({ components: { b: component({ x: u8 }), a: component({ bag: array(u8) }) } })
    const defaults = { a: { bag: [1] } }
    expect(issueOf(loadWorld(Later, saveWorld(server), { defaults })).path).toEqual(['constructor'])
    const loaded = got(loadWorld(Later, saveWorld(server), { defaults, dropTypes: ['constructor'] }))
    const [first, second] = [...loaded.entities.values()].map(({ state }) => state as { bag: number[] })
    expect([first, second, loaded.entities.size]).toEqual([{ bag: [1] }, { bag: [1] }, 2])
    expect(first!.bag).not.toBe(second!.bag)
    expect(loaded.spawn('b', { x: 0 })).toBe(4)
  })

  test('is refused where something would be lost, made up or misread, unless the caller says what to do', () => {
    const dropFields = { a: ['x'] }
    expect(upgrade({}, {}, { x: u8 })).toEqual(refused)
    expect(upgrade({}, {}, { x: u8 }, { defaults: { a: { x: 300 } } })).toEqual(['out_of_range', 'a', 'x'])
    expect(upgrade({ x: u8 }, { x: 1 }, {})).toEqual(refused)
    expect(upgrade({ x: u8 }, { x: 1 }, {}, { dropFields })).toEqual({})
    expect(upgrade({ x: u8 }, { x: 1 }, { x: u8 }, { dropFields })).toEqual({ x: 1 })
    expect(upgrade({ x: u8 }, { x: 1 }, { x: quantized({ min: 0, max: 1, bits: 8 }) })).toEqual(refused)
    expect(upgrade({ x: u8 }, { x: 1 }, { x: optional(f32) }, { dropFields })).toEqual({})
    expect(upgrade({ x: u8 }, { x: 1 }, { x: f32 }, { oldCodecs: { a: { x: [bool, u8] } } })).toEqual({
      x: 1,
    })
    expect(upgrade({ x: u8 }, { x: 1 }, { x: f32 }, { oldCodecs: { a: { x: [u16] } } })).toEqual(refused)
    const even = u8.pipe(refine((value: number) => value % 2 === 0, 'even'))
    expect(upgrade({ x: u8 }, { x: 1 }, { x: even })).toEqual(['invalid_value', 'a', 1, 'x'])
    expect(() => upgrade({}, {}, { x: u8 }, { defaults: { a: { z: 1 } } })).toThrow(TypeError)
  })

  test('is read at the version that it was saved in', () => {
    const state = { x: 7 }
    expect(upgrade({ x: u8 }, state, { x: byVersion(u8, { 2: u16 }) })).toEqual(state)
    expect(
      upgrade({ x: byVersion(u8, { 2: u16 }) }, state, { x: byVersion(u8, { 2: u16, 3: f32 }) }),
    ).toEqual(state)
    expect(upgrade({ x: u8 }, state, { x: removed(2, u8, { default: 0 }) })).toEqual({})
    expect(upgrade({ x: u8 }, state, { x: until(2, u8, { default: 0 }) })).toEqual(state)
    expect(upgrade({ x: u8 }, state, { x: since(2, u8, { default: 0 }) })).toEqual(state)
    const nested = { x: struct({ b: since(2, u8, { default: 3 }), a: u8 }) }
    expect(upgrade({ x: struct({ a: u8 }) }, { x: { a: 1 } }, nested)).toEqual({ x: { a: 1, b: 3 } })
    const cents = versioned(1, u8).migrate(2, u8, { up: (whole) => whole * 10 })
    expect(upgrade({ x: u8 }, state, { x: cents })).toEqual({ x: 70 })
    expect(upgrade({ x: cents }, state, { x: cents })).toEqual(state)
    expect(upgrade({ x: cents }, state, { x: versioned(1, u8) })).toEqual(refused)
  })

  test('reads a part with a header at its own version, in a recursive value too', () => {
    const old = versioned(1, u8, { header: u8 })
    const treeOf = (part: Codec<number>) => ({
      x: recursive<Tree>((self) =>
        sparse({ part, n: since(5, u8, { default: 0 }), kids: array(self) }, { defaults: { part: 0 } }),
      ),
    })
    const state = { x: { part: 2, n: 1, kids: [{ part: 3, n: 1, kids: [] }] } }
    const later = old.migrate(2, u16, { up: (value) => value * 100, down: (value) => value / 100 })
    expect(upgrade(treeOf(old), state, treeOf(later))).toEqual({
      x: { part: 200, n: 1, kids: [{ part: 300, n: 1, kids: [] }] },
    })
    expect(upgrade(treeOf(old), state, treeOf(versioned(1, u16, { header: u8 })))).toEqual(refused)
  })

  test('tells a custom codec the version that the game gave', () => {
    const hiding = (inner: Codec<number>) => ({
      x: custom<number>({
        write: (writer, value) => writer.write(inner, value),
        read: (reader) => reader.read(inner),
      }),
    })
    const doubled = u8.pipe(
      imap(
        (half: number) => half * 2,
        (whole) => whole / 2,
      ),
    )
    const later = hiding(byVersion(u8, { 2: doubled }))
    expect(upgrade(hiding(u8), { x: 8 }, later, {}, 1)).toEqual({ x: 8 })
    expect(upgrade(later, { x: 8 }, later)).toEqual({ x: 8 })
  })
})
