import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { WordReader } from '../../src/bits/word-reader.js'
import { WordWriter } from '../../src/bits/word-writer.js'
import { Baselines, LaneCoder } from '../../src/replication/world/coding/lane-coder.js'
import type { PlacedLane } from '../../src/replication/world/rows/lane.js'

/** Rows are the record, base, prior and earlier, as far as they exist. */
type Case = { lanes: PlacedLane[]; rows: number[][]; ages: number[] }

const masked = (code: number, bits: number) => code & (-1 >>> (32 - bits))

/** Lays the rows out among cells that hold `filler`, with a fifth row to read into. */
function setUp({ lanes, rows, ages }: Case, filler = 0) {
  const width = (lanes.at(-1)?.index ?? 0) + 2
  const cells = Int32Array.from({ length: 5 * width }, (_, at) => Math.imul(filler, at + 1))
  rows.forEach((row, age) =>
    lanes.forEach((lane, at) => (cells[age * width + lane.index] = masked(row[at], lane.bits))),
  )
  const from = new Baselines()
  const offset = (age: number) => Math.min(age, rows.length - 1) * width
  Object.assign(from, { base: offset(1), prior: offset(2), earlier: offset(3) })
  from.setAges(ages[0], rows.length > 2 ? ages[1] : 0, rows.length > 3 ? ages[2] : 0)
  const coder = new LaneCoder(lanes)
  const target = 4 * width
  const isWhole = rows.length === 1
  return {
    cells,
    target,
    write(fieldBits?: number[]) {
      const out = new WordWriter()
      if (isWhole) coder.writeWhole(out, cells, 0, fieldBits)
      else coder.writeDelta(out, cells, 0, from, fieldBits)
      return { bits: out.position, bytes: out.toBytes() }
    },
    read(bytes: Uint8Array) {
      const input = new WordReader().open(bytes)
      if (isWhole) coder.readWhole(input, cells, target)
      else coder.readDelta(input, cells, target, from)
      return input.position
    },
  }
}

const nudge = fc.oneof(
  { arbitrary: fc.constant(0), weight: 3 },
  { arbitrary: fc.integer({ min: -3, max: 3 }), weight: 3 },
  fc.tuple(fc.integer(), fc.nat(31)).map(([word, shift]) => word >> shift),
  fc.constantFrom(-(2 ** 31), 2 ** 31 - 1, 2 ** 30, 2 ** 15, 128),
)
const anyLane = fc.record({
  bits: fc.oneof(fc.integer({ min: 1, max: 32 }), fc.constantFrom(1, 3, 16, 32)),
  isQuantity: fc.nat(3).map(Boolean),
  isOftenSmall: fc.boolean(),
  gap: fc.nat(2),
  startsField: fc.boolean(),
  start: nudge,
  step: nudge,
  noise: fc.oneof(fc.constant([0, 0, 0, 0]), fc.array(nudge, { minLength: 4, maxLength: 4 })),
})
const anyAges = fc.oneof(
  fc.constant([1, 2, 3]),
  fc
    .uniqueArray(fc.integer({ min: 1, max: 64 }), { minLength: 3, maxLength: 3 })
    .map((ages) => ages.sort((a, b) => a - b)),
)
const anyCase = fc
  .tuple(fc.array(anyLane, { maxLength: 14 }), anyAges, fc.constantFrom(1, 2, 3, 4, 4, 4), fc.nat(9))
  .map(([drawn, ages, rowCount, luck]): Case => {
    let [index, field] = [-1, 0]
    const lanes = drawn.map(({ bits, isQuantity, isOftenSmall, gap, startsField }) => {
      return { bits, isQuantity, isOftenSmall, index: (index += gap + 1), field: (field += +startsField) }
    })
    const rows = [0, ...ages].map((age, at) =>
      drawn.map((lane) => lane.start - lane.step * age + lane.noise[at]),
    )
    if (luck === 0) rows[0] = rows[1]
    return { lanes, rows: rows.slice(0, rowCount), ages }
  })
const runs = { seed: 11, numRuns: 3000 }

function expectRoundTrip(sample: Case) {
  const { cells, target, write, read } = setUp(sample, 0x9e3779b1)
  const expected = cells.slice()
  for (const { index } of sample.lanes) expected[target + index] = cells[index]
  const { bits, bytes } = write()
  expect(read(bytes)).toBe(bits)
  expect(cells.join()).toBe(expected.join())
  return bits
}

describe('any lanes, rows and ages', () => {
  it('read back exactly, and no other cell changes', () => {
    fc.assert(
      fc.property(anyCase, (sample) => void expectRoundTrip(sample)),
      runs,
    )
  })
})
