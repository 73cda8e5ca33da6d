// id 16, position 3 × 32, yaw 32, stance 2, sprinting 1, padding 4, has target 1, target 32
import type { Snapshot } from '../workloads.js'
import { loadWord, storeWord } from './words.js'

const floats = new Float32Array(4)
const floatWords = new Int32Array(floats.buffer)

export function encodeInto(snapshot: Snapshot, bytes: Uint8Array): number {
  const { id, position, target } = snapshot
  bytes[0] = id
  bytes[1] = id >> 8
  floats[0] = position.x
  floats[1] = position.y
  floats[2] = position.z
  floats[3] = snapshot.yaw
  storeWord(bytes, 2, floatWords[0]!)
  storeWord(bytes, 6, floatWords[1]!)
  storeWord(bytes, 10, floatWords[2]!)
  storeWord(bytes, 14, floatWords[3]!)
  bytes[18] = snapshot.stance | (+(snapshot.sprinting === true) << 2) | (target === undefined ? 0 : 0x80)
  if (target === undefined) return 19
  storeWord(bytes, 19, target)
  return 23
}

export function encode(snapshot: Snapshot): Uint8Array {
  const bytes = new Uint8Array(snapshot.target === undefined ? 19 : 23)
  encodeInto(snapshot, bytes)
  return bytes
}

export function decode(bytes: Uint8Array): Snapshot {
  floatWords[0] = loadWord(bytes, 2)
  floatWords[1] = loadWord(bytes, 6)
  floatWords[2] = loadWord(bytes, 10)
  floatWords[3] = loadWord(bytes, 14)
  const id = bytes[0]! | (bytes[1]! << 8)
  const position = { x: floats[0]!, y: floats[1]!, z: floats[2]! }
  const yaw = floats[3]!
  const flags = bytes[18]!
  const stance = flags & 3
  const sprinting = (flags & 4) !== 0
  return flags & 0x80
    ? { id, position, yaw, stance, sprinting, target: loadWord(bytes, 19) >>> 0 }
    : { id, position, yaw, stance, sprinting }
}
