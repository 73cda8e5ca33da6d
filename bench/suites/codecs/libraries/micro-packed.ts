import * as P from 'micro-packed'
import { fieldsAs, warmOtherSchemas } from '../../../harness/other-schemas.js'
import { axesOf, type Contender, type SetUp } from '../contender.js'
import type { Entity, GameEvent, Workload } from '../workloads.js'

type AnyCoder = P.CoderType<unknown>
const struct = P.struct as (fields: object) => AnyCoder

const id = P.U16LE
const text = P.string(P.U8)
const position = struct(axesOf('xyz', P.F32LE))
const coders = {
  snapshot: struct({
    id,
    position,
    yaw: P.F32LE,
    stance: P.U8,
    sprinting: P.bool,
    target: P.optional(P.bool, P.U32LE),
  }),
  entities: P.array(
    P.U16LE,
    struct({
      id,
      position,
      velocity: position,
      rotation: struct(axesOf('xyzw', P.F32LE)),
      health: P.U8,
      flags: P.bitset(['alive', 'visible', 'grounded'], true),
    }),
  ),
  events: P.array(
    P.U16LE,
    P.mappedTag(P.U8, {
      move: [0, struct({ id, position, yaw: P.F32LE })],
      damage: [1, struct({ id, attacker: id, amount: P.U8 })],
      chat: [2, struct({ id, text })],
      spawn: [3, struct({ id, position, name: text })],
      despawn: [4, struct({ id })],
    }),
  ),
}

const shapes: Record<Workload, Pick<Contender, 'prepare' | 'restore'>> = {
  snapshot: {},
  entities: {
    prepare: (entities: Entity[]) =>
      entities.map(({ id, position, velocity, rotation, health, alive, visible, grounded }) => ({
        id,
        position,
        velocity,
        rotation,
        health,
        flags: { alive, visible, grounded },
      })),
    restore: (entities: { flags: object }[]) => entities.map(({ flags, ...rest }) => ({ ...rest, ...flags })),
  },
  events: {
    prepare: (events: GameEvent[]) => events.map((event) => ({ TAG: event.type, data: event })),
    restore: (events: { TAG: string; data: object }[]) =>
      events.map(({ TAG, data }) => ({ type: TAG, ...data })),
  },
}

export const setUp: SetUp = (workload) => {
  const kinds = {
    u8: P.U8,
    u16: P.U16LE,
    u32: P.U32LE,
    f32: P.F32LE,
    bool: P.bool,
    text,
    list: P.array(P.U8, P.U8),
  }
  warmOtherSchemas((fields) => {
    const other = struct(fieldsAs<unknown>(fields, kinds))
    return (value) => other.decode(other.encode(value))
  })
  const coder = coders[workload] as AnyCoder
  return {
    ...shapes[workload],
    encode: (value) => coder.encode(value),
    decode: (bytes) => coder.decode(bytes),
  }
}
