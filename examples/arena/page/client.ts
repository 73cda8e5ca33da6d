import { attachWebSocket, createClient, createPlayback } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { Arena, TICKS_A_SECOND, transport } from '../protocol.js'
import { throughNetwork } from './bad-socket.js'
import { drawBolt, drawFloor, drawOrb, drawShip } from './draw.js'
import { readKeys } from './keys.js'
import { runPanel } from './panel.js'

const client = createClient(Arena, { transport })
const network = simulatedNetwork()
// Without the sliders, this would be the WebSocket itself.
const socket = throughNetwork(new WebSocket(`ws://${location.host}`), network)
const panel = runPanel(client, network, socket.bytesArrived)
const connection = attachWebSocket(client, socket, { onClose: panel.showClosure })

setInterval(() => {
  client.send('input', readKeys())
  connection.flush()
}, 1000 / TICKS_A_SECOND)

// Drawing stays three ticks behind the packets, which bridges two lost ones in a row.
const playback = createPlayback(client, { delay: 3 })
const pen = document.querySelector<HTMLCanvasElement>('#arena')!.getContext('2d', { alpha: false })!
let lastFrame = 0

requestAnimationFrame(function frame(now) {
  playback.advance(((now - lastFrame) / 1000) * TICKS_A_SECOND)
  lastFrame = now
  drawFloor(pen)
  for (const { type, state } of playback.entities.values()) {
    if (type === 'orb') drawOrb(pen, state)
    else if (type === 'bolt') drawBolt(pen, state)
    else drawShip(pen, state)
  }
  requestAnimationFrame(frame)
})
