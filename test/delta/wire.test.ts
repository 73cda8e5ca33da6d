import {
  angle,
  array,
  bits,
  bool,
  f32,
  imap,
  lengthPrefixed,
  magic,
  mapOf,
  optional,
  quantized,
  quatSmallest3,
  setOf,
  string,
  struct,
  tagged,
  u16,
  u32,
  u8,
  varuint,
  type Codec,
} from 'bitloom'
import { delta, keyedList, since, versioned } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { issueOf, toHex, valueOf } from '../support/bytes.js'

/** Bytes from fields written as `value:width`, or as a bare bit. The first goes in the lowest bits. */
function pack(fields: string): Uint8Array {
  const stream = fields.split(/\s+/).flatMap((field) => {
    const [value, width = '1'] = field.split(':')
    return Array.from({ length: Number(width) }, (_, bit) => Number((BigInt(value!) >> BigInt(bit)) & 1n))
  })
  const bytes = new Uint8Array(Math.ceil(stream.length / 8))
  stream.forEach((bit, at) => (bytes[at >> 3]! += bit * 2 ** (at % 8)))
  return bytes
}

function expectDelta<T>(codec: Codec<T>, baseline: NoInfer<T>, target: NoInfer<T>, fields: string) {
  const { diff, patch } = delta(codec)
  expect(toHex(diff(baseline, target))).toBe(toHex(pack(fields)))
  expect(toHex(codec.encode(valueOf(patch(baseline, pack(fields)))))).toBe(toHex(codec.encode(target)))
}

describe('numbers', () => {
  test.each([
    [1000, '0'],
    [1007, '1 0:2 7:4'],
    [992, '1 0:2 -8:4'],
    [1008, '1 1:2 8:8'],
    [3047, '1 2:2 2047:12'],
    [3048, '1 3:2 3048:16'],
  ])('a u16 from 1000 to %i is %s', (target, fields) => expectDelta(u16, 1000, target, fields))

  test('the unit is at most 6 bits, and 4 for a varint', () => {
    expectDelta(u32, 2 ** 32 - 2, 2 ** 32 - 1, '1 0:2 1:6')
    expectDelta(varuint, 2 ** 50, 2 ** 50 - 9, '1 1:2 -9:8')
    expectDelta(varuint, 2 ** 50, 1, '1 3:2 1:8')
  })

  test('a grid sends the difference of its codes, so none for less than a step', () => {
    const x = quantized({ min: -512, max: 512, step: 0.01 })
    expectDelta(x, 1.001, 1.004, '0')
    expectDelta(x, 1.004, 1.036, '1 0:2 4:5')
    expectDelta(x, -512, 512, '1 3:2 102400:17')
  })

  test('an angle goes the short way over its seam', () => {
    expectDelta(angle({ bits: 8 }), 358.6, 0, '1 0:2 1:2')
    expectDelta(angle({ bits: 8 }), 0, -1.4, '1 0:2 -1:2')
    expectDelta(angle({ bits: 32 }), 0, -360 / 2 ** 32, '1 0:2 -1:6')
  })

  test('a quaternion sends the difference of each lane', () => {
    const identity = { x: 0, y: 0, z: 0, w: 1 }
    // A step is √½ / 511, so 0.01 is 7 of them.
    expectDelta(quatSmallest3(), identity, { ...identity, y: 0.01 }, '1 3:2 0:2 0:3 1:2 7:6 0:2 0:3')
    expectDelta(quatSmallest3(), identity, { ...identity, w: -1 }, '0')
  })

  test('narrow codes, floats and text are sent whole', () => {
    expectDelta(bits(7), 5, 6, '1 6:7')
    expectDelta(f32, 0, -0, '1 0x80000000:32')
    expectDelta(f32, NaN, NaN, '0')
    expectDelta(string(), 'a', 'b', '1 1:8 98:8')
  })
})

test('a struct has a bit for each field that can change', () => {
  const Unit = struct({ mark: magic('U'), a: bool, inner: struct({ b: bits(2), c: bits(3) }), d: bool })
  const unit = { a: true, inner: { b: 1, c: 2 }, d: false }
  expectDelta(Unit, unit, { ...unit, inner: { b: 1, c: 5 } }, '1 0 1 0 1 5:3 0')
  expectDelta(Unit, unit, structuredClone(unit), '0')
})

test('a union says whether its case is the same', () => {
  const Shape = tagged('is', { dot: struct({ x: bits(4), y: bits(4) }), text: struct({ n: bits(3) }) })
  expectDelta(Shape, { is: 'dot', x: 1, y: 2 }, { is: 'dot', x: 1, y: 3 }, '1 1 0 1 3:4')
  expectDelta(Shape, { is: 'dot', x: 1, y: 2 }, { is: 'text', n: 6 }, '1 0 1 6:3')
  expectDelta(optional(u16), 5, 6, '1 1 0:2 1:4')
  expectDelta(optional(u16), 5, undefined, '1 0 0')
})

test('a converted value or a block has a bit for whether a change follows', () => {
  const doubled = u16.pipe(
    imap(
      (n) => n * 2,
      (n) => n / 2,
    ),
  )
  expectDelta(doubled, 10, 12, '1 1 0:2 1:4')
  expectDelta(lengthPrefixed(u16), 5, 6, '1 1 0:2 1:4')
})

test('a version header stands in front of the change, and rules the fields in it', () => {
  const Save = versioned([1, 2], struct({ a: bits(2), b: since(2, bits(2), { default: 0 }) }), { header: u8 })
  const { diff, patch } = delta(Save)
  expectDelta(Save, { a: 0, b: 0 }, { a: 3, b: 0 }, '1 2:8 1 3:2 0')
  expect(diff({ a: 0, b: 0 }, { a: 3, b: 0 }, { version: 1 })).toEqual(pack('1 1:8 1 3:2'))
  expect(valueOf(patch({ a: 0, b: 0 }, pack('1 1:8 1 3:2')))).toEqual({ a: 3, b: 0 })
})

// The kinds of edit are 0 end, 1 change, 2 insert and 3 jump. The counts 0 to 3 are 1, 010, 011 and 00100.
describe('lists', () => {
  const List = array(bits(4))
  const Keyed = keyedList(struct({ id: bits(4), on: bool }), 'id')
  const items = (...ids: number[]) => ids.map((id) => ({ id, on: false }))

  test('send a change, an insertion or a removal after a count of kept items', () => {
    expectDelta(List, [1, 2, 3], [1, 2, 9], '1 1:2 0 1 1 9:4 0:2')
    expectDelta(List, [1, 2, 3], [1, 9, 2, 3], '1 2:2 0 1 0 9:4 0:2')
    expectDelta(List, [1, 2, 3], [2, 3], '1 3:2 1 0 1 0:2')
    expectDelta(List, [1, 2, 3], [], '1 3:2 1 0 0 1 1 0:2')
  })

  test('with keys, send a move as jumps', () => {
    expectDelta(Keyed, items(1, 2, 3), items(3, 1, 2), '1 3:2 1 0 0 1 0 3:2 0 1 0 1 0 1 1 3:2 0 1 1 0 1 0:2')
  })

  test('are what maps and sets are sent as', () => {
    const scores = (second: number) =>
      new Map([
        [7, 1],
        [8, second],
      ])
    expectDelta(mapOf(u8, bits(4)), scores(2), scores(3), '1 1:2 0 1 0 0 1 3:4 0:2')
    expectDelta(setOf(u8), new Set([1, 2]), new Set([2, 3]), '1 3:2 1 0 1 2:2 0 1 0 3:8 0:2')
  })

  test.each([
    ['keeps more than there is', '1 2:2 0 0 1 0 0 5:5 0:2', 'out_of_range'],
    ['jumps before the start', '1 3:2 1 1 1 0:2', 'out_of_range'],
    ['jumps past the end', '1 3:2 1 0 0 1 1 0:2', 'out_of_range'],
    ['uses an item twice', '1 3:2 0 1 0 1 1 0:2', 'invalid_value'],
    ['repeats a key', '1 2:2 1 2:4 0 0:2', 'duplicate_key'],
    ['has an endless count', '1 1:2 0:40', 'out_of_range'],
    ['has no end', '1 2:2 1 9:4', 'truncated'],
    ['has bytes left over', '0 0:15', 'trailing_data'],
  ])('refuse a delta that %s', (_, fields, code) => {
    expect(issueOf(delta(Keyed).patch(items(1, 2), pack(fields))).code).toBe(code)
  })

  test.each([
    [{ maxLength: 1 }, 'limit_exceeded'],
    [{ length: 1 }, 'wrong_length'],
    [{ length: bits(1) }, 'out_of_range'],
  ])('keep to %o at both ends', (options, code) => {
    const { diff, patch } = delta(array(bits(4), options))
    expect(() => diff([1], [2, 1])).toThrow(expect.objectContaining({ code }))
    expect(issueOf(patch([1], pack('1 2:2 1 2:4 0:2'))).code).toBe(code)
  })
})

test('a difference cannot lead out of range', () => {
  const Unit = struct({ n: u8, x: quantized({ min: 0, max: 1, bits: 8 }) })
  const { patch } = delta(Unit)
  expect(issueOf(patch({ n: 255, x: 0 }, pack('1 1 0:2 1:2 0')))).toEqual({
    code: 'out_of_range',
    path: ['n'],
    bitOffset: 1,
    message: 'n: 256 does not fit in 8 bits (0 to 255)',
  })
  expect(issueOf(patch({ n: 0, x: 0 }, pack('1 0 1 0:2 -1:2'))).path).toEqual(['x'])
  expect(issueOf(patch({ n: 0, x: 1 }, pack('1 0 1 0:2 1:2'))).path).toEqual(['x'])
})
