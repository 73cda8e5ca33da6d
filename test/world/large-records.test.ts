import { bytes, string, u16 } from 'bitloom'
import { component, ownerOnly, protocol } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { weigh } from './model/weigh.js'
import { deliver, drain, transports } from './pair.js'
import { noise, remote, worldOf } from './rigs.js'

const thing = component({ x: u16, data: bytes(), key: ownerOnly(u16) }, { condition: 'onChange' })
const Game = protocol({ components: { thing }, toClient: { chat: string() } })
const stateOf = (size: number, seed = 1) => ({ x: 0, data: noise(size, seed), key: 0 })

describe.each(transports)('on a %s transport', (transport) => {
  it.each([700, 5000, 100_000])('a change of %i bytes does not stall its entity', (size) => {
    const { server, client, run } = remote(Game, { transport }, { delay: 4 })
    const state = stateOf(0)
    const id = server.spawn('thing', state)
    const seen: number[] = []
    for (state.x = 1; state.x <= 100; state.x++) {
      if (state.x === 40) state.data = noise(size)
      if (state.x === 43) state.data = noise(size, 2)
      run()
      if (state.x > 20) seen.push(state.x - client.entities.get(id)!.state.x)
    }
    expect(new Set(seen)).toEqual(new Set([4]))
    expect(Buffer.compare(client.entities.get(id)!.state.data, state.data)).toBe(0)
  })

  it('a message does not wait behind large entities', () => {
    const { server, link, client, run } = remote(Game, { transport, bytesPerTick: 5000 })
    const heard: string[] = []
    client.onMessage('chat', (text) => heard.push(text))
    for (let count = 0; count < 20; count++) server.spawn('thing', stateOf(40_000))
    run(5)
    link.send('chat', 'hello')
    run()
    expect([heard, client.entities.size]).toEqual([['hello'], 0])
  })

  it('a despawn does not overtake a large last state that is still on its way', () => {
    const { server, client, run } = remote(Game, { transport, bytesPerTick: 500 })
    const state = stateOf(0)
    const id = server.spawn('thing', state)
    const last: unknown[] = []
    client.onRemove('thing', ({ state }) => last.push(state.data))
    run(5)
    state.data = noise(5000)
    run(2)
    server.despawn(id)
    run(40)
    expect(last).toEqual([state.data])
  })

  it.each(['owners', 'entities'])(
    'large records do not pile up when %s change faster than they can be sent',
    (what) => {
      const { server, link, client, run } = remote(Game, { transport, bytesPerTick: 300, visible: 'none' })
      let id = 0
      const weightAfter = (ticks: number): number => {
        let peak = 0
        for (let tick = 0; tick < ticks; tick++) {
          if (what === 'entities' || id === 0) {
            server.despawn(id)
            link.show((id = server.spawn('thing', stateOf(1000))))
          } else server.setOwner(id, tick % 2 === 0 ? 'alice' : undefined)
          run()
          if (tick % 50 === 0) peak = Math.max(peak, weigh(link))
        }
        return peak
      }
      const early = weightAfter(600)
      expect(weightAfter(1200)).toBeLessThan(early * 1.25)
      run(400)
      expect([...client.entities.keys()]).toEqual([id])
    },
  )
})

describe('a late packet that hides an entity, and has the fragment that later records wait for,', () => {
  function overtaken() {
    const rig = worldOf(thing, { transport: 'unreliable', bytesPerTick: 1200 })
    const { server, link, client, run, intercept } = rig
    const [state, other] = [stateOf(0), stateOf(0)]
    const id = server.spawn('thing', state)
    server.spawn('thing', other)
    run(5)
    other.data = noise(700)
    link.hide(id)
    const late = intercept()
    state.data = noise(700, 2)
    link.show(id)
    deliver(intercept(), client)
    return { ...rig, id, state, late }
  }

  it('is accepted when one of those shows the entity again', () => {
    const { client, id, state, late } = overtaken()
    expect(deliver(late, client)).toEqual(['accepted'])
    expect(client.entities.get(id)!.state.data).toEqual(state.data)
  })

  it('leaves nothing behind when one of those despawns it', () => {
    const { server, link, client, run, intercept, id, late } = overtaken()
    server.despawn(id)
    deliver(intercept(), client)
    expect(deliver(late, client)).toEqual(['accepted'])
    deliver(drain(client), link)
    run(20)
    expect(client.entities.has(id)).toBe(false)
  })
})

it('a client frees the spawns that later ones in the same packet take over from', () => {
  const { server, client, run, intercept } = worldOf(thing, { transport: 'unreliable' })
  const id = server.spawn('thing', stateOf(700))
  run(5)
  const weightAfter = (rounds: number): number => {
    for (let round = 0; round < rounds; round++) {
      server.setOwner(id, 'alice')
      const late = intercept()
      server.setOwner(id, undefined)
      deliver([...intercept(), ...late], client)
      run(2)
    }
    return weigh(client)
  }
  const early = weightAfter(100)
  expect(weightAfter(300)).toBeLessThan(early * 1.25)
})
