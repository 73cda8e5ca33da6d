import { bigEndian, custom, struct, u16, u8 } from 'bitloom'
import { expect, test } from 'vitest'
import { fromHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from './rows.js'

const unary = custom<number>({
  name: 'unary',
  minBits: 1,
  maxBits: 8,
  write(writer, count) {
    if (count < 0) writer.fail('out_of_range', 'a count is never negative')
    for (let left = count; left >= 0; left--) writer.writeBool(left > 0)
  },
  read(reader) {
    let count = 0
    while (reader.readBool()) count++
    return count
  },
})
const through = custom<{ hp: number }>({
  write: (writer, value) => writer.write(struct({ hp: u16 }), value),
  read: (reader) => reader.read(struct({ hp: u16 })),
})
const throwing = (thrown: unknown) =>
  custom<null>({
    write() {
      throw thrown
    },
    read() {
      throw thrown
    },
  })

testLayoutsAtEveryOffset([
  ['bit by bit', struct({ count: unary, next: u8 }), { count: 3, next: 255 }, 'f7 0f'],
  ['through another codec', through, { hp: 258 }, '02 01'],
  ['in the byte order around it', bigEndian(through), { hp: 258 }, '01 02'],
])

const Counted = struct({ id: u8, count: unary })
const atCount = { path: ['count'], bitOffset: 8 }
testEncodeFailures([
  [Counted, { id: 0, count: -1 }, 'out_of_range', 'count: a count is never negative', atCount],
  [Counted, { id: 0, count: 8 }, 'invalid_value', 'count: unary took 9 bits, but declares 1 to 8', atCount],
  [
    struct({ id: u8, unit: through }),
    { id: 0, unit: { hp: -1 } },
    'out_of_range',
    'unit.hp: -1 does not fit in 16 bits (0 to 65535)',
    { path: ['unit', 'hp'], bitOffset: 8 },
  ],
  [throwing(new RangeError('no such unit')), null, 'invalid_value', 'no such unit'],
])
testDecodeFailures([
  [Counted, '00 ff', 'truncated', 'count: needs 1 bit, but the input has 0 left', atCount],
  [Counted, '00 ff 00', 'invalid_value', 'count: unary took 9 bits, but declares 1 to 8', atCount],
  [throwing('a bare string'), '', 'invalid_value', 'a bare string'],
  [throwing(undefined), '', 'invalid_value', 'undefined'],
])
testDefinitionErrors([
  [() => custom({ read: () => 0 } as never), 'custom: give a read and a write function'],
  [
    () => custom({ read: () => 0, write() {}, minBits: 8, maxBits: 4 }),
    'custom: maxBits must be an integer of at least 8, got 4',
  ],
])

test('it can try one layout and fall back to another', () => {
  const either = custom<number>({
    write: (writer, value) => writer.write(u8, value),
    read(reader) {
      const wide = reader.tryRead(u16)
      return wide._tag === 'Right' ? wide.right : reader.read(u8)
    },
  })
  expect(['01 01', '07'].map((hex) => either.decodeOrThrow(fromHex(hex)))).toEqual([257, 7])
})

test("it sees the call's version", () => {
  const version = custom({ write() {}, read: (reader) => reader.version })
  expect(version.decodeOrThrow(fromHex(''), { version: 3 })).toBe(3)
  expect(version.decodeOrThrow(fromHex(''))).toBeUndefined()
})
