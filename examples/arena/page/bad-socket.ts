import type { WebSocketLike } from 'bitloom/replication'
import type { SimulatedNetwork } from 'bitloom/testing/network'

export interface BadSocket extends WebSocketLike {
  /** Passes on the packets that are due. Call it after each of the network's ticks. */
  deliver(): void
}

/**
 * Wraps a socket so that both directions pass through the simulated network. `count` gets each arriving packet's size.
 */
export function throughNetwork(
  socket: WebSocket,
  network: SimulatedNetwork,
  count: (bytes: number) => void,
): BadSocket {
  const [up, down] = [network.channel(), network.channel()]
  const arrivals = new EventTarget()

  function deliver(): void {
    for (const packet of up.receive()) if (socket.readyState === WebSocket.OPEN) socket.send(packet)
    for (const data of down.receive()) arrivals.dispatchEvent(new MessageEvent('message', { data }))
  }

  socket.binaryType = 'arraybuffer'
  socket.addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) => {
    count(data.byteLength)
    down.send(new Uint8Array(data))
    deliver()
  })

  return {
    deliver,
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
