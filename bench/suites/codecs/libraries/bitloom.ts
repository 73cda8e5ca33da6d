import {
  angle,
  array,
  bits,
  bool,
  f32,
  half,
  optional,
  padding,
  quantized,
  quat,
  quatSmallest3,
  string,
  struct,
  tagged,
  u16,
  u32,
  u8,
  vec3,
  type Codec,
} from 'bitloom'
import { warmBitloom, type Backend } from '../../../harness/warm-bitloom.js'
import type { SetUp } from '../contender.js'
import type { Layout, Messages, Vector, Workload } from '../workloads.js'

type Codecs = { [W in Workload]: Codec<Messages[W]> }

function eventCases(position: Codec<Vector>, yaw: Codec<number>) {
  return {
    move: struct({ id: u16, position, yaw }),
    damage: struct({ id: u16, attacker: u16, amount: u8 }),
    chat: struct({ id: u16, text: string() }),
    spawn: struct({ id: u16, position, name: string() }),
    despawn: struct({ id: u16 }),
  }
}

function float32Codecs(): Codecs {
  const position = vec3(f32)
  const entity = struct({
    id: u16,
    position,
    velocity: vec3(f32),
    rotation: quat(f32),
    health: u8,
    alive: bool,
    visible: bool,
    grounded: bool,
    unused: padding(5),
  })
  return {
    // The target's presence bit completes the byte of flags.
    snapshot: struct({
      id: u16,
      position,
      yaw: f32,
      stance: bits(2),
      sprinting: bool,
      unused: padding(4),
      target: optional(u32),
    }),
    entities: array(entity, { length: u16 }),
    events: array(tagged('type', eventCases(position, f32), { tag: u8 }), { length: u16 }),
  }
}

function packedCodecs(): Codecs {
  const position = vec3(quantized({ min: -1024, max: 1024, bits: 18 }))
  const yaw = angle({ bits: 10 })
  const entity = struct({
    id: u16,
    position,
    velocity: vec3(half),
    rotation: quatSmallest3(),
    health: u8,
    alive: bool,
    visible: bool,
    grounded: bool,
  })
  return {
    snapshot: struct({ id: u16, position, yaw, stance: bits(2), sprinting: bool, target: optional(u32) }),
    entities: array(entity, { length: u16 }),
    events: array(tagged('type', eventCases(position, yaw)), { length: u16 }),
  }
}

function codecFor(workload: Workload, layout: Layout): Codec<unknown> {
  return (layout === 'packed' ? packedCodecs() : float32Codecs())[workload] as unknown as Codec<unknown>
}

export function setUpWith(backend: Backend): SetUp {
  return (workload, layout) => {
    warmBitloom(backend)
    const codec = codecFor(workload, layout)
    return {
      encode: (value) => codec.encode(value),
      encoderInto: (target) => (value) => codec.encodeInto(value, target),
      decode: (bytes) => codec.decode(bytes),
      restore(result: ReturnType<typeof codec.decode>) {
        if (result._tag === 'Left') throw new Error(result.left.message)
        return result.right
      },
    }
  }
}
