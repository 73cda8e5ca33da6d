import {
  angle,
  array,
  bits,
  bool,
  bytes,
  CodecError,
  enumeration,
  f32,
  f64,
  half,
  i8,
  int,
  optional,
  padding,
  quat,
  ranged,
  string,
  struct,
  tuple,
  u16,
  u64,
  u8,
  uint,
} from 'bitloom'
import {
  component,
  createServer,
  keyedList,
  onChange,
  protocol,
  type AnyComponent,
} from 'bitloom/replication'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { deliver, Game, join, pair, transports, unit } from './pair.js'

describe.each(transports)('entities over a %s transport', (transport) => {
  const worldOf = <C extends AnyComponent>(thing: C) =>
    join(createServer(protocol({ components: { thing } })), 'alice', { transport })

  it('spawns, changes and removes, and calls listeners in order once all is committed', () => {
    const { server, link, client, run } = pair({ transport })
    const [kept, calls] = [unit('kept'), [] as unknown[]]
    const [first, second, third] = [kept, unit(), unit()].map((state) => server.spawn('unit', state))
    run()
    client.onPacket((tick) => calls.push(['packet', tick]))
    client.onMessage('chat', (text) => calls.push(text))
    client.onChange('unit', ({ id }, changed) => calls.push(['change', id, changed]))
    client.onSpawn('unit', ({ id, state }) => calls.push(['spawn', id, state.name]))
    client.onRemove('unit', ({ id }, reason) => calls.push([reason, id, [...client.entities.keys()]]))
    link.send('chat', 'hello')
    Object.assign(kept, { x: 7.2, name: 'unsent', ammo: 1 })
    server.despawn(second!)
    link.hide(third!)
    server.spawn('unit', unit('new'))
    run()
    expect(calls).toEqual([
      ['despawned', 2, [1, 4]],
      ['hidden', 3, [1, 4]],
      ['spawn', 4, 'new'],
      ['change', 1, ['x']],
      'hello',
      ['packet', 2],
    ])
    expect(client.entities.get(first!)).toEqual({
      id: 1,
      type: 'unit',
      owned: false,
      tick: 2,
      state: { name: 'kept', x: 7, hp: 100 },
    })
  })

  it('calls the other listeners when one throws, and then throws', () => {
    const { server, client, intercept } = pair({ transport })
    const seen: number[] = []
    client.onSpawn('unit', () => expect.fail('from a listener'))
    client.onSpawn('unit', ({ id }) => seen.push(id))
    client.onSpawn('unit', () => seen.push(-1))()
    server.spawn('unit', unit())
    server.spawn('unit', unit())
    expect(() => deliver(intercept(), client)).toThrow('from a listener')
    expect(seen).toEqual([1, 2])
  })

  it('sends nothing for an idle world, a constant NaN included, and an `always` field on every tick', () => {
    const idle = worldOf(component({ value: onChange(f32) }))
    idle.server.spawn('thing', { value: NaN })
    idle.run()
    expect(idle.run(100)).toEqual([])
    const busy = worldOf(component({ value: f32 }))
    const id = busy.server.spawn('thing', { value: 1 })
    expect(busy.run(10)).toHaveLength(10)
    busy.server.setDormant(id, true)
    expect(busy.run(10)).toHaveLength(1)
  })

  it('changes only the field that changed, among 130', () => {
    const keys = Array.from({ length: 130 }, (_, at) => `f${at}`)
    const { server, client, run, stateOf } = worldOf(
      component(Object.fromEntries(keys.map((key) => [key, onChange(u8)]))),
    )
    const state = Object.fromEntries(keys.map((key) => [key, 0]))
    const id = server.spawn('thing', state)
    run()
    const changes: unknown[] = []
    client.onChange('thing', (_, changed) => changes.push(changed))
    for (const at of [31, 32, 63, 64, 128]) {
      state[`f${at}`] = at
      run()
      expect(stateOf(id)).toEqual(state)
    }
    expect(changes).toEqual([['f31'], ['f32'], ['f63'], ['f64'], ['f128']])
  })

  it('carries the extremes of wide lanes, and blocks that take the rest', () => {
    const { server, run, stateOf } = worldOf(
      component({ a: f64, b: u64, c: optional(u8), d: bytes({ length: 'rest' }) }),
    )
    const state = { a: 0, b: 0n, d: new Uint8Array(0) }
    const id = server.spawn('thing', state)
    for (const [a, b] of [
      [-0, 2n ** 31n],
      [Number.MAX_VALUE, 2n ** 64n - 1n],
      [-5e-324, 2n ** 63n],
      [0, 0n],
    ] as const) {
      Object.assign(state, { a, b, d: Uint8Array.of(...state.d, 9) })
      run()
      expect(stateOf(id)).toStrictEqual(state)
    }
  })

  it('carries every kind of value that has a fixed size', () => {
    const fields = {
      a: half,
      b: int(40),
      c: uint(48, { endian: 'big' }),
      d: ranged(-3, 9),
      e: angle({ bits: 9 }),
      f: tuple([bool, i8]),
      g: array(bits(3), { length: 2 }),
      h: struct({ on: bool, gap: padding(3), k: enumeration(['x', 'y', 'z']) }),
      i: quat(half),
    }
    const { server, run, stateOf } = worldOf(component(fields))
    const stateAt = (n: number) => ({
      a: n / 4 - 1,
      b: -(7 ** n),
      c: 9 ** n,
      d: n - 3,
      e: 45 * (n % 8),
      f: [n > 3, 3 - n] as [boolean, number],
      g: [n % 8, 7],
      h: { on: n % 2 === 0, k: (['x', 'y', 'z'] as const)[n % 3]! },
      i: { x: n, y: 0, z: -2, w: 1 },
    })
    const state = stateAt(0)
    const id = server.spawn('thing', state)
    for (let n = 0; n <= 12; n++) {
      Object.assign(state, stateAt(n))
      run()
      expect(stateOf(id)).toEqual(state)
    }
  })

  it('keeps a keyed list exact through edits and a late join, and sends only the edits', () => {
    const { server, run, exchange, stateOf } = worldOf(
      component({ items: onChange(keyedList(struct({ id: u16, label: string() }), 'id')) }),
    )
    const state = { items: Array.from({ length: 40 }, (_, id) => ({ id, label: `item ${id}` })) }
    const id = server.spawn('thing', state)
    run()
    state.items.splice(20, 1)
    state.items.unshift({ id: 99, label: 'new' })
    state.items.at(-1)!.label = 'last'
    expect(run()[0]!.length).toBeLessThan(50)
    expect(stateOf(id)).toEqual(state)
    state.items.push({ id: 100, label: 'appended' })
    const late = join(server, 'bob', { transport })
    late.run()
    exchange()
    expect([stateOf(id), late.stateOf(id)]).toEqual([state, state])
  })

  it('sends a hidden constant once it is shown, with `initialOnly` fields as they are then', () => {
    const { server, link, run, stateOf } = pair({ transport, visible: 'none' })
    const state = unit('old')
    const id = server.spawn('unit', state, { dormant: true })
    run(5)
    expect([link.sees(id), stateOf(id)]).toEqual([false, undefined])
    state.name = 'current'
    link.setVisible([id, 404])
    run()
    expect([link.sees(id), stateOf(id)]).toEqual([true, { name: 'current', x: 0, hp: 100 }])
  })

  it('moves a constant owner-only field from one owner to the next', () => {
    const alice = pair({ transport })
    const bob = join(alice.server, 'bob', { transport })
    const id = alice.server.spawn('unit', unit(), { owner: 'alice' })
    alice.run()
    bob.exchange()
    alice.server.setOwner(id, 'bob')
    alice.run()
    bob.exchange()
    expect(alice.stateOf(id)).toStrictEqual({ name: 'a', x: 0, hp: 100 })
    expect(bob.stateOf(id)).toStrictEqual(unit())
    expect([alice, bob].map(({ client }) => client.entities.get(id)!.owned)).toEqual([false, true])
  })

  it('resolves references when their targets arrive, and never to a later entity', () => {
    const { server, link, client, run } = pair({ transport })
    const first = { text: 'first', about: 0 }
    const a = server.spawn('sign', first)
    const b = (first.about = server.spawn('sign', { text: 'second', about: a }))
    const targetOf = (id: number) => {
      const entity = client.entities.get(id)
      return entity?.type === 'sign' ? client.entities.get(entity.state.about)?.id : 'absent'
    }
    link.hide(b)
    run()
    expect(targetOf(a)).toBeUndefined()
    link.show(b)
    run()
    expect([targetOf(a), targetOf(b)]).toEqual([b, a])
    server.despawn(b)
    run()
    server.spawn('unit', unit())
    run()
    expect([targetOf(a), client.entities.size]).toEqual([undefined, 2])
  })

  it('reports a value that does not fit, keeps its last good one, and sends the others', () => {
    const { server, run, exchange, stateOf } = pair({ transport })
    const [state, sign] = [unit(), { text: 'good', about: 1 }]
    const ids = [server.spawn('unit', state), server.spawn('sign', sign)]
    run()
    Object.assign(state, { x: 5, hp: 300 })
    Object.assign(sign, { text: 7, about: 2 })
    expect(server.tick()).toMatchObject([
      {
        entity: 1,
        type: 'unit',
        code: 'out_of_range',
        path: ['hp'],
        message: 'hp: 300 does not fit in 8 bits (0 to 255)',
      },
      { entity: 2, type: 'sign', code: 'wrong_type', path: ['text'] },
    ])
    exchange()
    expect(ids.map(stateOf)).toEqual([
      { name: 'a', x: 5, hp: 100 },
      { text: 'good', about: 2 },
    ])
  })

  it('reads a dormant entity once, and again on request', () => {
    const { server, run, stateOf } = pair({ transport })
    let reads = 0
    const id = server.spawn(
      'unit',
      {
        ...unit(),
        get hp() {
          return ++reads
        },
      },
      { dormant: true },
    )
    run(20)
    expect(reads).toBe(2)
    server.setDormant(id, true)
    run(20)
    expect(stateOf(id)).toMatchObject({ hp: 3 })
  })
})

describe('mistakes', () => {
  it('are refused with the name of the function', () => {
    const server = createServer(Game)
    expect(() => server.spawn('unit', { ...unit(), hp: -1 })).toThrow(CodecError)
    expect(server.entities.size).toBe(0)
    expect(() => server.spawn('ghost' as never, {} as never)).toThrow(
      'spawn: the protocol has no component named "ghost"',
    )
    expect(() => server.setOwner(9, 'bob')).toThrow('setOwner: there is no entity 9')
    expect(server.despawn(9)).toBe(false)
    expect(() => server.connect('a', { transport: 'reliable' }).hide('1' as never)).toThrow(
      'hide: an id must be',
    )
    expect(() => server.connect('a', { transport: 'udp' as never })).toThrow('connect: transport')
    expect(() => server.connect('a', { transport: 'reliable', bytesPerTick: 63 })).toThrow(
      'connect: bytesPerTick',
    )
    expect(() => createServer({} as never)).toThrow('createServer: expected the result of protocol()')
    expect(() => protocol({ components: { a: u8 as never } })).toThrow('protocol: a must be a component')
    expect(() => protocol({ components: {}, toClient: { a: 1 as never } })).toThrow(
      'protocol: a must be a codec',
    )
  })

  it('are type errors where types can tell', () => {
    const { client, link } = pair({ transport: 'reliable' })
    client.onSpawn('unit', ({ state }) => expectTypeOf(state.ammo).toEqualTypeOf<number | undefined>())
    // @ts-expect-error A ping is a number.
    expect(() => link.send('ping', 'text')).toThrow(CodecError)
  })
})
