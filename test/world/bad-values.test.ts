import { array, CodecError, imap, refine, struct, u16, u8, type Codec } from 'bitloom'
import { component, initialOnly, keyedList, protocol, unreliable } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { transports } from './pair.js'
import { remote } from './rigs.js'

// `refine` sees through a codec that rounds, but not through a function that does.
const whole = u8.pipe(imap((code) => code, Math.round))
/** 9.6 passes, and then arrives as 10. */
const digit = whole.pipe(refine((value) => value < 10, 'is no digit'))
const lenient = whole.pipe(refine(() => true, 'is no digit'))

const gameOf = (number: Codec<number>) => {
  const messages = { sure: number, maybe: unreliable(number) }
  const thing = component(
    { x: u16, lane: number, block: array(number), first: initialOnly(number) },
    { condition: 'onChange' },
  )
  return protocol({ components: { thing }, toServer: messages, toClient: messages })
}
const good = () => ({ x: 0, lane: 1, block: Array<number>(20).fill(1), first: 1 })
const spoilers = [
  ['lane', { lane: 9.6 }],
  ['block', { block: [...Array<number>(19).fill(1), 9.6] }],
] as const
const first = [['first', { first: 9.6 }]] as const

describe.each(transports)('on a %s transport', (transport) => {
  describe('a value that encodes but does not decode', () => {
    it.each(spoilers)('costs a %s field that value alone, and is reported by tick', (key, bad) => {
      const { server, run, stateOf } = remote(gameOf(digit), { transport })
      const state = good()
      const id = server.spawn('thing', state)
      run(3)
      Object.assign(state, bad, { x: 5 })
      expect(run()).toMatchObject([{ entity: id, type: 'thing', path: expect.arrayContaining([key]) }])
      expect(stateOf(id)).toEqual({ ...good(), x: 5 })
      Object.assign(state, { lane: 2, block: [2] })
      expect(run()).toEqual([])
      expect(stateOf(id)).toEqual(state)
    })

    it.each([...spoilers, ...first])('in %s is refused by spawn', (_, bad) => {
      const { server } = remote(gameOf(digit), { transport })
      expect(() => server.spawn('thing', { ...good(), ...bad } as never)).toThrow(CodecError)
      expect(server.entities.size).toBe(0)
    })

    it('leaves an initialOnly field its last good value', () => {
      const { server, link, run, stateOf } = remote(gameOf(digit), { transport, visible: 'none' })
      const state = good()
      const id = server.spawn('thing', state)
      run(3)
      state.first = 9.6
      link.show(id)
      expect(run()).toMatchObject([{ entity: id, path: ['first'] }])
      expect(stateOf(id)).toEqual(good())
    })

    it.each(['sure', 'maybe'] as const)('is refused as the message %s', (name) => {
      const { server, link, client } = remote(gameOf(digit), { transport })
      expect(() => client.send(name, 9.6)).toThrow('is no digit')
      expect(() => link.send(name, 9.6)).toThrow('is no digit')
      expect(() => server.broadcast(name, 9.6)).toThrow('is no digit')
    })
  })

  describe('a value that only the receiver refuses', () => {
    function strictClient() {
      const rig = remote(gameOf(lenient), { transport }, {}, gameOf(digit))
      const issues: unknown[] = []
      rig.client.onIssue(({ entity, path }) => issues.push([entity, path[0]]))
      return { ...rig, issues }
    }

    it.each(spoilers)('costs a %s field that value alone, and is reported once', (key, bad) => {
      const { server, run, stateOf, issues } = strictClient()
      const state = good()
      const id = server.spawn('thing', state)
      run(3)
      Object.assign(state, bad)
      for (state.x = 0; state.x < 5; state.x++) run()
      expect(stateOf(id)).toEqual({ ...good(), x: 4 })
      expect(issues).toEqual([[id, key]])
      Object.assign(state, { lane: 2, block: Array(20).fill(2) })
      run()
      expect(stateOf(id)).toEqual(state)
    })

    it.each([...spoilers, ...first])('in %s holds back a new entity, and no other', (key, bad) => {
      const { server, client, run, stateOf, issues } = strictClient()
      const state = { ...good(), ...bad } as ReturnType<typeof good>
      const [id, other] = [state, good()].map((each) => server.spawn('thing', each))
      run(3)
      expect([...client.entities.keys()]).toEqual([other])
      expect(issues[0]).toEqual([id, key])
      Object.assign(state, good(), { x: 1 })
      run()
      expect(stateOf(id!)).toEqual(key === 'first' ? undefined : state)
      server.despawn(id!)
      run()
      expect([...client.entities.keys()]).toEqual([other])
    })

    it.each(['sure', 'maybe'] as const)('costs the message %s alone, in both directions', (name) => {
      const heard: unknown[] = []
      const down = remote(gameOf(lenient), { transport }, {}, gameOf(digit))
      const up = remote(gameOf(digit), { transport }, {}, gameOf(lenient))
      for (const [{ run }, from, to] of [
        [down, down.link, down.client],
        [up, up.client, up.server],
      ] as const) {
        to.onMessage(name, (value: number) => heard.push(value))
        to.onIssue(({ path }: { path: readonly unknown[] }) => heard.push(path[0]))
        run(3)
        for (const value of [1, 50, 2]) {
          from.send(name, value)
          run(2)
        }
        run(50)
      }
      expect(heard).toEqual([1, name, 2, 1, name, 2])
    })
  })

  it('a conversion that only the receiver can run still works', () => {
    const absent = (): number => {
      throw new ReferenceError('there is no renderer here')
    }
    const build = (decode: (code: number) => number) => gameOf(u8.pipe(imap(decode, (code) => code)))
    const { server, link, client, run, stateOf } = remote(
      build(absent),
      { transport },
      {},
      build((code) => code),
    )
    const heard: number[] = []
    client.onMessage('sure', (value) => heard.push(value))
    const state = good()
    const id = server.spawn('thing', state)
    expect(run(3)).toEqual([])
    state.lane = state.block[7] = 2
    link.send('sure', 3)
    expect(run(3)).toEqual([])
    expect([stateOf(id), heard]).toEqual([state, [3]])
  })

  it('changing a received value affects no later update', () => {
    const thing = component(
      { at: struct({ x: u16, y: u16 }), items: keyedList(struct({ id: u16, count: u16 }), 'id') },
      { condition: 'onChange' },
    )
    const { server, client, run } = remote(protocol({ components: { thing } }), { transport }, { delay: 2 })
    const state = { at: { x: 0, y: 7 }, items: Array.from({ length: 12 }, (_, id) => ({ id, count: id })) }
    const id = server.spawn('thing', state)
    run(8)
    for (let round = 0; round < 12; round++) {
      const { at, items } = client.entities.get(id)!.state as typeof state
      at.y = items[0]!.count = 999
      items.reverse().splice(0, 5)
      state.at.x++
      state.items[round]!.count++
      run(3)
      expect(client.entities.get(id)!.state).toEqual(state)
    }
  })
})
