import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { frozen } from '../../corpus/frozen.js'
import type { Scenes } from '../observe.js'

// Definitions as a game has them, and each way to use them. It needs nothing from Node.

class Orc {
  hp = 0
}
interface Tree {
  size: number
  children: Tree[]
}

const position = b.vec3(b.quantized({ min: -512, max: 512, bits: 14 }))
const wide = b.context<boolean>('wide')

export const Unit = b.struct({ id: b.u16, position, alive: b.bool, name: b.optional(b.string()) })
export const Units = b.array(Unit)
export const Limited = Units.with({ maxItems: 500 })
export const Save = b.struct({ gold: b.u16, gems: r.since(2, b.u8, { default: 0 }) })
export const Monster = b.instance(
  Orc,
  b.struct({
    hp: b.u8.pipe(
      b.imap(
        (half) => half * 2,
        (hp) => hp / 2,
      ),
    ),
  }),
)
export const Tree = b.recursive<Tree>((self) => b.struct({ size: b.bits(3), children: b.array(self) }))
export const Point = b.withContext(wide, (isWide) => b.vec2(isWide ? b.f64 : b.f32))
export const Header = b.bigEndian(b.lengthPrefixed(b.struct({ width: b.u32, height: b.u32 })))
export const Cell = b.struct({ height: b.u16, kind: b.u8 })
export const Row = b.bigEndian(
  b.struct({ count: b.u8 }).pipe(b.bind('cells', ({ count }) => b.array(Cell, { length: count }))),
)
export const Wrapped = b.custom<b.Infer<typeof Unit>>({
  write: (writer, value) => writer.write(Unit, value),
  read: (reader) => reader.read(Unit),
})
export const Either = b.firstOf('type', {
  short: b.struct({ mark: b.magic([1]), size: b.u8 }),
  long: b.struct({ mark: b.magic([2]), size: b.u32 }),
})
export const Linked = b.addressSpace(b.struct({ far: b.pointer(b.vec2(b.i16), { offset: b.u8, absent: 0 }) }))
export const Visited = b.setOf(b.vec2(b.i8))
export const nested = { messages: [b.struct({ ping: b.u32, urgent: b.bool })] as const }

export const Player = r.component(
  {
    name: r.initialOnly(b.string()),
    position,
    ammo: r.ownerOnly(b.u8),
    shield: r.since(2, b.u8, { default: 0 }),
    bag: b.array(b.struct({ item: b.u16, count: b.u8 })),
    plan: r.teamOnly(b.bits(4)),
  },
  { condition: 'onChange' },
)
export const Game = r.protocol({
  components: { player: Player },
  toServer: { order: b.struct({ target: r.entityId, run: b.bool }) },
  toClient: { roster: r.unreliable(b.array(b.struct({ score: b.u16 }))) },
})

const unit = (id: number) => ({ id, position: { x: id % 500, y: 1, z: -2 }, alive: true, name: `u${id}` })
const units = (length: number) => Array.from({ length }, (_, id) => unit(id))
const player = (step: number) => ({
  name: 'Io',
  position: { x: step, y: 0, z: 0 },
  ammo: 30 - (step >> 2),
  shield: 0,
  bag: Array.from({ length: 9 }, (_, item) => ({ item, count: item === 4 ? step : 1 })),
  plan: step & 15,
})

/** A source may use its codecs as it loads. */
export const GREETING = Unit.encode(unit(0))

/** Each way to code a whole message. */
function wholly<T>(codec: b.Codec<T>, value: T, options?: b.CodecOptions) {
  const bytes = codec.encode(value, options)
  const target = new Uint8Array(bytes.length + 1)
  // An array that keeps coming back gets a view.
  for (let call = 0; call < 10; call++) codec.encodeInto(value, target, 1, options)
  return [bytes, target, codec.decode(bytes, options), codec.decode(bytes.subarray(0, -1), options)]
}

/** Often enough that what turns up in the middle of a call is no longer interpreted. */
const often = <T>(work: () => T) => Array.from({ length: 40 }, work).at(-1)

function sendAndReceive(recipient: r.Recipient, version: number) {
  const sender = r.createSender(Player, { version })
  const receiver = r.createReceiver(Player, { version })
  sender.update(player(0))
  const first = sender.initialSync(player(0), recipient)
  const updates = [1, 2, 3].map((step) => sender.update(player(step))[recipient]!)
  return [first, ...updates].map((bytes) => [bytes, receiver.apply(bytes)])
}

function play(game: typeof Game) {
  const server = r.createServer(game)
  const state = player(0)
  const id = server.spawn('player', state, { owner: 'ann', team: 'red' })
  const heard: unknown[] = []
  server.onMessage('order', (order) => heard.push(order))
  const peers = ['ann', 'bob', 'cy'].map((name) => {
    const link = server.connect(name, { transport: 'reliable' })
    const client = r.createClient(game, { transport: 'reliable' })
    if (name !== 'cy') link.setTeam('red')
    client.onMessage('roster', (roster) => heard.push(roster))
    return { link, client }
  })
  for (let step = 1; step <= 8; step++) {
    Object.assign(state, player(step))
    server.tick()
    for (const { link, client } of peers) {
      link.send('roster', [{ score: step }])
      client.send('order', { target: id, run: true })
      for (let packet; (packet = link.nextPacket());) heard.push(client.receive(packet))
      for (let packet; (packet = client.nextPacket());) link.receive(packet)
    }
  }
  return [heard, peers.map(({ client }) => client.entities.get(id)!.state)]
}

function inSequence(endian: 'little' | 'big') {
  const writer = new b.BitWriter({ endian })
  writer.write(b.bool, true)
  often(() => writer.write(Unit, unit(7)))
  const reader = new b.BitReader(writer.toBytes(), { endian })
  return [writer.toBytes(), reader.read(b.bool), often(() => reader.read(Unit))]
}

function changed() {
  const { diff, patch } = r.delta(Units)
  const bytes = diff(units(20), units(20).with(9, unit(99)))
  return [bytes, patch(units(20), bytes)]
}

/** Everything in these was printed. */
export const foreseen: Scenes = {
  'a codec that was used as the source loaded': () => wholly(Unit, unit(3)),
  'a large message': () => wholly(Units, units(200)),
  'options on the call': () => [2, 200].map((length) => wholly(Units, units(length), { maxDepth: 9 })),
  'exported options': () => wholly(Limited, units(2)),
  versions: () => [1, 2, 7].map((version) => wholly(Save.with({ version }), { gold: 5, gems: 0 })),
  'a class and a conversion': () => wholly(Monster, Object.assign(new Orc(), { hp: 8 })),
  recursion: () => wholly(Tree, { size: 1, children: [{ size: 2, children: [] }] }),
  'a context': () =>
    [true, false].map((is) => often(() => wholly(b.provide(Point, wide, is), { x: 1, y: 2 }))),
  'big-endian frames': () => wholly(Header, { width: 1, height: 2 }),
  'the cases of firstOf': () => often(() => wholly(Either, { type: 'long', size: 70_000 })),
  'the target of a pointer that may be absent': () => often(() => wholly(Linked, { far: { x: 1, y: -1 } })),
  'a set of objects': () => often(() => wholly(Visited, new Set([1, 2].map((x) => ({ x, y: 0 }))))),
  'an export inside bind': () => often(() => wholly(Row, { count: 1, cells: [{ height: 300, kind: 1 }] })),
  'an export inside custom': () => often(() => wholly(Wrapped, unit(4))),
  'a codec inside an exported object': () => wholly(nested.messages[0], { ping: 1, urgent: true }),
  "a component's codec": () => wholly(Player.codec.with({ version: 2 }), player(1)),
  'a world': () => play(Game),
}

/** These link routines that the module could not know of, around those that it did. */
export const partlyForeseen: Scenes = {
  'a codec in a new combinator': () =>
    wholly(b.struct({ tick: b.bits(3), first: Unit, rest: Units }), {
      tick: 1,
      first: unit(1),
      rest: units(200),
    }),
  'new limits': () => wholly(Units.with({ maxItems: 77 }), units(2)),
  'a writer and a reader': () => [inSequence('little'), inSequence('big')],
  'a delta': changed,
  'senders and receivers': () => [sendAndReceive('owner', 1), sendAndReceive('others', 2)],
}

/** The module has none of these definitions. */
export const unforeseen: Scenes = {
  'another codec': () => wholly(b.array(b.tuple([b.i8, b.half])), [[-1, 0.5]]),
  'another component': () => {
    const Door = r.component({ angle: b.angle({ bits: 7 }), label: b.string() })
    const [sender, receiver] = [r.createSender(Door), r.createReceiver(Door)]
    return [0, 90, 180].map((angle) => receiver.apply(sender.update({ angle, label: 'A' }).others!))
  },
  'another protocol': () => {
    const other = r.component({ position: b.vec3(b.f32), plan: b.bits(5) })
    return play(
      r.protocol({
        components: { player: other },
        toServer: Game.toServer,
        toClient: Game.toClient,
      }) as never,
    )
  },
}

export const scenes: Scenes = Object.fromEntries(
  Object.entries({ ...foreseen, ...partlyForeseen, ...unforeseen }).map(([name, run]) => [
    name,
    () => frozen(run()),
  ]),
)
