import { Server } from '@colyseus/core'
import { RedisDriver } from '@colyseus/redis-driver'
import { RedisPresence } from '@colyseus/redis-presence'
import { WebSocketTransport } from '@colyseus/ws-transport'
import { CoinRoom } from './room.ts'

const { HOST = '127.0.0.1', PORT = '2567', PUBLIC_ADDRESS = `${HOST}:${PORT}`, REDIS_URL } = process.env

// Processes that share a Redis share their matchmaking, and send each player to the address of its room's process.
const cluster = REDIS_URL
  ? {
      presence: new RedisPresence(REDIS_URL),
      driver: new RedisDriver(REDIS_URL),
      publicAddress: PUBLIC_ADDRESS,
    }
  : {}

const server = new Server({ transport: new WebSocketTransport(), greet: false, ...cluster })
server.define('coins', CoinRoom)
await server.listen(Number(PORT), HOST)
console.log(`Listening on http://${HOST}:${PORT}`)
