import {
  array,
  bits,
  BitWriter,
  bool,
  type CodecError,
  custom,
  f64,
  string,
  struct,
  tuple,
  u16,
  u32,
  u8,
  varuint,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { testDefinitionErrors, toBigInt } from '../codecs/rows.js'
import { fromHex, toHex } from '../support/bytes.js'

const failure = (fields: Partial<CodecError>) => expect.objectContaining({ name: 'CodecError', ...fields })

describe.each([
  ['growing', () => new BitWriter({ initialCapacity: 0 })],
  ['of fixed capacity', () => new BitWriter({ capacity: 16 })],
  ['in place', () => new BitWriter({ target: new Uint8Array(16).fill(0xff) })],
  ['in place on a large Buffer', () => new BitWriter({ target: Buffer.alloc(2000, 0xff).subarray(3) })],
])('a writer %s', (_, create) => {
  test('writes bits, bytes and codecs in sequence', () => {
    const writer = create()
    writer.writeBool(true)
    writer.writeBits(5, 3)
    writer.writeBits(0, 0)
    writer.writeBytes(fromHex('de ad'))
    writer.write(u8, 0x12)
    expect([writer.bitOffset, writer.byteLength]).toEqual([28, 4])
    writer.align()
    writer.writeBits(2 ** 53 - 1, 53)
    expect(toHex(writer.toBytes())).toBe('eb dd 2a 01 ff ff ff ff ff ff 1f')
  })

  test('moves nothing when a write fails', () => {
    const writer = create()
    writer.writeBits(1, 3)
    expect(() => writer.write(tuple([u8, u8]), [255, 256])).toThrow(
      failure({ code: 'out_of_range', path: [1], bitOffset: 11 }),
    )
    expect(() => writer.writeBits(8, 3)).toThrow(failure({ code: 'out_of_range', bitOffset: 3 }))
    expect(() => writer.writeBits(0.5, 3)).toThrow(failure({ code: 'wrong_type' }))
    expect(() => writer.writeBool(1 as never)).toThrow(failure({ code: 'wrong_type' }))
    expect(() => writer.writeBytes([1] as never)).toThrow(failure({ code: 'wrong_type' }))
    expect([writer.bitOffset, toHex(writer.toBytes())]).toEqual([3, '01'])
  })

  test('starts afresh after reset, and leaves earlier copies alone', () => {
    const writer = create()
    writer.write(u16, 0xffff)
    const first = writer.toBytes()
    writer.reset()
    writer.writeBool(false)
    expect([first, writer.toBytes()]).toStrictEqual([fromHex('ff ff'), fromHex('00')])
  })

  test('fills a marker of any width at any offset, and leaves its neighbours', () => {
    for (let offset = 0; offset <= 8; offset++) {
      for (const width of [1, 3, 8, 13, 32, 53]) {
        const writer = create()
        writer.writeBits(2 ** offset - 1, offset)
        const marker = writer.reserve(bits(width))
        writer.writeBits(511, 9)
        const around = BigInt(2 ** offset - 1) | (511n << BigInt(offset + width))
        expect(toBigInt(writer.toBytes())).toBe(around)
        for (const value of [2 ** width - 1, 1]) {
          marker.fill(value)
          expect(toBigInt(writer.toBytes())).toBe(around | (BigInt(value) << BigInt(offset)))
        }
        expect(writer.bitOffset).toBe(offset + width + 9)
      }
    }
  })
})

test('growing from one byte gives the bytes of a roomy writer', () => {
  const text = 'é'.repeat(10_000)
  const [small, roomy] = [1, 1 << 16].map((initialCapacity) => {
    const writer = new BitWriter({ initialCapacity })
    writer.write(bool, true)
    writer.write(string(), text)
    writer.write(f64, Math.PI)
    return toHex(writer.toBytes())
  })
  expect(small).toBe(roomy)
  expect(small).toBe(toHex(tuple([bool, string(), f64]).encode([true, text, Math.PI])))
})

test.each([{ capacity: 2 }, { target: new Uint8Array(2) }])(
  'a full writer says no_room, and can go on (%#)',
  (options) => {
    const writer = new BitWriter(options)
    writer.writeBits(1, 1)
    const noRoom = failure({ code: 'no_room', message: 'needs at least 3 bytes, but the buffer has 2' })
    expect(() => writer.write(u16, 1)).toThrow(noRoom)
    expect(() => writer.writeBytes(fromHex('01 02'))).toThrow(noRoom)
    expect(() => writer.reserve(u16)).toThrow(noRoom)
    writer.writeBits(0x7fff, 15)
    expect(toHex(writer.toBytes())).toBe('ff ff')
  },
)

test("writing in place changes only the message's bytes", () => {
  const memory = new Uint8Array(6).fill(0xff)
  new BitWriter({ target: memory.subarray(1) }).write(bits(12), 0x102)
  expect(toHex(memory)).toBe('ff 02 01 ff ff ff')
})

test('a codec gives the same bytes before and after it has earned its compilation', () => {
  const Cell = struct({ kind: bits(3), id: u16 })
  const cells = Array.from({ length: 200 }, (_, id) => ({ kind: id % 8, id }))
  const writer = new BitWriter()
  for (const cell of cells) writer.write(Cell, cell)
  expect(writer.toBytes()).toEqual(array(Cell, { length: 200 }).encode(cells))
})

test('a big-endian writer swaps codecs and markers, but not raw bits', () => {
  const writer = new BitWriter({ endian: 'big' })
  const marker = writer.reserve(u16)
  writer.write(u32, 2)
  writer.writeBits(3, 16)
  marker.fill(1)
  expect(toHex(writer.toBytes())).toBe('00 01 00 00 00 02 03 00')
})

test('a growing writer stops at maxBytes', () => {
  const writer = new BitWriter({ maxBytes: 100 })
  writer.writeBytes(new Uint8Array(100))
  expect(() => writer.writeBool(true)).toThrow(failure({ code: 'limit_exceeded' }))
})

describe('a marker', () => {
  test('survives the growth of its writer', () => {
    const writer = new BitWriter({ initialCapacity: 2 })
    const size = writer.reserve(u16)
    writer.writeBytes(new Uint8Array(1000))
    size.fill(writer.byteLength)
    expect(toHex(writer.toBytes().subarray(0, 3))).toBe('ea 03 00')
  })

  test('stays as it was when the value does not fit', () => {
    const writer = new BitWriter()
    writer.writeBits(0, 4)
    const marker = writer.reserve(tuple([u8, u8]))
    marker.fill([1, 2])
    expect(() => marker.fill([3, 256])).toThrow(failure({ code: 'out_of_range', path: [1], bitOffset: 12 }))
    expect(toHex(writer.toBytes())).toBe('10 20 00')
  })

  test('cannot be filled after a reset', () => {
    const writer = new BitWriter()
    const marker = writer.reserve(u8)
    writer.reset()
    expect(() => marker.fill(1)).toThrow('fill: the writer was reset after this marker was reserved')
  })

  test('works inside a custom codec', () => {
    const sized = custom<string>({
      write(writer, text) {
        const size = writer.reserve(u8)
        const start = writer.bitOffset
        writer.write(string(), text)
        size.fill(writer.bitOffset - start)
      },
      read: (reader) => (reader.skipBits(8), reader.read(string())),
    })
    expect(toHex(tuple([bits(4), sized]).encode([15, 'a']))).toBe('0f 11 10 06')
  })
})

testDefinitionErrors([
  [
    () => new BitWriter({ capacity: 1, initialCapacity: 1 }),
    'BitWriter: give only one of initialCapacity, capacity and target',
  ],
  [() => new BitWriter({ endian: 'BE' as never }), 'BitWriter: endian is "little" or "big", not "BE"'],
  [() => new BitWriter({ capacity: -1 }), 'BitWriter: capacity must be an integer of at least 0, got -1'],
  [() => new BitWriter({ target: [] as never }), 'BitWriter: target must be a Uint8Array'],
  [() => new BitWriter().writeBits(0, 54), 'writeBits: count must be an integer from 0 to 53, got 54'],
  [() => new BitWriter().reserve(varuint), 'reserve: the codec must have a fixed size'],
])
