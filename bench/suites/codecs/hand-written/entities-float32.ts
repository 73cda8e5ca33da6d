// count 16, then each: id 16, position 3 × 32, velocity 3 × 32, rotation 4 × 32, health 8, flags 3, padding 5
import type { Entity } from '../workloads.js'
import { flagsOf } from './flags.js'
import { viewOf } from './words.js'

const entityBytes = 44

export function encodeInto(entities: Entity[], bytes: Uint8Array): number {
  const view = viewOf(bytes)
  view.setUint16(0, entities.length, true)
  let at = 2
  for (let index = 0; index < entities.length; index++, at += entityBytes) {
    const entity = entities[index]!
    const { position, velocity, rotation } = entity
    view.setUint16(at, entity.id, true)
    view.setFloat32(at + 2, position.x, true)
    view.setFloat32(at + 6, position.y, true)
    view.setFloat32(at + 10, position.z, true)
    view.setFloat32(at + 14, velocity.x, true)
    view.setFloat32(at + 18, velocity.y, true)
    view.setFloat32(at + 22, velocity.z, true)
    view.setFloat32(at + 26, rotation.x, true)
    view.setFloat32(at + 30, rotation.y, true)
    view.setFloat32(at + 34, rotation.z, true)
    view.setFloat32(at + 38, rotation.w, true)
    view.setUint16(at + 42, entity.health | (flagsOf(entity) << 8), true)
  }
  return at
}

export function encode(entities: Entity[]): Uint8Array {
  const bytes = new Uint8Array(2 + entities.length * entityBytes)
  encodeInto(entities, bytes)
  return bytes
}

export function decode(bytes: Uint8Array): Entity[] {
  const view = viewOf(bytes)
  const entities = new Array<Entity>(view.getUint16(0, true))
  for (let index = 0, at = 2; index < entities.length; index++, at += entityBytes) {
    const flags = view.getUint8(at + 43)
    entities[index] = {
      id: view.getUint16(at, true),
      position: {
        x: view.getFloat32(at + 2, true),
        y: view.getFloat32(at + 6, true),
        z: view.getFloat32(at + 10, true),
      },
      velocity: {
        x: view.getFloat32(at + 14, true),
        y: view.getFloat32(at + 18, true),
        z: view.getFloat32(at + 22, true),
      },
      rotation: {
        x: view.getFloat32(at + 26, true),
        y: view.getFloat32(at + 30, true),
        z: view.getFloat32(at + 34, true),
        w: view.getFloat32(at + 38, true),
      },
      health: view.getUint8(at + 42),
      alive: (flags & 1) !== 0,
      visible: (flags & 2) !== 0,
      grounded: (flags & 4) !== 0,
    }
  }
  return entities
}
