import assert from 'node:assert/strict'
import { Decoder, Encoder, schema, StateView, t, type Schema } from '@colyseus/schema'
import { warmOtherSchemas, fieldsAs } from '../../harness/other-schemas.js'
import { POSE, REACH, type Scene } from './scene.js'
import { sightOf, witnessesOf, type Session } from './session.js'

/** The tag of the views that may see an entity's ammo. */
const OWNER = 1

// Flat fields, since every nested schema would cost a reference on the wire and a change tree.
const within = (reach: number) => t.quantized({ min: -reach, max: reach, bits: 16 })
const poseFields = (reach: number) => ({
  x: within(reach),
  y: within(reach),
  z: within(reach),
  qx: within(1),
  qy: within(1),
  qz: within(1),
  qw: within(1),
})
const Cube = schema(poseFields(REACH.cube), 'Cube')
const Walker = schema(
  {
    ...poseFields(REACH.walker),
    vx: within(REACH.velocity),
    vy: within(REACH.velocity),
    vz: within(REACH.velocity),
    health: t.uint8(),
    alive: t.boolean(),
    crouching: t.boolean(),
    firing: t.boolean(),
    ammo: t.uint8().view(OWNER),
  },
  'Walker',
)
type Walker = InstanceType<typeof Walker>

export function colyseus(scene: Scene): Session {
  warmColyseus()
  const { poses, statuses } = scene
  const isWalker = scene.kind === 'walker'
  const Entity = (isWalker ? Walker : Cube) as typeof Walker
  const World = schema({ entities: scene.sight ? t.map(Entity).view() : t.map(Entity) }, 'World')
  const world = new World()
  const entities = Array.from({ length: scene.entities }, () => new Entity())

  function move(index: number): void {
    const entity = entities[index]!
    const at = index * POSE
    entity.x = poses[at]!
    entity.y = poses[at + 1]!
    entity.z = poses[at + 2]!
    entity.qx = poses[at + 3]!
    entity.qy = poses[at + 4]!
    entity.qz = poses[at + 5]!
    entity.qw = poses[at + 6]!
    if (!isWalker) return
    entity.vx = poses[at + 7]!
    entity.vy = poses[at + 8]!
    entity.vz = poses[at + 9]!
  }

  entities.forEach((entity, index) => {
    move(index)
    world.entities.set(String(index), Object.assign(entity, statuses[index]))
  })
  // Room for the whole state, so that the buffer never grows in a tick.
  Encoder.BUFFER_SIZE = 256 * 1024
  const encoder = new Encoder(world)
  function show(view: StateView, client: number, index: number): void {
    view.add(entities[index]!)
    if (index === client) view.add(entities[index]!, OWNER)
  }
  const views = Array.from({ length: isWalker ? scene.clients : 0 }, (_, client) => {
    const view = new StateView()
    for (const index of scene.sight?.(client) ?? [client]) show(view, client, index)
    return view
  })

  const packets: Uint8Array[] = []
  let bytes = 0
  function encodeChanges(): void {
    const cursor = { offset: 0 }
    const shared = encoder.encode(cursor)
    if (views.length === 0) bytes += (packets[0] = shared).length
    for (let client = 0; client < views.length; client++) {
      cursor.offset = shared.length
      bytes += (packets[client] = encoder.encodeView(views[client]!, shared.length, cursor)).length
    }
    encoder.discardChanges()
  }

  let decoders = new Map(Array.from(witnessesOf(scene), (client) => [client, new Decoder(new World())]))
  // Every client is there from the start, so the first changes are the whole state.
  encodeChanges()
  for (const [client, decoder] of decoders) decoder.decode(packets[client]!)

  return {
    serve({ moved, hurt, sightings }) {
      for (const index of moved) move(index)
      for (const index of hurt) Object.assign(entities[index]!, statuses[index])
      for (const { client, entity, isSeen } of sightings) {
        if (isSeen) show(views[client]!, client, entity)
        else views[client]!.remove(entities[entity]!)
      }
      encodeChanges()
    },
    carry() {},
    receive: () => void decoders.get(0)!.decode(packets[0]!),
    finish() {
      for (const [client, decoder] of decoders) if (client > 0) decoder.decode(packets[client]!)
    },
    get bytes() {
      return bytes
    },
    check() {
      for (const [client, { state }] of decoders) {
        const expected = sightOf(scene, client).map((index) => {
          const { ammo, ...open } = entities[index]!.toJSON()
          return [index, index === client && isWalker ? { ...open, ammo } : open]
        })
        assert.deepEqual(state.entities.toJSON(), Object.fromEntries(expected))
      }
    },
    dropClients() {
      decoders = new Map()
      packets.length = 0
    },
  }
}

function warmColyseus(): void {
  warmOtherSchemas((fields, index) => {
    const builders = {
      u8: t.uint8,
      u16: t.uint16,
      u32: t.uint32,
      f32: t.float32,
      bool: t.boolean,
      text: t.string,
    }
    const makers = fieldsAs<() => unknown>(fields, { ...builders, list: () => t.array('uint8') })
    const definition = Object.fromEntries(Object.entries(makers).map(([name, make]) => [name, make()]))
    const Other = schema(definition as never, `Other${index}`) as unknown as new () => Schema
    const [encoder, decoder] = [new Encoder(new Other()), new Decoder(new Other())]
    return (value) => {
      Object.assign(encoder.state, value)
      decoder.decode(encoder.encode())
      encoder.discardChanges()
    }
  })
}
