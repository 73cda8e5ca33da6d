import type { Room } from '@colyseus/sdk'
import { attachColyseusClient, type Client, type ColyseusClosure, createClient } from 'bitloom/replication'
import { Game, TICK_MS } from './protocol.ts'

export interface Player {
  readonly room: Room
  readonly world: Client<typeof Game>
  readonly ended: Promise<ColyseusClosure>
}

/** Replicates the world of a room that has just been joined. It uses no Node API. */
export function play(room: Room): Player {
  // By default the SDK does not reconnect in the first five seconds.
  room.reconnection.minUptime = 0
  // The server's transport closes a socket for a message over 4,096 bytes.
  const world = createClient(Game, { transport: 'reliable', maxPacketBytes: 4000 })
  const ended = new Promise<ColyseusClosure>((onClose) => {
    const timer = setInterval(attachColyseusClient(world, room, { onClose }).flush, TICK_MS)
    room.onLeave(() => clearInterval(timer))
  })
  return { room, world, ended }
}
