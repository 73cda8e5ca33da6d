// id 16, team 8, name, score 16
import type { NameTag } from '../workloads.js'
import { readText, writeText } from './text.js'

const scratch = new Uint8Array(256)

export function encodeInto({ id, team, name, score }: NameTag, bytes: Uint8Array): number {
  bytes[0] = id
  bytes[1] = id >> 8
  bytes[2] = team
  const at = writeText(bytes, 3, name)
  bytes[at] = score
  bytes[at + 1] = score >> 8
  return at + 2
}

export function encode(tag: NameTag): Uint8Array {
  return scratch.slice(0, encodeInto(tag, scratch))
}

export function decode(bytes: Uint8Array): NameTag {
  const end = 4 + bytes[3]!
  return {
    id: bytes[0]! | (bytes[1]! << 8),
    team: bytes[2]!,
    name: readText(bytes, 4, end),
    score: bytes[end]! | (bytes[end + 1]! << 8),
  }
}
