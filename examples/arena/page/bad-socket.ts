import type { WebSocketLike } from 'bitloom/replication'
import type { SimulatedNetwork } from 'bitloom/testing'
import { TICKS_A_SECOND } from '../protocol.js'

/** The same socket, with the simulated network in the way of both directions. */
export function throughNetwork(
  socket: WebSocket,
  network: SimulatedNetwork,
): WebSocketLike & { bytesArrived(): number } {
  const [up, down] = [network.channel(), network.channel()]
  const arrivals = new EventTarget()

  function deliver(): void {
    for (const packet of up.receive()) if (socket.readyState === WebSocket.OPEN) socket.send(packet)
    for (const data of down.receive()) arrivals.dispatchEvent(new MessageEvent('message', { data }))
  }

  socket.binaryType = 'arraybuffer'
  socket.addEventListener('message', ({ data }) => {
    down.send(new Uint8Array(data))
    deliver()
  })
  setInterval(() => {
    network.tick()
    deliver()
  }, 1000 / TICKS_A_SECOND)

  return {
    bytesArrived: () => down.stats.bytes,
    binaryType: socket.binaryType,
    get readyState() {
      return socket.readyState
    },
    get bufferedAmount() {
      return socket.bufferedAmount
    },
    send(packet) {
      up.send(packet)
      deliver()
    },
    close: (code, reason) => socket.close(code, reason),
    addEventListener(type: string, listener: (event: never) => void) {
      const source = type === 'message' ? arrivals : socket
      source.addEventListener(type, listener as EventListener)
    },
  }
}
