import { array, BitReader, BitWriter, literal, optional, ranged, struct, tagged, u8 } from 'bitloom'
import { delta } from 'bitloom/replication'
import { expect, test } from 'vitest'
import { issueOf, valueOf } from '../support/bytes.js'

test('each delta in a stream has its own limit on items of no bits', () => {
  const { write, read } = delta(optional(array(literal(1))))
  const writer = new BitWriter({ maxEmptyItems: 3 })
  write(writer, undefined, [1, 1])
  write(writer, undefined, [1, 1])
  const reader = new BitReader(writer.toBytes(), { maxEmptyItems: 3 })
  expect(valueOf(read(reader, undefined))).toEqual([1, 1])
  expect(valueOf(read(reader, undefined))).toEqual([1, 1])
})

test('bytes in place of a cursor are refused', () => {
  expect(() => delta(u8).write(Uint8Array.of(0) as never, 1, 2)).toThrow('write: give a BitWriter')
  expect(() => delta(u8).read(Uint8Array.of(0) as never, 1)).toThrow('read: give a BitReader')
})

test("a bad change in a union's fallback has the path of the value", () => {
  const withMax = (max: number) =>
    delta(
      tagged('type', { a: struct({}), other: struct({ x: ranged(0, max) }) }, { tag: u8, fallback: 'other' }),
    )
  const baseline = { type: 'other' as const, code: 9, x: 0 }
  const bytes = withMax(7).diff(baseline, { ...baseline, x: 7 })
  expect(issueOf(withMax(5).patch(baseline, bytes))).toMatchObject({ code: 'out_of_range', path: ['x'] })
})
