import { array, BitReader, BitWriter, bytes, literal, optional, ranged, string, u16, u8 } from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
} from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { fromHex, issueOf, valueOf } from '../support/bytes.js'

const Player = component({
  name: initialOnly(string()),
  health: u8,
  level: onChange(ranged(0, 200)),
  target: onChange(optional(u8)),
  ammo: ownerOnly(onChange(u8)),
  pose: nonOwner(onChange(u8)),
})
const player = { name: 'Al', health: 9, level: 1, target: 4, ammo: 30, pose: 2 }

function connected(into?: { name: string; health: number; level: number }) {
  const sender = createSender(Player)
  const receiver = createReceiver(Player, { into })
  sender.update(player)
  const first = valueOf(receiver.apply(sender.initialSync(player, 'owner')))
  return { sender, receiver, first }
}

test('an update gives a new object, and tells what it carried from what changed', () => {
  const { sender, receiver, first } = connected()
  expect(first.changed).toEqual(['name', 'health', 'level', 'target', 'ammo'])
  const { state, update, changed } = valueOf(receiver.apply(sender.update({ ...player, level: 2 }).owner!))
  expect([update, changed]).toEqual([{ health: 9, level: 2 }, ['level']])
  expect(state).toStrictEqual({ name: 'Al', health: 9, level: 2, target: 4, ammo: 30 })
  expect(receiver.state).toBe(state)
  expect(first.state.level).toBe(1)
})

test("in place, it assigns to the game's object, over any guess of the game's own", () => {
  const into = { name: '', health: 0, level: 0, mesh: 'kept' }
  const { sender, receiver } = connected(into)
  into.health = 1
  expect(valueOf(receiver.apply(sender.update(player).owner!)).state).toBe(into)
  expect(into).toEqual({ name: 'Al', health: 9, level: 1, target: 4, ammo: 30, mesh: 'kept' })
})

test('an optional field that is cleared leaves no key', () => {
  const { sender, receiver } = connected()
  const { target, ...without } = player
  const { state, update } = valueOf(receiver.apply(sender.update(without).owner!))
  expect(update).toStrictEqual({ health: 9, target: undefined })
  expect('target' in state).toBe(false)
})

test.each([
  ['06 00 00 00 01 ff', 'out_of_range', ['level'], 40],
  ['06 00 00 00 01', 'truncated', ['level'], 40],
  ['06 00 00', 'truncated', [], 0],
  ['02 00 00 00 01 00', 'trailing_data', [], 40],
  ['42 00 00 00 01', 'invalid_value', [], 0],
])('%s is %s, and nothing of it is applied', (wire, code, path, bitOffset) => {
  const into = { name: '', health: 0, level: 0 }
  const { receiver } = connected(into)
  const before = { ...into }
  expect(issueOf(receiver.apply(fromHex(wire)))).toMatchObject({ code, path, bitOffset })
  expect(into).toEqual(before)
  expect(valueOf(receiver.apply(fromHex('02 00 00 00 01'))).changed).toEqual(['health'])
})

test('an update before the initial sync is refused', () => {
  const receiver = createReceiver(Player)
  expect(issueOf(receiver.apply(createSender(Player).update(player).owner!))).toMatchObject({
    code: 'protocol_violation',
    message: 'name: not in the first update: send an initial sync',
  })
  expect(receiver.state).toBeUndefined()
})

test('the limits of its options hold', () => {
  const receiver = createReceiver(component({ list: array(u8) }), { maxItems: 1 })
  expect(issueOf(receiver.apply(fromHex('01 02 00 00'))).code).toBe('limit_exceeded')
})

test('a former owner loses the fields of an owner, and gains those of the others', () => {
  const { sender, receiver, first } = connected()
  expect(receiver.setRecipient('others')).toEqual(['ammo'])
  const { state, changed } = valueOf(receiver.apply(sender.initialSync(player, 'others')))
  expect([state, changed]).toStrictEqual([{ name: 'Al', health: 9, level: 1, target: 4, pose: 2 }, ['pose']])
  expect(first.state.ammo).toBe(30)
  expect(receiver.setRecipient('owner')).toEqual(['pose'])
  expect(valueOf(receiver.apply(sender.initialSync(player, 'owner'))).changed).toEqual(['ammo'])
})

test('a list that is reordered in one tick arrives as it is', () => {
  const Bag = component({ items: onChange(array(u8)) })
  const [sender, receiver] = [createSender(Bag), createReceiver(Bag)]
  for (const items of [
    [1, 2, 3],
    [0, 1, 9],
  ])
    expect(valueOf(receiver.apply(sender.update({ items }).others!)).state).toEqual({ items })
})

describe('hand-written data', () => {
  function message() {
    const { sender, receiver } = connected()
    const writer = new BitWriter()
    writer.writeBits(5, 3)
    sender.capture({ ...player, health: 8 })
    sender.writeUpdate(writer, 'owner')
    writer.write(u16, 777)
    return { receiver, bytes: writer.toBytes() }
  }

  test('follows the declared fields', () => {
    const { receiver, bytes } = message()
    const reader = new BitReader(bytes)
    reader.skipBits(3)
    expect(valueOf(receiver.read(reader)).state.health).toBe(8)
    expect(reader.read(u16)).toBe(777)
  })

  test('can refuse the whole update', () => {
    const { receiver, bytes } = message()
    const reader = new BitReader(bytes.subarray(0, -1))
    reader.skipBits(3)
    expect(issueOf(receiver.read(reader, () => reader.read(u16)))).toMatchObject({
      code: 'truncated',
      bitOffset: 43,
    })
    expect([receiver.state!.health, reader.bitOffset]).toEqual([9, 3])
  })
})

test.each([4, 400])('a field of up to %i bytes that only gains a zero has changed', (maxLength) => {
  const receiver = createReceiver(component({ data: bytes({ length: 'rest', maxLength }) }))
  const changes = ['01', '01 00', '01 00 00', '01 00 00', '01 00 01', '01 00'].map(
    (wire) => valueOf(receiver.apply(fromHex(wire))).changed.length,
  )
  expect(changes).toEqual([1, 1, 1, 0, 1, 1])
})

test('each update in a stream has its own limit on items of no bits', () => {
  const receiver = createReceiver(component({ list: array(literal(1)) }), { maxEmptyItems: 3 })
  const reader = new BitReader(fromHex('01 02 01 02 01 04'))
  expect([1, 2, 3].map(() => receiver.read(reader)._tag)).toEqual(['Right', 'Right', 'Left'])
})

test('a new state does not gain a hidden field that every object inherits', () => {
  const receiver = createReceiver(component({ valueOf: ownerOnly(u8), a: u8 }))
  receiver.apply(fromHex('02 00 00 00 01'))
  expect(Object.entries(valueOf(receiver.apply(fromHex('02 00 00 00 02'))).state)).toEqual([['a', 2]])
})
