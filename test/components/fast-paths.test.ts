import { activeBackend, array, BitReader, literal, string, u8 } from 'bitloom'
import { component, createReceiver, createSender, onChange, ownerOnly, reference } from 'bitloom/replication'
import { afterEach, expect, test, vi } from 'vitest'
import { SnapshotFormat } from '../../src/replication/components/snapshot.js'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const compiles = activeBackend() === 'compiler'

afterEach(() => {
  vi.unstubAllGlobals()
  vi.restoreAllMocks()
})

test('senders with options need no cursor, and each asks its own resolver', () => {
  const withCursor = vi.spyOn(SnapshotFormat.prototype, 'takeWithCursor' as never)
  const Turret = component({ target: reference<object>(u8), name: string() })
  const sent = [7, 9].map((id) => {
    const sender = createSender(Turret, { version: 1, maxItems: 4, references: { idOf: () => id } })
    return toHex(sender.update({ target: {}, name: 'a' }).others!)
  })
  expect(sent).toEqual(['02 07 01 61', '02 09 01 61'])
  expect(withCursor).toHaveBeenCalledTimes(compiles ? 0 : 2)
})

test('senders of one component keep their own limits', () => {
  const Bag = component({ items: array(u8) })
  const value = { items: [1, 2] }
  expect(toHex(createSender(Bag).update(value).others!)).toBe('01 02 01 02')
  expect(() => createSender(Bag, { maxItems: 1 }).update(value)).toThrow('maxItems')
})

test('a field may grow past the scratch memory and shrink again', () => {
  const Note = component({ text: onChange(string()) }, { compact: true })
  const [sender, receiver] = [createSender(Note), createReceiver(Note)]
  for (const length of [1, 503, 504, 505, 506, 507, 508, 509, 510, 5000, 2, 3]) {
    const value = { text: 'x'.repeat(length) }
    expect(valueOf(receiver.apply(sender.update(value).others!)).state).toEqual(value)
  }
})

test('a later update is checked as the first one is', () => {
  const receiver = createReceiver(component({ a: onChange(u8), b: onChange(u8) }))
  valueOf(receiver.apply(fromHex('03 00 00 00 01 02')))
  const codes = ['05 00 00 00 09', '03 00 00 00 09', '01 00 00 00 09 09'].map(
    (hex) => issueOf(receiver.apply(fromHex(hex))).code,
  )
  expect(codes).toEqual(['invalid_value', 'truncated', 'trailing_data'])
  expect(valueOf(receiver.apply(fromHex('03 00 00 00 01 02'))).changed).toEqual([])
})

test('a setter or a readExtra that throws runs once', () => {
  const set = vi.fn()
  const into = Object.defineProperty({ a: 0 }, 'a', { set })
  const receiver = createReceiver(component({ a: u8 }), { into })
  valueOf(receiver.apply(fromHex('01 01')))
  const refuse = vi.fn(() => {
    throw new Error('refused')
  })
  const reader = new BitReader(fromHex('01 02'))
  expect(issueOf(receiver.read(reader, refuse))).toMatchObject({ message: 'refused', bitOffset: 16 })
  expect([reader.bitOffset, refuse.mock.calls.length]).toEqual([0, 1])
  set.mockImplementation(refuse)
  expect(() => receiver.apply(fromHex('01 02'))).toThrow('refused')
  expect(() => receiver.read(reader)).toThrow('refused')
  expect(set).toHaveBeenCalledTimes(3)
})

test('a new state keeps an undefined value, and inherits none', () => {
  const Odd = component({ a: u8, none: ownerOnly(onChange(literal(undefined))), valueOf: ownerOnly(u8) })
  const receiver = createReceiver(Odd)
  valueOf(receiver.apply(fromHex('03 00 00 00 01')))
  const { state } = valueOf(receiver.apply(fromHex('01 00 00 00 02')))
  expect(Object.entries(state)).toEqual([
    ['a', 2],
    ['none', undefined],
  ])
})

test.runIf(compiles)('code generation may be refused at any moment', async () => {
  let wasRefused = true
  for (let allowed = 1; wasRefused; allowed++) {
    vi.unstubAllGlobals()
    vi.resetModules()
    const { string, u16 } = await import('bitloom')
    const { component, createReceiver, createSender } = await import('bitloom/replication')
    const { fallbacks } = await import('../../src/runtime/fallback.js')
    let left = allowed
    const construct = (target: FunctionConstructor, parts: string[]) => {
      if (left-- <= 0) throw new EvalError('refused')
      return new target(...parts)
    }
    vi.stubGlobal('Function', new Proxy(Function, { construct }))
    const Unit = component({ hp: u16, name: string() }, { condition: 'onChange' })
    const [sender, receiver] = [createSender(Unit), createReceiver(Unit)]
    valueOf(receiver.apply(sender.initialSync({ hp: 0, name: 'a' }, 'owner')))
    for (let hp = 1; hp < 4; hp++) {
      const value = { hp, name: 'a' }
      expect(valueOf(receiver.apply(sender.update(value).owner!)).state).toEqual(value)
    }
    expect(fallbacks.count).toBe(0)
    wasRefused = left < 0
  }
})
