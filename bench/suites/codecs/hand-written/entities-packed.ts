// count 16, then each: id 16, position 3 × 18, velocity 3 × 16, rotation 32, health 8, flags 3.
// That is five words and one bit, so each entity starts one bit further into a word than the last.
import type { Entity } from '../workloads.js'
import { flagsOf } from './flags.js'
import { coordinateCode, coordinateOf } from './grids.js'
import { halfValues, stagedHalf, stageVector } from './half.js'
import { rotationCode, rotationOf } from './smallest-three.js'
import { overflowOf, storeRest, viewOf, wordAcross } from './words.js'

const entityBits = 161

export function encodeInto(entities: Entity[], bytes: Uint8Array): number {
  const view = viewOf(bytes)
  let pending = entities.length
  let shift = 16
  let at = 0
  for (let index = 0; index < entities.length; index++) {
    const entity = entities[index]!
    const { position } = entity
    const x = coordinateCode(position.x)
    const z = coordinateCode(position.z)
    stageVector(entity.velocity)
    const velocityY = stagedHalf(1)
    const rotation = rotationCode(entity.rotation)
    const flags = flagsOf(entity)

    const a = entity.id | (x << 16)
    const b = (x >> 16) | (coordinateCode(position.y) << 2) | (z << 20)
    const c = (z >> 12) | (stagedHalf(0) << 6) | (velocityY << 22)
    const d = (velocityY >> 10) | (stagedHalf(2) << 6) | (rotation << 22)
    const e = (rotation >>> 10) | (entity.health << 22) | (flags << 30)
    view.setInt32(at, pending | (a << shift), true)
    view.setInt32(at + 4, overflowOf(a, shift) | (b << shift), true)
    view.setInt32(at + 8, overflowOf(b, shift) | (c << shift), true)
    view.setInt32(at + 12, overflowOf(c, shift) | (d << shift), true)
    view.setInt32(at + 16, overflowOf(d, shift) | (e << shift), true)
    pending = overflowOf(e, shift) | ((flags >> 2) << shift)
    at += 20
    if (++shift === 32) {
      view.setInt32(at, pending, true)
      at += 4
      pending = shift = 0
    }
  }
  return storeRest(bytes, at, pending, shift)
}

export function encode(entities: Entity[]): Uint8Array {
  const bytes = new Uint8Array(2 + Math.ceil((entities.length * entityBits) / 8))
  encodeInto(entities, bytes)
  return bytes
}

export function decode(bytes: Uint8Array): Entity[] {
  const view = viewOf(bytes)
  const entities = new Array<Entity>(view.getUint16(0, true))
  for (let index = 0, bit = 16; index < entities.length; index++, bit += entityBits) {
    const at = bit >> 3
    const shift = bit & 7
    const second = view.getInt32(at + 4, true)
    const third = view.getInt32(at + 8, true)
    const fourth = view.getInt32(at + 12, true)
    const fifth = view.getInt32(at + 16, true)
    const last = view.getUint8(at + 20)
    const a = wordAcross(view.getInt32(at, true), second, shift)
    const b = wordAcross(second, third, shift)
    const c = wordAcross(third, fourth, shift)
    const d = wordAcross(fourth, fifth, shift)
    const e = wordAcross(fifth, last, shift)
    entities[index] = {
      id: a & 0xffff,
      position: {
        x: coordinateOf((a >>> 16) | ((b & 3) << 16)),
        y: coordinateOf((b >> 2) & 0x3ffff),
        z: coordinateOf((b >>> 20) | ((c & 63) << 12)),
      },
      velocity: {
        x: halfValues[(c >> 6) & 0xffff]!,
        y: halfValues[(c >>> 22) | ((d & 63) << 10)]!,
        z: halfValues[(d >> 6) & 0xffff]!,
      },
      rotation: rotationOf((d >>> 22) | (e << 10)),
      health: (e >> 22) & 0xff,
      alive: (e & (1 << 30)) !== 0,
      visible: e < 0,
      grounded: ((last >> shift) & 1) !== 0,
    }
  }
  return entities
}
