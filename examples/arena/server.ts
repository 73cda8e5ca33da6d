import { randomUUID } from 'node:crypto'
import { attachWebSocket, createServer, type SocketConnection } from 'bitloom/replication'
import type { WebSocketServer } from 'ws'
import { createGame } from './game.js'
import { Arena, TICKS_A_SECOND, transport } from './protocol.js'
import { everyTick } from './ticker.js'

/** Runs the arena for whoever connects. Gives the function that stops it. */
export function runArena(sockets: WebSocketServer): () => void {
  const server = createServer(Arena)
  const stepGame = createGame(server)
  const connections = new Set<SocketConnection>()

  sockets.on('connection', (socket) => {
    const link = server.connect(randomUUID(), { transport, visible: 'none' })
    const connection = attachWebSocket(link, socket, {
      timeoutTicks: 30 * TICKS_A_SECOND,
      onClose: () => connections.delete(connection),
    })
    connections.add(connection)
  })

  const ticker = everyTick(() => {
    stepGame()
    for (const issue of server.tick()) console.warn(`${issue.type} ${issue.entity}: ${issue.message}`)
    for (const connection of connections) connection.flush()
  })

  return () => {
    ticker.stop()
    for (const connection of connections) connection.close('the arena has closed')
  }
}
