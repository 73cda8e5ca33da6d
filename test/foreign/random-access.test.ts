import {
  addressSpace,
  array,
  bind,
  BitReader,
  BitWriter,
  bytes,
  custom,
  lengthPrefixed,
  pointer,
  struct,
  u16,
  u8,
  type Codec,
} from 'bitloom'
import { describe, expect, test, vi } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

const reading = <T>(read: (reader: BitReader) => T) => custom<T>({ read, write() {} })
const failure = (issue: object) => expect.objectContaining({ name: 'CodecError', ...issue })

describe('peek', () => {
  test('moves nothing, whether it succeeds or not', () => {
    const reader = new BitReader(fromHex('01 02'))
    reader.skipBits(8)
    expect(reader.peek(u8)).toBe(2)
    expect(() => reader.peek(struct({ n: u16 }))).toThrow(
      failure({ code: 'truncated', path: ['n'], bitOffset: 8 }),
    )
    expect(reader.read(u8)).toBe(2)
  })

  test('leaves no trace in a layout', () => {
    const near = pointer(u8, { offset: u8 })
    const twice = reading((reader) => reader.peek(near) + reader.read(near))
    expect(addressSpace(twice, { keep: true }).decodeOrThrow(fromHex('01 04'))).toEqual({
      value: 8,
      layout: { targets: [{ pointer: 0 }] },
    })
  })
})

describe('readAt', () => {
  const indirect = reading((reader) => reader.readAt(reader.read(u8), struct({ n: u8 })))

  test('counts from the start of the input, and reaches out of a block', () => {
    const reader = new BitReader(fromHex('01 02 03'))
    expect([reader.readAt(1, u16), reader.bitOffset]).toEqual([0x0302, 0])
    expect(struct({ a: lengthPrefixed(indirect), b: u8 }).decodeOrThrow(fromHex('01 02 09'))).toEqual({
      a: { n: 9 },
      b: 9,
    })
  })

  test('counts from the start of an address space, and stays inside it', () => {
    const codec = struct({ a: lengthPrefixed(addressSpace(indirect)), b: u8 })
    expect(codec.decodeOrThrow(fromHex('02 01 08 09')).a).toEqual({ n: 8 })
    expect(issueOf(codec.decode(fromHex('02 02 08 09')))).toMatchObject({
      code: 'truncated',
      path: ['a', 'n'],
      bitOffset: 24,
    })
    expect(issueOf(codec.decode(fromHex('02 03 08 09')))).toMatchObject({ code: 'out_of_range', path: ['a'] })
  })

  test('refuses a bad offset outside a codec too', () => {
    const reader = new BitReader(fromHex('01 02'))
    for (const offset of [3, -1, 0.5]) expect(() => reader.readAt(offset, u8)).toThrow(failure({}))
    expect(() => reader.readAt(1, u16)).toThrow(failure({ code: 'truncated', bitOffset: 8 }))
    expect(reader.read(u16)).toBe(0x0201)
  })

  test('is bounded by maxBytes, in a cycle too', () => {
    const data = bytes({ length: 100 })
    const again = array(
      reading((reader) => reader.readAt(0, data)),
      { length: 20 },
    )
    expect(issueOf(again.decodePrefix(new Uint8Array(100), { maxBytes: 1000 }))).toMatchObject({
      code: 'limit_exceeded',
      path: [10],
    })
    const read = vi.fn((reader: BitReader): unknown => (reader.read(data), reader.readAt(0, Ring)))
    const Ring: Codec<unknown> = reading(read)
    expect(issueOf(Ring.decode(new Uint8Array(100), { maxBytes: 1000 })).message).toContain('maxBytes')
    expect(read.mock.calls.length).toBeLessThan(30)
  })

  test('gives a writer no bytes that are not in place yet', () => {
    const codec = addressSpace(
      struct({ a: reading((reader) => reader.readAt(0, u8)) }).pipe(
        bind('b', ({ a }) => bytes({ length: a })),
      ),
    )
    expect(issueOf(codec.tryEncode({ a: 0, b: fromHex('') })).message).toContain('is being written')
  })
})

test('blockOffset counts from the start of the block or target, in both directions', () => {
  const place = custom<number>({
    write: (writer) => writer.write(u8, writer.blockOffset),
    read: (reader) => reader.blockOffset - reader.read(u8),
  })
  const Pair = struct({ a: place, b: place })
  const codec = addressSpace(
    struct({ head: place, block: lengthPrefixed(Pair), far: pointer(Pair, { offset: u8 }), end: place }),
  )
  expectBytes(
    codec,
    { head: 0, block: { a: 0, b: 0 }, far: { a: 0, b: 0 }, end: 0 },
    '00 02 00 08 06 28 00 08',
  )
})

describe('within', () => {
  test('adds to the path inside a codec', () => {
    const pair = custom<number[]>({
      write: (writer, items) => items.forEach((item, at) => writer.within(at, () => writer.write(u8, item))),
      read: (reader) => [0, 1].map((at) => reader.within(at, () => reader.readBits(8))),
    })
    expect(issueOf(struct({ pair }).decode(fromHex('01')))).toMatchObject({ path: ['pair', 1], bitOffset: 8 })
    expect(issueOf(struct({ pair }).tryEncode({ pair: [0, 256] }))).toMatchObject({
      path: ['pair', 1],
      bitOffset: 8,
    })
  })

  test('and outside one', () => {
    const reader = new BitReader(fromHex('01'))
    const issue = { path: ['head', 'b'], bitOffset: 8, message: expect.stringMatching(/^head\.b: [^:]*$/) }
    expect(() => reader.within('head', () => reader.read(struct({ a: u8, b: u8 })))).toThrow(failure(issue))
    const writer = new BitWriter()
    expect(() =>
      writer.within('head', () => writer.write(struct({ a: u8, b: u8 }), { a: 0, b: -1 })),
    ).toThrow(failure(issue))
  })
})
