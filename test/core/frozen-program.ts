// Run by frozen-prototypes.test.ts. It prints what each part of the library gives once the prototypes are frozen.
import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { takeFallbacks } from '../support/fallbacks.js'

for (const type of [Object, Array, Function, Error, TypeError]) Object.freeze(type.prototype)

const { u8, f32 } = b
const fields = { constructor: u8, toString: u8, valueOf: f32 }
const value = { constructor: 1, toString: 2, valueOf: 3 }
const later = { ...value, valueOf: 5 }
const Plain = b.struct(fields)
const maybe = b.optional(u8)
const Body = r.component(fields)
const trip = (codec: b.AnyCodec, given: unknown) => codec.decodeOrThrow(codec.encode(given as never))
const right = (result: object) => ('right' in result ? result.right : result)

class Blank {
  ping() {}
}
class Strict {
  set hp(_: number) {
    throw new Error('too high')
  }
}

function thrownBy(work: () => unknown) {
  try {
    work()
  } catch (thrown) {
    return thrown as Error
  }
}

function received(options: object) {
  const receiver = r.createReceiver(Body, options)
  receiver.apply(r.createSender(Body).update(value).others!)
  return receiver.state
}

function replicated() {
  const game = r.protocol({ components: { body: Body } })
  const server = r.createServer(game)
  const link = server.connect('player', { transport: 'reliable' })
  const client = r.createClient(game, { transport: 'reliable' })
  const id = server.spawn('body', { ...value })
  for (let tick = 0; tick < 4; tick++) {
    server.tick()
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
  }
  return client.entities.get(id)?.state
}

const changes = r.delta(Plain)
const results = {
  backend: b.activeBackend(),
  error: { ...thrownBy(() => b.struct({ hp: u8 }).encode({ hp: 300 })) },
  struct: trip(Plain, value),
  afterOptionals: trip(b.struct({ a: maybe, b: maybe, c: maybe, ...fields }), { b: 9, ...value }),
  sparse: trip(b.sparse(fields, { defaults: value }), value),
  bind: trip(Plain.pipe(b.bind('hasOwnProperty', () => u8)), { ...value, hasOwnProperty: 4 }),
  tagged: trip(b.tagged('toString', { only: b.struct({}) }), { toString: 'only' }),
  instance: trip(b.instance(Blank as never, Plain), value),
  errorInstance: (trip(b.instance(Error, b.struct({ message: b.string() })), { message: 'no' }) as Error)
    .message,
  refusingSetter: thrownBy(() => trip(b.instance(Strict, b.struct({ hp: u8 })), { hp: 1 }))?.message,
  delta: right(changes.patch(value, changes.diff(value, later))),
  blend: r.interpolator(Plain)(value, later, 0.5),
  receiver: received({}),
  receiverInto: received({ into: new Blank() }),
  world: replicated(),
  fallbacks: takeFallbacks(),
}
console.log(JSON.stringify(results))
