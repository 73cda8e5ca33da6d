import {
  align,
  array,
  arrayThrough,
  arrayUntil,
  arrayWhile,
  bigEndian,
  bits,
  bool,
  bytes,
  half,
  i16,
  magic,
  optional,
  padding,
  sizeBounds,
  string,
  struct,
  u16,
  u8,
  vec2,
} from 'bitloom'
import { byVersion, fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

describe('arrayUntil', () => {
  test('a value or a filler ends the list, and is no part of it', () => {
    expectBytes(arrayUntil(i16, -1), [1, 255], '01 00 ff 00 ff ff')
    expectBytes(arrayUntil(i16, -1), [], 'ff ff')
    expectBytes(arrayUntil(string({ length: 'terminated' }), ''), ['a', 'b'], '61 00 62 00 00')
    expectBytes(arrayUntil(u8, magic('END')), [0x45, 0x4e], '45 4e 45 4e 44')
  })

  test("a call's limits do not count the terminator, even on its first use", () => {
    const Rows = () => arrayUntil(array(u8), [0, 0, 0])
    expect(Rows().decodeOrThrow(fromHex('01 07 03 00 00 00'), { maxItems: 1 })).toEqual([[7]])
    expect(Rows().encode([[7]], { maxItems: 1 })).toEqual(fromHex('01 07 03 00 00 00'))
  })

  test('at any bit offset', () => {
    const Odd = struct({ on: bool, list: arrayUntil(bits(5), padding(2)), after: bits(3) })
    expectBytes(Odd, { on: true, list: [1, 30], after: 5 }, '83 a7')
  })

  test('a value follows the byte order and the version', () => {
    const list = arrayUntil(u16, 1)
    expectBytes(
      struct({ big: bigEndian(list), little: list }),
      { big: [256], little: [256] },
      '01 00 00 01 00 01 01 00',
    )
    const versioned = arrayUntil(byVersion(u8, { 2: u16 }), 9)
    expectBytes(versioned, [1], '01 09', { version: 1 })
    expectBytes(versioned, [1], '01 00 09 00', { version: 2 })
  })

  test('whatever a reader would stop at is refused', () => {
    const stopsAt = (index: number, bitOffset: number) => ({
      code: 'invalid_value',
      path: [index],
      bitOffset,
    })
    expect(issueOf(arrayUntil(i16, -1).tryEncode([4, -1]))).toMatchObject(stopsAt(1, 16))
    expect(issueOf(arrayUntil(half, 0).tryEncode([1e-10]))).toMatchObject(stopsAt(0, 0))
    expect(issueOf(arrayUntil(u8, magic([1, 2])).tryEncode([7, 1, 2]))).toMatchObject(stopsAt(1, 8))
    expect(issueOf(arrayUntil(u8, magic([0, 0])).tryEncode([7, 0]))).toMatchObject(stopsAt(1, 8))
  })

  test('a missing terminator, and limits', () => {
    expect(issueOf(arrayUntil(u8, 0).decode(fromHex('01 02'))).code).toBe('truncated')
    const short = arrayUntil(u8, 0, { maxLength: 2 })
    expect(sizeBounds(short)).toEqual({ minBits: 8, maxBits: 24 })
    expect(issueOf(short.decode(fromHex('01 02 03 00'))).code).toBe('limit_exceeded')
    expect(issueOf(short.tryEncode([1, 2, 3])).code).toBe('limit_exceeded')
    expect(issueOf(arrayUntil(struct({}), magic('x')).decode(fromHex('00'))).code).toBe('limit_exceeded')
  })

  test('bad definitions', () => {
    expect(() => arrayUntil(u8, 256)).toThrow('arrayUntil: the terminator does not fit')
    expect(() => arrayUntil(u8, align())).toThrow('arrayUntil: a filler needs a fixed size')
    expect(() => arrayUntil(struct({}), {})).toThrow('arrayUntil: the terminator takes no bits')
    expect(() => arrayUntil(bytes({ length: 'rest' }), magic('x'))).toThrow(
      'arrayUntil: an item cannot take the rest',
    )
  })

  test('the terminator is part of the fingerprint', () => {
    expect(fingerprint(arrayUntil(u8, 0))).not.toBe(fingerprint(arrayUntil(u8, 1)))
  })
})

describe('arrayThrough', () => {
  const Steps = arrayThrough(struct({ size: bits(7), last: bool }), ({ last }) => last)
  const [more, last] = [
    { size: 1, last: false },
    { size: 2, last: true },
  ]

  test('keeps its last item', () => {
    expectBytes(struct({ steps: Steps, after: u8 }), { steps: [more, last], after: 3 }, '01 82 03')
    expect(issueOf(Steps.decode(fromHex('01 01')))).toMatchObject({ code: 'truncated', path: [2, 'size'] })
  })

  test('the last item must be there, and be last', () => {
    expect(issueOf(Steps.tryEncode([])).message).toBe('the list lacks the item that ends it')
    expect(issueOf(Steps.tryEncode([more])).code).toBe('invalid_value')
    expect(issueOf(Steps.tryEncode([more, last, last]))).toMatchObject({ path: [1], bitOffset: 8 })
  })

  test('items are tested as they will arrive', () => {
    const Path = arrayThrough(vec2(half), ({ x }) => x === 0)
    const tiny = { x: 1e-10, y: 0 }
    expect(Path.encode([tiny])).toHaveLength(4)
    expect(issueOf(Path.tryEncode([tiny, { x: 0, y: 0 }])).path).toEqual([0])
  })
})

test.each([
  ['a value', arrayUntil(bits(3), 0)],
  ['a filler', arrayUntil(string(), magic([1, 0x61]))],
  ['a last item', arrayThrough(struct({ size: half, last: bool }), ({ last }) => last, { maxLength: 5 })],
])('a list that ends at %s is lawful', (_, codec) => checkLaws(codec as never))

describe('arrayWhile', () => {
  test('a flag stands before each item, and one at the end', () => {
    expectBytes(arrayWhile(bits(3)), [7, 0], '1f 00')
    expectBytes(arrayWhile(u16, { flag: u8 }), [0, 258], '01 00 00 01 02 01 00')
    expectBytes(bigEndian(arrayWhile(u8, { flag: u16 })), [9], '00 01 09 00 00')
    expectBytes(arrayWhile(optional(bits(6))), [undefined], '01')
    expect(sizeBounds(arrayWhile(bits(3), { maxLength: 2 }))).toMatchObject({ minBits: 1, maxBits: 9 })
  })

  test('issues name the item', () => {
    const List = arrayWhile(struct({ hp: u8 }), { flag: u8, maxLength: 2 })
    expect(issueOf(List.decode(fromHex('01 05 02')))).toMatchObject({ code: 'unknown_tag', path: [1] })
    expect(issueOf(List.decode(fromHex('01 05 01 05 01 05 00'))).code).toBe('limit_exceeded')
    expect(issueOf(List.tryEncode([{ hp: -1 }])).path).toEqual([0, 'hp'])
  })

  test('the laws hold, and the flag is part of the fingerprint', () => {
    checkLaws(arrayWhile(vec2(half)))
    expect(fingerprint(arrayWhile(u8))).not.toBe(fingerprint(arrayWhile(u8, { flag: u8 })))
  })
})
