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
  type AnyCodec,
  type Codec,
  type Shape,
} from 'bitloom'
import { warmBitloom, type Backend } from '../../../harness/warm-bitloom.js'
import type { Contender, SetUp } from '../contender.js'
import type { Layout, Vector, Workload } from '../workloads.js'

type Codecs = Record<Workload, AnyCodec>
type Addition = <T>(codec: Codec<T>, byDefault: T) => AnyCodec

function eventCases(position: Codec<Vector>, yaw: Codec<number>) {
  return {
    move: struct({ id: u16, position, yaw }),
    damage: struct({ id: u16, attacker: u16, amount: u8 }),
    chat: struct({ id: u16, text: string() }),
    spawn: struct({ id: u16, position, name: string() }),
    despawn: struct({ id: u16 }),
  }
}

function packedPose() {
  return { position: vec3(quantized({ min: -1024, max: 1024, bits: 18 })), yaw: angle({ bits: 10 }) }
}

/** `added` wraps the fields that a later version of the game might have brought. */
export function snapshotFields(layout: Layout, added: Addition = (codec) => codec): Shape {
  const state = { stance: added(bits(2), 0), sprinting: added(bool, false) }
  const target = optional(u32)
  if (layout === 'packed') return { id: u16, ...packedPose(), ...state, target }
  // The target's presence bit completes the byte of flags.
  return { id: u16, position: vec3(f32), yaw: f32, ...state, unused: padding(4), target }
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
    snapshot: struct(snapshotFields('float32')),
    entities: array(entity, { length: u16 }),
    events: array(tagged('type', eventCases(position, f32), { tag: u8 }), { length: u16 }),
  }
}

export function packedCodecs(): Codecs {
  const { position, yaw } = packedPose()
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
    snapshot: struct(snapshotFields('packed')),
    entities: array(entity, { length: u16 }),
    events: array(tagged('type', eventCases(position, yaw)), { length: u16 }),
  }
}

export function contenderOf(given: AnyCodec): Contender {
  const codec = given as Codec<unknown>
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

export function setUpWith(backend: Backend): SetUp {
  return (workload, layout) => {
    warmBitloom(backend)
    return contenderOf((layout === 'packed' ? packedCodecs() : float32Codecs())[workload])
  }
}

export function setUpNameTag(): Contender {
  warmBitloom()
  return contenderOf(struct({ id: u16, team: u8, name: string(), score: u16 }))
}
