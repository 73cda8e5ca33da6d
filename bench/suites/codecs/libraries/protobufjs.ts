import protobuf from 'protobufjs'
import { warmOtherSchemas } from '../../../harness/other-schemas.js'
import { asBufferOnNode, type Contender, type SetUp } from '../contender.js'
import type { Entity, GameEvent, Snapshot, Workload } from '../workloads.js'

const { root } = protobuf.parse(`
  syntax = "proto3";
  message Vector { float x = 1; float y = 2; float z = 3; }
  message Quaternion { float x = 1; float y = 2; float z = 3; float w = 4; }
  message snapshot {
    uint32 id = 1; Vector position = 2; float yaw = 3; uint32 stance = 4; bool sprinting = 5;
    optional uint32 target = 6;
  }
  message Entity {
    uint32 id = 1; Vector position = 2; Vector velocity = 3; Quaternion rotation = 4; uint32 health = 5;
    bool alive = 6; bool visible = 7; bool grounded = 8;
  }
  message entities { repeated Entity items = 1; }
  message Move { uint32 id = 1; Vector position = 2; float yaw = 3; }
  message Damage { uint32 id = 1; uint32 attacker = 2; uint32 amount = 3; }
  message Chat { uint32 id = 1; string text = 2; }
  message Spawn { uint32 id = 1; Vector position = 2; string name = 3; }
  message Despawn { uint32 id = 1; }
  message Event {
    oneof kind { Move move = 1; Damage damage = 2; Chat chat = 3; Spawn spawn = 4; Despawn despawn = 5; }
  }
  message events { repeated Event items = 1; }
`)

const shapes: Record<Workload, Required<Pick<Contender, 'prepare' | 'restore'>>> = {
  snapshot: { prepare: (snapshot: Snapshot) => snapshot, restore: (snapshot) => snapshot },
  entities: { prepare: (items: Entity[]) => ({ items }), restore: ({ items }: { items: Entity[] }) => items },
  events: {
    prepare: (events: GameEvent[]) => ({ items: events.map((event) => ({ [event.type]: event })) }),
    restore: ({ items }: { items: object[] }) =>
      items.flatMap(Object.entries).map(([type, fields]) => ({ type, ...fields })),
  },
}

export const setUp: SetUp = (workload) => {
  const kinds = {
    u8: 'uint32',
    u16: 'uint32',
    u32: 'fixed32',
    f32: 'float',
    bool: 'bool',
    text: 'string',
    list: 'repeated uint32',
  }
  warmOtherSchemas((fields) => {
    const body = fields.map(([name, kind], index) => `${kinds[kind]} ${name} = ${index + 1};`).join(' ')
    const other = protobuf.parse(`syntax = "proto3"; message Other { ${body} }`).root.lookupType('Other')
    return (value) => other.decode(other.encode(value).finish())
  })
  const type = root.lookupType(workload)
  // A writer that is reused keeps its buffer, where a new one would grow it again for each message.
  const writer = protobuf.Writer.create()
  const { prepare, restore } = shapes[workload]
  return {
    prepare,
    restore: (message: protobuf.Message) => restore(type.toObject(message, { defaults: true })),
    encode: (value: object) => type.encode(value, writer.reset()).finish(),
    encoderInto(target) {
      const inPlace = protobuf.Writer.create()
      inPlace.buf = asBufferOnNode(target)
      return (value) => type.encode(value as object, inPlace.reset()).pos
    },
    decode: (bytes) => type.decode(bytes),
  }
}
