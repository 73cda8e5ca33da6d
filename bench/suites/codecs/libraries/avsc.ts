import avro, { type Schema } from 'avsc'
import { fieldsAs, warmOtherSchemas } from '../../../harness/other-schemas.js'
import { axesOf, type Contender, type SetUp } from '../contender.js'
import type { GameEvent, Snapshot, Workload } from '../workloads.js'

function record(name: string, types: Record<string, unknown>): avro.Type {
  const fields = Object.entries(types).map(([field, type]) => ({ name: field, type }))
  return avro.Type.forSchema({ type: 'record', name, fields } as Schema)
}
const listOf = (items: unknown): avro.Type => avro.Type.forSchema({ type: 'array', items } as Schema)

const id = 'int'
const position = record('Vector', axesOf('xyz', 'float'))
const types = {
  snapshot: record('Snapshot', {
    id,
    position,
    yaw: 'float',
    stance: 'int',
    sprinting: 'boolean',
    target: ['null', 'int'],
  }),
  entities: listOf(
    record('Entity', {
      id,
      position,
      velocity: position,
      rotation: record('Quaternion', axesOf('xyzw', 'float')),
      health: 'int',
      alive: 'boolean',
      visible: 'boolean',
      grounded: 'boolean',
    }),
  ),
  events: listOf([
    record('move', { id, position, yaw: 'float' }),
    record('damage', { id, attacker: id, amount: 'int' }),
    record('chat', { id, text: 'string' }),
    record('spawn', { id, position, name: 'string' }),
    record('despawn', { id }),
  ]),
}

const shapes: Record<Workload, Pick<Contender, 'prepare' | 'restore'>> = {
  snapshot: {
    prepare: ({ id, position, yaw, stance, sprinting, target }: Snapshot) => ({
      id,
      position,
      yaw,
      stance,
      sprinting,
      target: target ?? null,
    }),
  },
  entities: {},
  // Avro wraps a union's value in an object whose one key names the branch.
  events: {
    prepare: (events: GameEvent[]) => events.map((event) => ({ [event.type]: event })),
    restore: (events: object[]) =>
      events.flatMap(Object.entries).map(([type, fields]) => ({ type, ...fields })),
  },
}

export const setUp: SetUp = (workload) => {
  const kinds = {
    u8: 'int',
    u16: 'int',
    u32: 'long',
    f32: 'float',
    bool: 'boolean',
    text: 'string',
    list: listOf('int'),
  }
  warmOtherSchemas((fields, index) => {
    const other = record(`Other${index}`, fieldsAs<unknown>(fields, kinds))
    return (value) => other.fromBuffer(other.toBuffer(value))
  })
  const type = types[workload]
  return {
    ...shapes[workload],
    encode: (value) => type.toBuffer(value),
    encoderInto(target) {
      const buffer = Buffer.from(target.buffer, target.byteOffset, target.length)
      return (value) => type.encode(value, buffer, 0)
    },
    decode: (bytes: Buffer) => type.fromBuffer(bytes),
  }
}
