// The page: its own ship is predicted, and everything else is interpolated a few ticks in the past.
import { createClient, createPlayback, createPrediction } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing/network'
import { Arena, TICKS_A_SECOND, transport, type Ship } from '../protocol.js'
import { flight, hasFired, trace } from '../ship.js'
import { everyTick } from '../ticker.js'
import { peekControls, takeControls } from './controls.js'
import { drawFloor, drawGhost, drawOrb, drawShip, drawSight } from './draw.js'
import { addBeam, addRing, drawEffects } from './effects.js'
import { element, runPanel, switches } from './panel.js'
import { keepConnected } from './session.js'
import { createTally } from './tally.js'

const client = createClient(Arena, { transport })
// The delay grows with the jitter and the loss.
const playback = createPlayback(client, { delay: 2, maxDelay: 8 })
const me = createPrediction(client, flight, { playback })

const network = simulatedNetwork()
const session = keepConnected(client, network)
const tally = createTally(client)
runPanel({ client, playback, me, network, session, tally })

// A playback's listeners run when their tick is on screen, so effects line up with the motion.
playback.onSpawn('ship', ({ state }) => addRing(state.position, state.hue, 90))
playback.onRemove('ship', ({ state }) => addRing(state.position, state.hue, 90))
playback.onMessage('beam', (beam) => {
  if (beam.shooter !== me.id || !switches.prediction) addBeam(beam, beam.hue)
  const target = playback.entities.get(beam.target ?? 0)
  if (target) addRing(target.state.position, beam.hue, 45)
})

const ticker = everyTick(() => {
  if (me.push(takeControls()) && hasFired(me.state!)) fire(me.state!)
  session.flush()
})

/** Raycasts a shot against what is on screen. The server's verdict comes a round trip later. */
function fire(ship: Ship): void {
  const shown = playback.entities.get(me.id!)
  const others = [...playback.entities.values()].filter((entity) => entity !== shown)
  const shot = trace(!switches.prediction && shown?.type === 'ship' ? shown.state : ship, others)
  tally.expect(ship.shotNumber, shot.target)
  if (switches.prediction) addBeam(shot, ship.hue)
}

const pen = element<HTMLCanvasElement>('arena').getContext('2d', { alpha: false })!
let lastFrame = 0

requestAnimationFrame(function frame(now) {
  const share = ticker.catchUp()
  playback.advance(((now - lastFrame) / 1000) * TICKS_A_SECOND)
  lastFrame = now

  const own = switches.prediction ? me.smoothed(share, peekControls()) : undefined
  drawFloor(pen)
  for (const { id, type, state } of playback.entities.values()) {
    if (type === 'orb') drawOrb(pen, state)
    else if (own && id === me.id) drawGhost(pen, state)
    else drawShip(pen, state)
    if (switches.interest && id === me.id) drawSight(pen, state.position)
  }
  drawEffects(pen)
  if (own) drawShip(pen, own)
  requestAnimationFrame(frame)
})
