import type { Schema } from 'packcat'
import { fieldsAs, warmOtherSchemas } from '../../../harness/other-schemas.js'
import { axesOf, type SetUp } from '../contender.js'

// packcat makes a Float16Array as it loads, and Node 20 has none. These schemas never use it.
if (!('Float16Array' in globalThis)) Object.assign(globalThis, { Float16Array: Uint16Array })
const packcat = await import('packcat')
const { boolean, float32, list, literal, object, optional, string, uint16, uint32, uint8, union } = packcat

interface Built {
  pack(value: unknown): Uint8Array
  packInto(value: unknown, target: Uint8Array, offset: number): { bytesWritten: number }
  unpack(bytes: Uint8Array): unknown
}
const build = packcat.build as unknown as (schema: Schema) => Built

const id = uint16()
const position = object(axesOf('xyz', float32()))
const schemas = {
  snapshot: object({
    id,
    position,
    yaw: float32(),
    stance: uint8(),
    sprinting: boolean(),
    target: optional(uint32()),
  }),
  entities: list(
    object({
      id,
      position,
      velocity: position,
      rotation: object(axesOf('xyzw', float32())),
      health: uint8(),
      alive: boolean(),
      visible: boolean(),
      grounded: boolean(),
    }),
  ),
  events: list(
    union('type', [
      object({ type: literal('move'), id, position, yaw: float32() }),
      object({ type: literal('damage'), id, attacker: id, amount: uint8() }),
      object({ type: literal('chat'), id, text: string() }),
      object({ type: literal('spawn'), id, position, name: string() }),
      object({ type: literal('despawn'), id }),
    ]),
  ),
}

export const setUp: SetUp = (workload) => {
  const types = {
    u8: uint8(),
    u16: uint16(),
    u32: uint32(),
    f32: float32(),
    bool: boolean(),
    text: string(),
    list: list(uint8()),
  }
  warmOtherSchemas((fields) => {
    const other = build(object(fieldsAs<Schema>(fields, types)))
    return (value) => other.unpack(other.pack(value))
  })
  const { pack, packInto, unpack } = build(schemas[workload])
  return {
    encode: pack,
    encoderInto: (target) => (value) => packInto(value, target, 0).bytesWritten,
    decode: unpack,
  }
}
