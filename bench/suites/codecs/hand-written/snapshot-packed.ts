// id 16, position 3 × 18, yaw 10, stance 2, sprinting 1, has target 1, target 32
import type { Snapshot } from '../workloads.js'
import { coordinateCode, coordinateOf, yawCode, yawOf } from './grids.js'
import { loadWord, storeWord } from './words.js'

export function encodeInto(snapshot: Snapshot, bytes: Uint8Array): number {
  const { position, target } = snapshot
  const x = coordinateCode(position.x)
  const z = coordinateCode(position.z)
  storeWord(bytes, 0, snapshot.id | (x << 16))
  storeWord(bytes, 4, (x >> 16) | (coordinateCode(position.y) << 2) | (z << 20))
  const third =
    (z >> 12) |
    (yawCode(snapshot.yaw) << 6) |
    (snapshot.stance << 16) |
    (+(snapshot.sprinting === true) << 18)
  bytes[8] = third
  bytes[9] = third >> 8
  if (target === undefined) {
    bytes[10] = third >> 16
    return 11
  }
  storeWord(bytes, 10, (third >> 16) | 8 | (target << 4))
  bytes[14] = target >>> 28
  return 15
}

export function encode(snapshot: Snapshot): Uint8Array {
  const bytes = new Uint8Array(snapshot.target === undefined ? 11 : 15)
  encodeInto(snapshot, bytes)
  return bytes
}

export function decode(bytes: Uint8Array): Snapshot {
  const first = loadWord(bytes, 0)
  const second = loadWord(bytes, 4)
  const third = bytes[8]! | (bytes[9]! << 8)
  const flags = bytes[10]!
  const id = first & 0xffff
  const position = {
    x: coordinateOf((first >>> 16) | ((second & 3) << 16)),
    y: coordinateOf((second >> 2) & 0x3ffff),
    z: coordinateOf((second >>> 20) | ((third & 63) << 12)),
  }
  const yaw = yawOf(third >> 6)
  const stance = flags & 3
  const sprinting = (flags & 4) !== 0
  return flags & 8
    ? { id, position, yaw, stance, sprinting, target: ((flags >> 4) | (loadWord(bytes, 11) << 4)) >>> 0 }
    : { id, position, yaw, stance, sprinting }
}
