import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { orThrow, type Definitions } from '../definition.js'

interface Tree {
  kids: Tree[]
}

const Gear = r.versioned([1, 2], b.struct({ wear: r.byVersion(b.u8, { 2: b.u16 }) }), { header: b.u8 })
const fields = {
  name: r.initialOnly(b.string()),
  position: b.vec2(b.quantized({ min: -512, max: 512, step: 0.25 })),
  gold: r.ownerOnly(r.byVersion(b.u8, { 3: b.u16 })),
  target: b.optional(r.entityId),
  bag: b.array(b.u16),
  tiles: b.array(b.u8, { length: 20 }),
  gear: Gear,
  tree: b.recursive<Tree>((self) => b.struct({ kids: b.array(self) })),
}
const toClient = { chat: b.string(), boom: r.unreliable(b.u8) }
const Game = r.protocol({ components: { flag: r.component({}), unit: r.component(fields) }, toClient })
const Later = r.protocol({
  components: {
    unit: r.component({
      mana: r.since(4, b.u8, { default: 100 }),
      ...fields,
      gold: r.byVersion(b.u8, { 3: b.u16, 4: b.u32 }),
      gear: Gear.migrate(3, b.struct({ worn: b.bool }), { up: ({ wear }) => ({ worn: wear > 0 }) }),
    }),
    door: r.component({ open: b.bool }),
    flag: r.component({}),
  },
  toClient,
})

function begin() {
  const server = r.createServer(Game)
  server.despawn(server.spawn('flag', {}))
  const flag = server.spawn('flag', {}, { alwaysVisible: true, dormant: true })
  const unit = {
    name: 'orc',
    position: { x: 1, y: -2 },
    gold: 300,
    target: flag,
    bag: [1, 2],
    tiles: Array.from({ length: 20 }, (_, at) => at),
    gear: { wear: 500 },
    tree: { kids: [{ kids: [] }] },
  }
  const id = server.spawn('unit', unit, { owner: 'zoë', team: 'red' })
  server.tick()
  return { server, unit, id, flag }
}

function save(version?: number): Uint8Array {
  const { server } = begin()
  server.despawn(server.spawn('flag', {}, { id: 200 }))
  return r.saveWorld(server, { version })
}

function load(protocol: r.Protocol, bytes: Uint8Array): unknown {
  const server = orThrow(r.loadWorld(protocol, bytes))
  const entities = [...server.entities.values()]
  const link = server.connect('bob', { transport: 'reliable', visible: 'none' })
  const seen = entities.map(({ id }) => link.sees(id))
  return { tick: server.currentTick, entities, seen, nextId: server.spawn('flag', {}) }
}

/** Has every kind of frame, and every form of a change. */
function record(): Uint8Array[] {
  const { server, unit, id, flag } = begin()
  const recorder = r.createRecorder(server, { keyframeTicks: 2 })
  const steps = [
    () => (unit.position.x = 3),
    () => (unit.bag = [1, 3]),
    () => (unit.bag = Array.from({ length: 12 }, (_, at) => at * 1000)),
    () => unit.bag.push(7),
    () => (unit.bag = []),
    () => (unit.tiles[9] = 99),
    () => unit.tiles.reverse(),
    () => recorder.record('chat', 'gg'),
    () => (server.despawn(flag), Object.assign(unit, { target: undefined })),
    () => (server.setOwner(id, undefined), server.setTeam(id, 'blue')),
    () => server.spawn('flag', {}),
    () => {},
  ]
  for (const step of steps) {
    step()
    server.tick()
  }
  const first = recorder.drain()
  recorder.record('boom', 9)
  return [first, recorder.stop()]
}

function play(protocol: r.Protocol, pieces: Uint8Array[]): unknown {
  const replay = orThrow(r.openReplay(protocol, Uint8Array.from(pieces.flatMap((piece) => [...piece]))))
  const ticks = []
  for (let tick = replay.firstTick; tick <= replay.lastTick; tick++)
    ticks.push([orThrow(replay.seek(tick)), [...replay.entities.values()]])
  return { complete: replay.complete, ticks, messages: orThrow(replay.messagesBetween(0, Infinity)) }
}

export const storage: Definitions = {
  save: { write: () => [save(), save(3)], read: (saves) => saves.map((bytes) => load(Game, bytes)) },
  'save, in a later protocol': { write: () => [save()], read: ([bytes]) => load(Later, bytes!) },
  replay: { write: record, read: (pieces) => play(Game, pieces), writerMayImprove: true },
  'replay that is cut, in a later protocol': {
    write: () => [record()[0]!.subarray(0, -12)],
    read: (pieces) => play(Later, pieces),
    writerMayImprove: true,
  },
}
