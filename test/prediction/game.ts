import { angle, bool, quantized, quatSmallest3, string, struct, u8, vec2 } from 'bitloom'
import {
  component,
  createClient,
  createPlayback,
  createPrediction,
  createServer,
  initialOnly,
  inputs,
  predicted,
  protocol,
  type InputInfo,
  type LinkOptions,
  type PlaybackOptions,
} from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { worldOf } from '../../src/replication/world/server/world-of.js'
import { deliver, drain } from '../world/pair.js'

export const STEP = 1 / 64
const Player = component(
  {
    name: initialOnly(string()),
    position: vec2(quantized({ min: -500, max: 500, step: STEP })),
    velocity: vec2(quantized({ min: -8, max: 8, bits: 12 })),
    spin: quatSmallest3(),
    health: u8,
  },
  { condition: 'onChange' },
)
const Move = struct({ heading: angle({ bits: 7, unit: 'radians' }), thrust: bool, serial: u8 })
export const Game = protocol({ components: { player: Player }, toServer: { move: inputs(Move) } })

export const movement = predicted(Game, {
  type: 'player',
  input: 'move',
  fields: ['position', 'velocity', 'spin'],
  step({ position, velocity, spin }, { heading, thrust }) {
    const push = thrust ? 0.173 : 0
    velocity.x = 0.93 * velocity.x + push * Math.cos(heading) - position.x / 4000
    velocity.y = 0.93 * velocity.y + push * Math.sin(heading) - position.y / 4000
    position.x += velocity.x
    position.y += velocity.y
    const [sin, cos] = [Math.sin(velocity.x / 9), Math.cos(velocity.x / 9)]
    Object.assign(spin, { y: spin.y * cos + spin.w * sin, w: spin.w * cos - spin.y * sin })
  },
})

export const player = (name = 'a') => ({
  name,
  position: { x: 0.3333, y: 0 },
  velocity: { x: 0, y: 0 },
  spin: { x: 0, y: 0, z: 0, w: 1 },
  health: 100,
})

export const moveAt = (tick: number) => ({ heading: tick / 37.1, thrust: tick % 50 < 35, serial: tick % 256 })
export type Move = ReturnType<typeof moveAt>

export const ROUGH = { seed: 5, loss: 0.1, delay: 3, jitter: 2 }

/** Alice with her own entity, over a simulated network. */
export function match(
  conditions: NetworkOptions,
  options: Partial<LinkOptions> = {},
  playing?: PlaybackOptions<typeof Game>,
  firstTick = 0,
) {
  const { transport = 'unreliable' } = options
  const network = simulatedNetwork(conditions)
  const [down, up] = [network.channel(transport), network.channel(transport)]
  const server = createServer(Game)
  worldOf(server, 'match').resumeAt(firstTick)
  const state = player()
  const id = server.spawn('player', state, { owner: 'alice' })
  const client = createClient(Game, { transport })
  const playback = createPlayback(client, playing)
  const me = createPrediction(client, movement, { playback })
  const rig = {
    network,
    server,
    state,
    id,
    client,
    playback,
    me,
    link: server.connect('alice', { ...options, transport }),
    corrections: 0,
    pushed: [] as number[],
    applied: [] as number[],
    onInput: (_input: Move, _info: InputInfo) => {},
    reconnect: () => (rig.link = server.connect('alice', { ...options, transport })),
    /** One tick, in which the client pushes the inputs that `play` gives. */
    tick(play: () => Move[] = () => [moveAt(server.currentTick)]) {
      deliver(up.receive(), rig.link)
      const count = rig.link.applyInputs(movement, id, (input, info) => {
        rig.applied.push(input.serial)
        rig.onInput(input, info)
      })
      const issues = server.tick()
      drain(rig.link).forEach(down.send)
      deliver(down.receive(), client)
      playback.advance(1)
      for (const input of play()) if (me.push(input)) rig.pushed.push(input.serial)
      drain(client).forEach(up.send)
      network.tick()
      return { count, issues }
    },
    run(ticks: number, play?: () => Move[]) {
      for (let tick = 0; tick < ticks; tick++) rig.tick(play)
    },
    rest: () => rig.run(60, () => []),
  }
  me.onCorrection(() => rig.corrections++)
  return rig
}
