import {
  array,
  bits,
  BitWriter,
  custom,
  f32,
  f64,
  half,
  imap,
  optional,
  quatSmallest3,
  string,
  u32,
  u8,
  vec2,
} from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  initialOnly,
  onChange,
  ownerOnly,
} from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { toHex, valueOf } from '../support/bytes.js'

const NOTHING = { owner: undefined, others: undefined }
const Unit = component({ health: u8, items: array(u8), ammo: ownerOnly(u8) }, { condition: 'onChange' })
const unit = () => ({ health: 1, items: [2], ammo: 3 })

function joined(sync: Uint8Array) {
  const receiver = createReceiver(Unit)
  valueOf(receiver.apply(sync))
  return receiver
}

test('there is nothing to send for an unchanged object, nor to others for a hidden change', () => {
  const sender = createSender(Unit)
  sender.update(unit())
  expect(sender.update(unit())).toEqual(NOTHING)
  expect(sender.update({ ...unit(), ammo: 4 })).toEqual({
    owner: Uint8Array.of(4, 0, 0, 0, 4),
    others: undefined,
  })
  expect(sender.capture({ ...unit(), ammo: 5 })).toBe(true)
  expect([sender.hasUpdate('owner'), sender.hasUpdate('others')]).toEqual([true, false])
  expect(createSender(component({ id: initialOnly(u8) })).update({ id: 1 })).toEqual(NOTHING)
})

test("the cache holds codes, so a change inside the game's own object shows", () => {
  const sender = createSender(Unit)
  const live = unit()
  sender.update(live)
  live.items[0] = 9
  expect(toHex(sender.update(live).others!)).toBe('02 00 00 00 01 09')
})

test('a field is encoded once a tick, however many are sent it', () => {
  let writes = 0
  const counting = custom<number>({
    write: (writer, value) => (writes++, writer.writeBits(value, 8)),
    read: (reader) => reader.readBits(8),
  })
  const { owner, others } = createSender(component({ a: counting, b: ownerOnly(u8) })).update({ a: 1, b: 2 })
  expect([writes, owner!.length, others!.length]).toEqual([1, 6, 5])
})

test.each([half, f32, f64])('a constant NaN is sent once, and −0 is not 0', (float) => {
  const Level = component({ at: onChange(vec2(float)) })
  const sender = createSender(Level)
  const receiver = createReceiver(Level)
  const arrived = [NaN, NaN, 0, -0, -0].map((x) => {
    const { others } = sender.update({ at: { x, y: 0 } })
    return others && valueOf(receiver.apply(others)).state.at.x
  })
  expect(arrived).toEqual([NaN, undefined, 0, -0, undefined])
})

test('fields of fixed size are copied to any bit offset, touching nothing else', () => {
  const Fixed = component({ a: bits(3), b: f64, c: u32, d: bits(31), e: bits(1) }, { compact: true })
  const value = { a: 5, b: -Math.PI, c: 0xdeadbeef, d: 2 ** 31 - 1, e: 1 }
  const sender = createSender(Fixed)
  sender.capture(value)
  for (let offset = 0; offset < 8; offset++) {
    const [actual, expected] = [0, 1].map(() => new Uint8Array(20).fill(0xff))
    const [writer, plain] = [actual, expected].map((target) => new BitWriter({ target }))
    writer!.writeBits(0, offset)
    sender.writeUpdate(writer!, 'others')
    plain!.writeBits(0b11111 << offset, 5 + offset)
    plain!.write(Fixed.codec, value)
    expect([actual, writer!.bitOffset]).toEqual([expected, plain!.bitOffset])
  }
})

test('a quaternion and its negation are the same', () => {
  const sender = createSender(component({ q: onChange(quatSmallest3()) }))
  sender.update({ q: { x: 0, y: 0.6, z: 0, w: 0.8 } })
  expect(sender.update({ q: { x: 0, y: -0.6, z: 0, w: -0.8 } })).toEqual(NOTHING)
})

test('a field that grows or shrinks does not make those after it seem changed', () => {
  const Chat = component({ text: string(), n: u8 }, { condition: 'onChange' })
  const sender = createSender(Chat)
  sender.update({ text: '', n: 1 })
  for (const text of ['x'.repeat(9000), 'y', '\0', '\0\0'])
    expect(sender.update({ text, n: 1 }).others).toEqual(Uint8Array.of(1, 0, 0, 0, ...string().encode(text)))
})

describe('a late joiner', () => {
  test('takes no change away from the others, and gets an item appended in the same tick once', () => {
    const sender = createSender(Unit)
    const live = unit()
    const early = joined(sender.update(live).others!)
    live.items.push(7)
    const late = joined(sender.initialSync(live, 'others'))
    const { others } = sender.update(live)
    expect(valueOf(early.apply(others!))).toMatchObject({ state: { items: [2, 7] }, changed: ['items'] })
    expect(valueOf(late.apply(others!))).toMatchObject({ state: { items: [2, 7] }, changed: [] })
  })

  test('causes no update when nothing has changed', () => {
    const sender = createSender(Unit)
    sender.update(unit())
    sender.initialSync(unit(), 'owner')
    expect(sender.update(unit())).toEqual(NOTHING)
  })

  test('is put right when a value that only it saw goes back', () => {
    const sender = createSender(Unit)
    sender.update(unit())
    const late = joined(sender.initialSync({ ...unit(), health: 50 }, 'others'))
    expect(valueOf(late.apply(sender.update(unit()).others!)).update).toEqual({ health: 1 })
    expect(sender.update(unit())).toEqual(NOTHING)
  })
})

describe('a failure loses no change', () => {
  const changed = { ...unit(), health: 2 }

  test('when a value does not fit', () => {
    const sender = createSender(Unit)
    sender.update(unit())
    expect(() => sender.update({ ...changed, items: [2, 300] })).toThrow(
      expect.objectContaining({ name: 'CodecError', code: 'out_of_range', path: ['items', 1] }),
    )
    expect(() => sender.update(null as never)).toThrow('expected an object, got null')
    expect(toHex(sender.update(changed).others!)).toBe('01 00 00 00 02')
  })

  test('when an update is larger than maxBytes', () => {
    const sender = createSender(Unit, { maxBytes: 8 })
    sender.update(unit())
    expect(() => sender.update({ ...changed, items: [1, 2, 3] })).toThrow('more than 8 bytes (maxBytes)')
    expect(toHex(sender.update(changed).others!)).toBe('03 00 00 00 02 01 02')
  })

  test('when a writer is full', () => {
    const sender = createSender(Unit)
    expect(() => sender.writeUpdate(new BitWriter(), 'others')).toThrow('writeUpdate: capture a value first')
    sender.capture(changed)
    const small = new BitWriter({ capacity: 6 })
    expect(() => sender.writeUpdate(small, 'others')).toThrow(expect.objectContaining({ code: 'no_room' }))
    expect(small.bitOffset).toBe(0)
    const memory = new Uint8Array(8).fill(0xff)
    sender.writeUpdate(new BitWriter({ target: memory.subarray(0, 7) }), 'others')
    expect(toHex(memory)).toBe('03 00 00 00 02 01 02 ff')
  })
})

test("a field's function may use another sender", () => {
  const inner = createSender(component({ n: u8 }))
  const nested = u8.pipe(imap(Number, (n) => inner.update({ n }).others![1]!))
  expect(toHex(createSender(component({ a: u8, b: nested })).update({ a: 5, b: 6 }).others!)).toBe('02 05 06')
})

describe.each([undefined, { maxDepth: 9 }])('with the options %j', (options) => {
  test('optional fields come and go, across a word and within one', () => {
    const shape = { a: optional(u32), b: optional(u8), c: u8 }
    const sender = createSender(component(shape, { condition: 'onChange', compact: true }), options)
    const sent = (value: { a?: number; b?: number; c: number }) => {
      const { others } = sender.update(value)
      return others && toHex(others)
    }
    expect(sent({ c: 1 })).toBe('27 00')
    expect(sent({ a: 0xffffffff, c: 1 })).toBe('f9 ff ff ff 0f')
    expect(sent({ a: 0xffffffff, b: 0, c: 1 })).toBe('0a 00')
    expect(sent({ a: 0xffffffff, b: 0, c: 1 })).toBeUndefined()
    expect(sent({ b: 1, c: 2 })).toBe('37 40 00')
    expect(sent({ b: 1, c: 2 })).toBeUndefined()
  })

  test('a getter may update another object of the same component', () => {
    const Pair = component({ a: u32, b: u32, c: optional(u8), d: u8 })
    const [outer, inner] = [createSender(Pair, options), createSender(Pair, options)]
    const { others } = outer.update({
      a: 1,
      b: 2,
      get d() {
        inner.update({ a: 8, b: 9, c: 7, d: 6 })
        return 3
      },
    })
    expect(toHex(others!)).toBe('04 01 00 00 00 02 00 00 00 06 00')
  })
})

test('an update owns its bytes, whatever its size', () => {
  const sender = createSender(component({ text: string() }))
  const lengths = [0, 1, 61, 62, 63, 64, 3]
  const updates = lengths.map((length) => sender.update({ text: 'a'.repeat(length) }).others!)
  expect(updates.map((bytes) => [...new Uint8Array(bytes.buffer)])).toEqual(
    lengths.map((length) => [1, length, ...Array(length).fill(0x61)]),
  )
})
