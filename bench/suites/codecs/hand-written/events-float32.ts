// count 16, then each: tag 8, id 16 and the fields of its type
import type { GameEvent, Vector } from '../workloads.js'
import { readText, writeText } from './text.js'
import { viewOf } from './words.js'

const [move, damage, chat, spawn, despawn] = [0, 1, 2, 3, 4]
const scratch = new Uint8Array(1 << 18)

export function encodeInto(events: GameEvent[], bytes: Uint8Array): number {
  const view = viewOf(bytes)
  view.setUint16(0, events.length, true)
  let at = 2
  for (let index = 0; index < events.length; index++) {
    const event = events[index]!
    switch (event.type) {
      case 'move':
        view.setUint8(at, move)
        view.setUint16(at + 1, event.id, true)
        view.setFloat32(at + 3, event.position.x, true)
        view.setFloat32(at + 7, event.position.y, true)
        view.setFloat32(at + 11, event.position.z, true)
        view.setFloat32(at + 15, event.yaw, true)
        at += 19
        break
      case 'damage':
        view.setUint8(at, damage)
        view.setUint16(at + 1, event.id, true)
        view.setUint16(at + 3, event.attacker, true)
        view.setUint8(at + 5, event.amount)
        at += 6
        break
      case 'chat':
        view.setUint8(at, chat)
        view.setUint16(at + 1, event.id, true)
        at = writeText(bytes, at + 3, event.text)
        break
      case 'spawn':
        view.setUint8(at, spawn)
        view.setUint16(at + 1, event.id, true)
        view.setFloat32(at + 3, event.position.x, true)
        view.setFloat32(at + 7, event.position.y, true)
        view.setFloat32(at + 11, event.position.z, true)
        at = writeText(bytes, at + 15, event.name)
        break
      case 'despawn':
        view.setUint8(at, despawn)
        view.setUint16(at + 1, event.id, true)
        at += 3
    }
  }
  return at
}

export function encode(events: GameEvent[]): Uint8Array {
  return scratch.slice(0, encodeInto(events, scratch))
}

export function decode(bytes: Uint8Array): GameEvent[] {
  const view = viewOf(bytes)
  const events = new Array<GameEvent>(view.getUint16(0, true))
  for (let index = 0, at = 2; index < events.length; index++) {
    const id = view.getUint16(at + 1, true)
    switch (view.getUint8(at)) {
      case move:
        events[index] = {
          type: 'move',
          id,
          position: vectorAt(view, at + 3),
          yaw: view.getFloat32(at + 15, true),
        }
        at += 19
        break
      case damage:
        events[index] = {
          type: 'damage',
          id,
          attacker: view.getUint16(at + 3, true),
          amount: view.getUint8(at + 5),
        }
        at += 6
        break
      case chat: {
        const end = at + 4 + view.getUint8(at + 3)
        events[index] = { type: 'chat', id, text: readText(bytes, at + 4, end) }
        at = end
        break
      }
      case spawn: {
        const end = at + 16 + view.getUint8(at + 15)
        events[index] = {
          type: 'spawn',
          id,
          position: vectorAt(view, at + 3),
          name: readText(bytes, at + 16, end),
        }
        at = end
        break
      }
      default:
        events[index] = { type: 'despawn', id }
        at += 3
    }
  }
  return events
}

function vectorAt(view: DataView, at: number): Vector {
  return { x: view.getFloat32(at, true), y: view.getFloat32(at + 4, true), z: view.getFloat32(at + 8, true) }
}
