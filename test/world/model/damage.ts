import { crc32, u32 } from 'bitloom'

/** Seeded numbers of 20 bits. */
export function randomOf(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0
    return Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 12
  }
}

type Damage = (body: number[]) => void

export const randomDamage =
  (random: () => number): Damage =>
  (body) => {
    const at = random() % body.length
    const kind = random() % 8
    if (kind === 0) body.length = at
    else if (kind === 1) body.splice(at, 1)
    else if (kind === 2) body.splice(at, 0, random() % 256)
    else if (kind === 3) body.fill(random() % 2 === 0 ? 0 : 255, at, at + 1 + (random() % 6))
    else body[at]! ^= 1 << (random() % 8)
  }

/** A damaged copy of a packet. If the packet ends in a connection's checksum, the copy has one that is right for it. */
export function damaged(packet: Uint8Array, damage: Damage): Uint8Array {
  const checksumOf = (bytes: Uint8Array, connection: number) => u32.encode(crc32(bytes, connection))
  const connection = Array.from({ length: 32 }, (_, at) => at + 1).find((each) =>
    checksumOf(packet.subarray(0, -4), each).every((byte, at) => byte === packet.at(at - 4)),
  )
  const body = [...(connection ? packet.subarray(0, -4) : packet)]
  damage(body)
  return Uint8Array.from([...body, ...(connection ? checksumOf(Uint8Array.from(body), connection) : [])])
}
