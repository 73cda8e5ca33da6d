import { f64, u8 } from 'bitloom'
import {
  component,
  createClient,
  createPlayback,
  createServer,
  interpolator,
  protocol,
  type PlaybackOptions,
} from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'

const Ball = component({ x: f64, bounces: u8 }, { condition: 'onChange' })
const Game = protocol({ components: { ball: Ball } })
const FRAMES_A_TICK = 4

function start(options: PlaybackOptions<typeof Game> = {}, conditions: NetworkOptions = {}) {
  const transport = 'unreliable'
  const [server, client] = [createServer(Game), createClient(Game, { transport })]
  let link = server.connect('alice', { transport })
  const network = simulatedNetwork(conditions)
  const [down, up] = [network.channel(), network.channel()]
  const playback = createPlayback(client, options)
  const ball = { x: 0, bounces: 0 }
  const id = server.spawn('ball', ball)

  function tick() {
    server.tick()
    for (let packet; (packet = client.nextPacket());) up.send(packet)
    for (const packet of up.receive()) link.receive(packet)
    for (let packet; (packet = link.nextPacket());) down.send(packet)
    for (const packet of down.receive()) client.receive(packet)
    network.tick()
  }

  /** Moves the ball by `speed` in each tick, and gives where every frame shows it. */
  function play(ticks: number, speed: number) {
    const shown: (number | undefined)[] = []
    for (let count = 0; count < ticks; count++) {
      ball.x += speed
      tick()
      for (let frame = 0; frame < FRAMES_A_TICK; frame++) {
        playback.advance(1 / FRAMES_A_TICK)
        shown.push(playback.entities.get(id)?.state.x)
      }
    }
    return shown
  }

  const reconnect = () => void (link = server.connect('alice', { transport }))
  return { reconnect, server, client, network, playback, ball, id, tick, play }
}

const stepsOf = (shown: (number | undefined)[]) => shown.slice(1).map((x, at) => x! - shown[at]!)

describe('createPlayback', () => {
  it('shows nothing before the first packet', () => {
    const { playback } = start()
    playback.advance(5)
    expect([playback.entities.size, playback.tick]).toEqual([0, -Infinity])
  })

  it('fills in the frames between ticks, behind by the delay', () => {
    const { playback, play } = start({ delay: 2 })
    play(10, 4)
    expect(play(2, 4)).toEqual([37, 38, 39, 40, 41, 42, 43, 44])
    expect(playback.tick).toBe(11)
  })

  it('keeps a steady pace through loss and jitter', () => {
    const { play } = start({ delay: 6 }, { seed: 2, loss: 0.15, delay: 2, jitter: 2 })
    play(60, 4)
    const steps = stepsOf(play(200, 4))
    expect(Math.min(...steps)).toBeGreaterThan(0.7)
    expect(Math.max(...steps)).toBeLessThan(1.3)
  })

  it('starts from rest without a jump, after a long silence', () => {
    const { play } = start({ delay: 3 })
    play(500, 0)
    const shown = play(6, 4)
    expect(shown.slice(6, 10)).toEqual([0, 0, 1, 2])
    expect(Math.max(...stepsOf(shown))).toBeCloseTo(1)
    expect(shown.at(-1)).toBe(16)
  })

  it('waits at the last state while nothing arrives', () => {
    const { network, play } = start()
    play(10, 4)
    network.configure({ loss: 1 })
    expect(play(10, 4).slice(-30)).toEqual(Array(30).fill(40))
  })

  it('follows a change of latency without running backwards', () => {
    const { client, network, playback, play } = start({ delay: 2 })
    play(20, 4)
    network.configure({ delay: 8 })
    expect(Math.min(...stepsOf(play(150, 4)))).toBeGreaterThanOrEqual(0)
    expect(playback.tick).toBeCloseTo(client.tick - 1, 2)
  })

  it('delays spawns and removals along with the motion', () => {
    const { server, client, playback, id, play } = start({ delay: 3 })
    play(10, 4)
    server.despawn(id)
    const next = server.spawn('ball', { x: 7, bounces: 0 })
    play(2, 0)
    expect([[...client.entities.keys()], [...playback.entities.keys()]]).toEqual([[next], [id]])
    play(1, 0)
    expect([...playback.entities.keys()]).toEqual([next])
  })

  it('keeps showing an entity across a reconnection', () => {
    const { reconnect, play } = start({ delay: 3 })
    play(10, 4)
    reconnect()
    const shown = play(10, 4)
    expect(shown).not.toContain(undefined)
    expect(Math.min(...stepsOf(shown))).toBeGreaterThanOrEqual(0)
    expect(shown.at(-1)).toBe(72)
  })

  it('jumps to the present after a spell with no frames', () => {
    const { client, playback, ball, id, tick, play } = start()
    play(10, 4)
    for (let count = 0; count < 1000; count++, ball.x++) tick()
    expect(client.tick - playback.tick).toBeLessThan(20)
    // The first frame reports all the time that has passed.
    playback.advance(1000)
    play(3, 1)
    expect(ball.x - playback.entities.get(id)!.state.x).toBeLessThanOrEqual(2)
    expect(playback.tick).toBeCloseTo(client.tick - 1)
  })

  it('takes up a client that is already running, and stops', () => {
    const { client, id, play } = start()
    play(10, 4)
    const late = createPlayback(client, { delay: 0 })
    late.stop()
    play(5, 4)
    late.advance(5)
    expect(late.entities.get(id)?.state).toEqual({ x: 40, bounces: 0 })
  })

  it('uses the blend that it is given', () => {
    const { play } = start({
      blends: { ball: interpolator(Ball, { teleports: (from, to) => to.x - from.x > 50 }) },
    })
    play(10, 4)
    expect([...play(1, 100), ...play(1, 0)]).toEqual([37, 38, 39, 40, 40, 40, 40, 140])
  })

  it('refuses bad settings and times', () => {
    const { client, playback } = start()
    expect(() => createPlayback(client, { delay: -1 })).toThrow('delay must be 0 or more ticks')
    // @ts-expect-error There is no such type.
    expect(() => createPlayback(client, { blends: { cube: () => 0 } })).toThrow('no type of entity "cube"')
    expect(() => playback.advance(NaN)).toThrow('the time must be 0 or more ticks, got NaN')
  })
})
