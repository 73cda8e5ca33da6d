import { bool, bytes, optional, quantized, string, struct, tagged, u16, vec2 } from 'bitloom'
import { component, ownerOnly, protocol, since, type AnyComponent } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { deliver, transports } from './pair.js'
import { remote, worldOf } from './rigs.js'

const thing = component(
  { x: u16, note: string(), exploded: bool, key: ownerOnly(u16) },
  { condition: 'onChange' },
)
const fresh = () => ({ x: 0, note: '', exploded: false, key: 0 })

it.each([10, 60, 63, 64, 65, 68, 200])(
  'entities that wake during %i ticks without acknowledgements get their own changes',
  (ticks) => {
    const { server, client, run, intercept } = worldOf(thing, { transport: 'unreliable' })
    const states = Array.from({ length: 8 }, fresh)
    for (const state of states) server.spawn('thing', state)
    run(80)
    for (let tick = 0; tick <= ticks; tick++) {
      if (tick === 0) states[0]!.x = 5
      if (tick === ticks) states[3]!.x = states[5]!.x = 9
      expect(deliver(intercept(), client)).not.toContain('ignored')
    }
    expect([...client.entities.values()].map(({ state }) => state.x)).toEqual(states.map(({ x }) => x))
  },
)

describe.each(transports)('on a %s transport', (transport) => {
  function despawning() {
    const rig = worldOf(thing, { transport })
    const state = fresh()
    const id = rig.server.spawn('thing', state, { owner: 'alice' })
    const last: unknown[] = []
    rig.client.onRemove('thing', ({ state }) => last.push({ ...state }))
    rig.run(3)
    return { ...rig, state, id, last }
  }

  it('onRemove sees what the object held at despawn, and not what it is reused for', () => {
    const { server, run, state, id, last } = despawning()
    const final = { x: 50, note: 'boom', exploded: true, key: 1 }
    Object.assign(state, final)
    server.despawn(id)
    Object.assign(state, fresh())
    run()
    expect(last).toEqual([final])
  })

  it('onRemove sees the last state although the change of owner before it never left', () => {
    const { server, run, state, id, last } = despawning()
    server.setOwner(id, 'bob')
    server.tick()
    Object.assign(state, { exploded: true, key: 7 })
    server.despawn(id)
    run()
    expect(last).toStrictEqual([{ x: 0, note: '', exploded: true }])
  })

  it.each(['hidden', 'given away'])(
    'a client is not sent the last state of what is %s in the same tick',
    (how) => {
      const { server, link, run, state, id, last } = despawning()
      if (how === 'hidden') link.hide(id)
      else server.setOwner(id, 'bob')
      state.key = 7
      server.despawn(id)
      run()
      expect(last).toEqual([fresh()])
    },
  )

  it.each(['all', 'none'] as const)(
    'what an entity was before it came into view leaves no trace (visible: %s)',
    (visible) => {
      function packetsAfter(secret: number): Uint8Array[] {
        const { server, link, run } = worldOf(thing, { transport, visible })
        const state = fresh()
        const id = server.spawn('thing', state)
        return Array.from({ length: 40 }).flatMap((_, tick) => {
          const isShown = tick % 10 >= 3
          link[isShown ? 'show' : 'hide'](id)
          state.x = isShown ? tick * 100 : secret
          state.note = `${isShown ? 100 : secret}`.repeat(20)
          return run()
        })
      }
      expect(packetsAfter(100)).toEqual(packetsAfter(55))
    },
  )

  it('optional, since and tagged cost a moving field next to nothing', () => {
    const place = vec2(quantized({ min: -1000, max: 1000, step: 1 / 32 }))
    function bytesOf(mover: AnyComponent, wrap = (at: object) => at): number {
      const { server, run } = worldOf(mover, { transport })
      const placeAt = (phase: number) => wrap({ x: 900 * Math.cos(phase), y: 900 * Math.sin(phase) })
      const states = Array.from({ length: 64 }, (_, index) => ({ at: placeAt(index) }))
      for (const state of states) server.spawn('thing', state as never)
      const packets = Array.from({ length: 60 }, (_, tick) => {
        states.forEach((state, index) => (state.at = placeAt(index + tick / 200)))
        return run()
      })
      return packets
        .slice(20)
        .flat()
        .reduce((sum, { length }) => sum + length, 0)
    }
    const plain = bytesOf(component({ at: place }))
    expect(bytesOf(component({ at: since(2, place, { default: { x: 0, y: 0 } }) }))).toBe(plain)
    expect(bytesOf(component({ at: optional(place) }))).toBeLessThan(plain * 1.3)
    const either = tagged('type', { gone: struct({}), here: struct({ at: place }) })
    expect(bytesOf(component({ at: either }), (at) => ({ type: 'here', at }))).toBeLessThan(plain * 1.3)
  })

  it('what is too large names a limit that exists', () => {
    const Files = protocol({
      components: { file: component({ data: bytes() }) },
      toClient: { file: bytes() },
    })
    const { server, link, run } = remote(Files, { transport, maxQueuedBytes: 65_536 })
    const huge = new Uint8Array(2 << 20)
    const state = { data: new Uint8Array(1) }
    const limit = /^(?!.*maxBytes).*(1048576|1,048,576|1 MiB)/
    expect(() => link.send('file', new Uint8Array(70_000))).toThrow('maxQueuedBytes')
    expect(() => link.send('file', huge)).toThrow(limit)
    expect(() => server.spawn('file', { data: huge })).toThrow(limit)
    server.spawn('file', state)
    state.data = huge
    expect(run().map(({ message }) => message)).toEqual([expect.stringMatching(limit)])
  })
})
