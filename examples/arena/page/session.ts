// The page's connection, which reconnects whenever it ends.
import { attachWebSocket, type Client, type CloseCause, type SocketConnection } from 'bitloom/replication'
import type { SimulatedNetwork } from 'bitloom/testing/network'
import { TICKS_A_SECOND, type Arena } from '../protocol.js'
import { throughNetwork, type BadSocket } from './bad-socket.js'

const HUNG_TICKS = 1.5 * TICKS_A_SECOND
const TIMEOUT_TICKS = 5 * TICKS_A_SECOND
const REJOIN_MILLISECONDS = 1000

const EXPLANATIONS: Partial<Record<CloseCause, string>> = {
  timeout: 'The server is not answering. Trying to rejoin…',
  refused: 'The server runs another version of the game. Reload the page.',
}

export interface Session {
  /** What is wrong, in words for the player, or `undefined` while all is well. */
  readonly trouble: string | undefined
  /** All bytes that the server has sent, counted before the simulated loss so that the plot includes them. */
  readonly bytesArrived: number
  /** Call it once a tick. */
  flush(): void
}

export function keepConnected(client: Client<typeof Arena>, network: SimulatedNetwork): Session {
  let socket: BadSocket
  let connection: SocketConnection
  let whyOffline = 'Connecting…'
  let bytesArrived = 0

  function connect(): void {
    // Without the sliders, this would be the WebSocket itself.
    socket = throughNetwork(
      new WebSocket(`ws://${location.host}`),
      network,
      (bytes) => (bytesArrived += bytes),
    )
    connection = attachWebSocket(client, socket, {
      heartbeatTicks: TICKS_A_SECOND / 3,
      timeoutTicks: TIMEOUT_TICKS,
      onClose({ cause }) {
        whyOffline = EXPLANATIONS[cause] ?? 'The server is gone. Trying to rejoin…'
        if (cause !== 'refused') setTimeout(connect, REJOIN_MILLISECONDS)
      },
    })
  }
  connect()

  return {
    get trouble() {
      if (!client.connected) return whyOffline
      return client.stats.silentTicks > HUNG_TICKS ? 'The server is not answering.' : undefined
    },
    get bytesArrived() {
      return bytesArrived
    },
    flush() {
      network.tick()
      socket.deliver()
      connection.flush()
    },
  }
}
