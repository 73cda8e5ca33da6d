import {
  align,
  bits,
  BitReader,
  BitWriter,
  bool,
  bytes,
  half,
  magic,
  quatSmallest3,
  string,
  struct,
  u16,
  u8,
  vec3,
} from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  removed,
  since,
  until,
} from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const hex = (update: Uint8Array | undefined) => update && toHex(update)
const numbered = <F>(count: number, field: F) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, field]))

describe('the count header', () => {
  const Body = component({ health: priority(200, u8), position: vec3(half), rotation: quatSmallest3() })
  const body = { health: 100, position: { x: 1, y: -2, z: 0.5 }, rotation: { x: 0, y: 0, z: 0, w: 1 } }
  // The rotation is lane 3, then 511 three times: 3 | 511 << 2 | 511 << 12 | 511 << 22.
  const wire = '03 64 00 3c 00 c0 00 38 ff f7 df 7f'

  test('is followed by every value, in every update, in one array for all', () => {
    const sender = createSender(Body)
    for (const { owner, others } of [sender.update(body), sender.update(body)]) {
      expect(hex(others)).toBe(wire)
      expect(owner).toBe(others)
    }
    expect(hex(sender.initialSync(body, 'others'))).toBe(wire)
    expect(valueOf(createReceiver(Body).apply(fromHex(wire))).state).toEqual(body)
  })

  test("must be the reader's own", () => {
    expect(issueOf(createReceiver(Body).apply(fromHex('02 64 00')))).toEqual({
      code: 'wrong_length',
      path: [],
      bitOffset: 0,
      message: 'expected 3 fields, but the update has 2',
    })
  })

  test('gives way to a mask at 256 fields, which it could not count', () => {
    const updateOf = (count: number) =>
      hex(createSender(component(numbered(count, bool))).update(numbered(count, false)).others)
    expect(updateOf(255)).toBe('ff' + ' 00'.repeat(32))
    expect(updateOf(256)).toBe('ff '.repeat(32) + '00 '.repeat(32).trim())
  })

  test('counts a filler, which is checked and is no part of the state', () => {
    const Marked = component({ mark: magic('M'), n: u8 })
    expect(hex(createSender(Marked).update({ n: 1 }).others)).toBe('02 4d 01')
    expect(valueOf(createReceiver(Marked).apply(fromHex('02 4d 01'))).state).toStrictEqual({ n: 1 })
    expect(issueOf(createReceiver(Marked).apply(fromHex('02 4e 01'))).path).toEqual(['mark'])
  })
})

describe('the mask header', () => {
  const fields = {
    name: initialOnly(string()),
    health: onChange(u8),
    ammo: ownerOnly(onChange(u16)),
    pose: nonOwner(bits(3)),
    alive: bool,
  }
  const player = { name: 'Al', health: 100, ammo: 0x1234, pose: 5, alive: true }

  test('is a little-endian u32, then the values of its set bits', () => {
    const sender = createSender(component(fields))
    expect(hex(sender.initialSync(player, 'owner'))).toBe('17 00 00 00 02 41 6c 64 34 12 01')
    expect(hex(sender.initialSync(player, 'others'))).toBe('1b 00 00 00 02 41 6c 64 0d')
    const first = sender.update(player)
    expect([hex(first.owner), hex(first.others)]).toEqual(['16 00 00 00 64 34 12 01', '1a 00 00 00 64 0d'])
    const second = sender.update({ ...player, ammo: 7 })
    expect([hex(second.owner), hex(second.others)]).toEqual(['14 00 00 00 07 00 01', '18 00 00 00 0d'])
  })

  test('is one bit for each field when compact', () => {
    const Compact = component(fields, { compact: true })
    const sender = createSender(Compact)
    const receiver = createReceiver(Compact, { into: { ...player } })
    sender.update(player)
    // 0b11010, then 99 in 8 bits, 5 in 3 and true: 26 + 99 × 2^5 + 5 × 2^13 + 2^16.
    expect(hex(sender.update({ ...player, health: 99 }).others)).toBe('7a ac 01')
    expect(valueOf(receiver.apply(fromHex('7a ac 01'))).update).toEqual({ health: 99, pose: 5, alive: true })
  })

  test.each([
    ['20 00 00 00', 5],
    ['00 00 00 80', 31],
  ])('refuses %s, whose bit has no field', (wire, bit) => {
    expect(issueOf(createReceiver(component(fields)).apply(fromHex(wire)))).toMatchObject({
      code: 'invalid_value',
      message: `mask bit ${bit} is set, but has no field`,
    })
  })

  test.each([0, 31, 32, 63, 64, 128, 129])('of 130 fields carries field %i alone', (index) => {
    const Wide = component(numbered(130, u8), { condition: 'onChange' })
    const sender = createSender(Wide)
    const receiver = createReceiver(Wide)
    valueOf(receiver.apply(sender.update(numbered(130, 1)).others!))
    const value = { ...numbered(130, 1), [`f${index}`]: 9 }
    const expected = new Uint8Array(21)
    expected[index >> 3] = 1 << (index % 8)
    expected[20] = 9
    expect(sender.update(value).others).toEqual(expected)
    expect(valueOf(receiver.apply(expected))).toMatchObject({ state: value, changed: [`f${index}`] })
  })
})

test("alignment counts from a field's start, and the last field may take the rest", () => {
  const Packet = component({
    flag: bool,
    block: struct({ kind: bits(3), gap: align(), n: u8 }),
    rest: bytes({ length: 'rest' }),
  })
  const value = { flag: true, block: { kind: 7, n: 255 }, rest: Uint8Array.of(3) }
  expect(hex(createSender(Packet).update(value).others)).toBe('03 0f fe 07 00')
  expect(valueOf(createReceiver(Packet).apply(fromHex('03 0f fe 07 00'))).state).toEqual(value)
})

test("a big-endian message around an update does not change the update's bytes", () => {
  const Score = component({ points: u16 })
  const writer = new BitWriter({ endian: 'big' })
  createSender(Score).writeInitialSync(writer, { points: 1 }, 'others')
  writer.write(u16, 2)
  expect(hex(writer.toBytes())).toBe('01 01 00 00 02')
  const reader = new BitReader(writer.toBytes(), { endian: 'big' })
  expect(valueOf(createReceiver(Score).read(reader, () => reader.read(u16)))).toMatchObject({
    state: { points: 1 },
    extra: 2,
  })
})

describe('with versioned fields', () => {
  // Version 1 was { health, luck, gold }. Version 2 added mana in the middle, and 3 dropped luck.
  const Hero = component({
    health: u8,
    mana: onChange(since(2, u8, { default: 50 })),
    luck: removed(3, u8, { default: 0 }),
    gold: u8,
  })

  test.each([
    [1, '03 0a 00 1e', 50],
    [2, '0f 00 00 00 0a 14 00 1e', 20],
    [3, '07 00 00 00 0a 14 1e', 20],
  ])('version %i has the header and the bit numbers that it had then', (version, wire, mana) => {
    const hero = { health: 10, mana, gold: 30 }
    expect(hex(createSender(Hero, { version }).initialSync(hero, 'owner'))).toBe(wire)
    expect(valueOf(createReceiver(Hero, { version }).apply(fromHex(wire))).state).toStrictEqual(hero)
  })

  test('what an older definition recorded still reads', () => {
    const Old = component({ a: u8, b: u8, c: u8 }, { condition: 'onChange', compact: true })
    const New = component(
      { added: since(2, u8, { default: 7 }), a: u8, b: until(2, u8, { default: 0 }), c: u8 },
      { condition: 'onChange', compact: true },
    )
    const sender = createSender(Old)
    const receiver = createReceiver(New, { version: 1 })
    valueOf(receiver.apply(sender.update({ a: 1, b: 2, c: 3 }).others!))
    const { state, changed } = valueOf(receiver.apply(sender.update({ a: 1, b: 2, c: 4 }).others!))
    expect([state, changed]).toEqual([{ added: 7, a: 1, b: 2, c: 4 }, ['c']])
  })

  test('a version is never guessed, and no value is lost to an old one', () => {
    expect(issueOf(createReceiver(Hero).apply(fromHex('03 0a 00 1e'))).code).toBe('unknown_version')
    const hero = { health: 1, mana: 2, gold: 3 }
    expect(() => createSender(Hero, { version: 1 }).update(hero)).toThrow('mana: 2 would be lost')
    expect(() => createSender(Hero).writeInitialSync(new BitWriter({ version: 1 }), hero, 'owner')).toThrow(
      'writeInitialSync: the writer has the version 1',
    )
    const reader = new BitReader(fromHex('03 0a 00 1e'), { version: 1 })
    expect(() => createReceiver(Hero, { version: 2 }).read(reader)).toThrow(
      'read: the reader has the version 1',
    )
    expect(valueOf(createReceiver(Hero, { version: 1 }).read(reader)).state.gold).toBe(30)
  })
})
