import { createHash } from 'node:crypto'
import { activeBackend } from 'bitloom'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Fault } from '../../src/bits/fault.js'
import { WordReader } from '../../src/bits/word-reader.js'
import { WordWriter } from '../../src/bits/word-writer.js'
import { Baselines, LaneCoder, unrolledDeltas } from '../../src/replication/world/coding/lane-coder.js'
import { CHANGES, codesOf, putSymbol, tableOf } from '../../src/replication/world/coding/symbols.js'
import type { PlacedLane } from '../../src/replication/world/rows/lane.js'
import { toHex } from '../support/bytes.js'

/** Rows are the record, base, prior and earlier, as far as they exist. */
type Case = { lanes: PlacedLane[]; rows: number[][]; ages: number[] }

const masked = (code: number, bits: number) => code & (-1 >>> (32 - bits))

/** Lays the rows out among cells that hold `filler`, with a fifth row to read into. */
function setUp({ lanes, rows, ages }: Case, filler = 0) {
  const width = (lanes.at(-1)?.index ?? 0) + 2
  const cells = Int32Array.from({ length: 5 * width }, (_, at) => Math.imul(filler, at + 1))
  rows.forEach((row, age) =>
    lanes.forEach((lane, at) => (cells[age * width + lane.index] = masked(row[at]!, lane.bits))),
  )
  const from = new Baselines()
  const offset = (age: number) => Math.min(age, rows.length - 1) * width
  Object.assign(from, { base: offset(1), prior: offset(2), earlier: offset(3) })
  from.setAges(ages[0]!, rows.length > 2 ? ages[1]! : 0, rows.length > 3 ? ages[2]! : 0)
  const coder = new LaneCoder(lanes)
  const target = 4 * width
  const isWhole = rows.length === 1
  return {
    cells,
    target,
    from,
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
  fc.constant<number[]>([1, 2, 3]),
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
      drawn.map((lane) => lane.start - lane.step * age + lane.noise[at]!),
    )
    if (luck === 0) rows[0] = rows[1]!
    return { lanes, rows: rows.slice(0, rowCount), ages }
  })
const runs = { seed: 11, numRuns: 500 }

function expectRoundTrip(sample: Case) {
  const { cells, target, write, read } = setUp(sample, 0x9e3779b1)
  const expected = cells.slice()
  for (const { index } of sample.lanes) expected[target + index] = cells[index]!
  const { bits, bytes } = write()
  expect(read(bytes)).toBe(bits)
  expect(cells.join()).toBe(expected.join())
  return bits
}

/** Lanes that all move smoothly, which is what generated code is for. */
const smoothLane = fc.record({
  bits: fc.constantFrom(3, 10, 16, 17, 18, 29, 30, 32),
  start: fc.integer(),
  step: nudge,
  noise: fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 4, maxLength: 4 }),
})
const smoothCase = fc
  .tuple(fc.array(smoothLane, { minLength: 1, maxLength: 7 }), anyAges, fc.constantFrom(3, 4, 4))
  .map(([drawn, ages, rowCount]): Case => {
    const lanes = drawn.map(({ bits }, index) => ({
      bits,
      isQuantity: true,
      isOftenSmall: false,
      index,
      field: 0,
    }))
    const rows = [0, ...ages].map((age, at) =>
      drawn.map((lane) => lane.start - lane.step * age + lane.noise[at]!),
    )
    return { lanes, rows: rows.slice(0, rowCount), ages }
  })

it('codes smooth motion in generated code, with the bits of the plain coder', () => {
  const before = unrolledDeltas.count
  const property = fc.property(smoothCase, (sample) => {
    expectRoundTrip(sample)
    // Metering always takes the plain coder.
    expect(setUp(sample).write()).toEqual(setUp(sample).write([0]))
  })
  fc.assert(property, { ...runs, numRuns: 400 })
  expect(unrolledDeltas.count - before > 400).toBe(activeBackend() === 'compiler')
})

it.each([
  ['a changed tag', [30, 60, 90, 1], 9],
  ['a group of more than 32 bits', [130, 160, 190, 0], 49],
  ['a raw group', [20_000, 30_000, 25_000, 0], 55],
])('writes %s in generated code too', (_, record, bits) => {
  const lanes = [16, 16, 16, 1].map((bits, index) => ({
    bits,
    isQuantity: true,
    isOftenSmall: false,
    index,
    field: 0,
  }))
  const rows = [record, [20, 40, 60, 0], [10, 20, 30, 0], [0, 0, 0, 0]]
  const sample = { lanes, rows, ages: [1, 2, 3] }
  const before = unrolledDeltas.count
  const written = setUp(sample).write()
  expect(unrolledDeltas.count - before).toBe(activeBackend() === 'compiler' ? 1 : 0)
  expect(written).toEqual(setUp(sample).write([0]))
  expect(expectRoundTrip(sample)).toBe(bits)
})

describe('any lanes, rows and ages', () => {
  it('read back exactly, and no other cell changes', () => {
    const before = unrolledDeltas.count
    fc.assert(
      fc.property(anyCase, (sample) => void expectRoundTrip(sample)),
      runs,
    )
    expect(unrolledDeltas.count - before > 10).toBe(activeBackend() === 'compiler')
  })

  it('give the same bits whatever the other cells hold, and whatever ages came before', () => {
    const property = fc.property(anyCase, anyAges, (sample, ages) => {
      const other = setUp({ ...sample, ages }, 0x9e3779b1)
      const { length } = sample.rows
      other.write()
      if (length > 2) other.from.setAges(sample.ages[0]!, sample.ages[1]!, length > 3 ? sample.ages[2]! : 0)
      expect(other.write()).toEqual(setUp(sample).write())
    })
    fc.assert(property, runs)
  })

  it('give the same bits when metered, and count no more than were written', () => {
    const property = fc.property(anyCase, (sample) => {
      const { write } = setUp(sample)
      const fieldBits = Array(15).fill(0)
      const written = write(fieldBits)
      expect(written).toEqual(write())
      expect(fieldBits.every((bits) => Number.isInteger(bits) && bits >= 0)).toBe(true)
      const counted = fieldBits.reduce((sum, bits) => sum + bits)
      if (sample.rows.length === 1) expect(counted).toBe(written.bits)
      else if (sample.rows[0] === sample.rows[1]) expect(counted).toBe(0)
      else expect(counted).toBeLessThanOrEqual(written.bits)
    })
    fc.assert(property, runs)
  })

  it('read garbage as lanes within their widths, or as a fault', () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255))
    const outcomes = new Set()
    const property = fc.property(
      anyCase,
      fc.array(byte, { maxLength: 40, size: 'max' }),
      (sample, garbage) => {
        const { cells, target, read } = setUp(sample, 0x9e3779b1)
        const expected = cells.slice()
        const fault = faultOf(() =>
          expect(read(Uint8Array.from(garbage))).toBeLessThanOrEqual(garbage.length * 8),
        )
        outcomes.add(fault?.code)
        for (const { index, bits } of sample.lanes) {
          expected[target + index] = masked(cells[target + index]!, fault ? 32 : bits)
        }
        expect(cells.join()).toBe(expected.join())
      },
    )
    fc.assert(property, runs)
    expect(outcomes).toEqual(new Set([undefined, 'truncated', 'protocol_violation']))
  })

  it('refuse a record that lacks its last byte', () => {
    const property = fc.property(anyCase, (sample) => {
      const { write, read } = setUp(sample)
      const { bytes } = write()
      if (bytes.length > 0) expect(faultOf(() => read(bytes.slice(0, -1)))?.code).toBe('truncated')
    })
    fc.assert(property, runs)
  })
})

function faultOf(action: () => unknown) {
  try {
    action()
  } catch (thrown) {
    if (thrown instanceof Fault) return thrown
    throw thrown
  }
}

/** Takes the widths of each field's lanes. A negative one is not a quantity. */
const lanesOf = (...fields: number[][]): PlacedLane[] =>
  fields
    .flatMap((widths, field) =>
      widths.map((bits) => ({ bits: Math.abs(bits), isQuantity: bits > 0, isOftenSmall: false, field })),
    )
    .map((lane, index) => ({ ...lane, index }))
const caseOf = (lanes: PlacedLane[], ...rows: number[][]): Case => ({ lanes, rows, ages: [1, 2, 3] })
const cost = (lanes: PlacedLane[], ...rows: number[][]) => expectRoundTrip(caseOf(lanes, ...rows))
/** The four rows of a motion, newest first. */
const motion = (at: (tick: number) => number[]) => [3, 2, 1, 0].map(at)
const vector = lanesOf([16, 16, 16])

describe('the bytes', () => {
  const lanes = lanesOf([16, 16, 16], [-2, 10, 10, 10], [8], [-1])
  const past = [
    [1030, 500, 2090, 3, 511, 600, 511, 100, 0],
    [1020, 500, 2040, 3, 511, 599, 511, 100, 0],
    [1010, 500, 2000, 3, 510, 599, 511, 100, 0],
  ]
  const next = [1040, 500, 2151, 3, 511, 600, 511, 100, 0]
  const hexOf = (rows: number[][], ages = [1, 2, 3]) => toHex(setUp({ lanes, rows, ages }).write().bytes)

  it('of each kind of record', () => {
    expect({
      whole: hexOf([next]),
      moving: hexOf([next, ...past]),
      old: hexOf([next, ...past], [7, 11, 16]),
      noEarlier: hexOf([next, past[0]!, past[1]!]),
      noPrior: hexOf([next, past[0]!]),
      unchanged: hexOf([past[0]!, ...past]),
      listed: hexOf([[1040, 500, 2151, 1, 90, 1000, 7, 93, 1], ...past]),
    }).toMatchInlineSnapshot(`
      {
        "listed": "2d ff 69 81 fe 01 65 6f",
        "moving": "39",
        "noEarlier": "f4 02",
        "noPrior": "7b 50 40 1c",
        "old": "97 57 00",
        "unchanged": "7b",
        "whole": "10 04 f4 01 67 08 ff 87 e5 7f 64 00",
      }
    `)
  })

  it('of every table', () => {
    const hash = createHash('sha256')
    for (let context = 1; context < 512; context++) {
      if ((context & 7) !== 0 && (context < 64 || (context & 56) !== 0))
        hash.update([...tableOf(context), ...codesOf(context)].join())
    }
    expect(hash.digest('hex').slice(0, 16)).toMatchInlineSnapshot(`"ff8193fba610acc3"`)
  })

  it('are refused if a list names a lane too many, or starts twice', () => {
    const out = new WordWriter()
    out.putFlag(true)
    out.putGolomb(1, 0)
    const atRest = setUp(caseOf(vector, [0, 0, 0], [0, 0, 0]))
    expect(faultOf(() => atRest.read(out.toBytes()))?.reason).toMatch(/does not exist/)
    out.position = 0
    for (const symbol of [CHANGES, CHANGES, 0, 0]) putSymbol(out, codesOf(0o444), symbol)
    const steady = setUp(caseOf(vector, ...motion((tick) => [tick, tick, tick])))
    expect(faultOf(() => steady.read(out.toBytes()))?.reason).toMatch(/inside one/)
  })
})

describe('the bits of a delta', () => {
  it('are one if nothing has changed for three records, and at most ten if something did', () => {
    expect(cost([], [], [])).toBe(1)
    expect(cost(vector, ...motion(() => [1, 2, 3]))).toBe(1)
    expect(cost(vector, ...motion((tick) => Array(3).fill(Math.min(tick, 2) * 999)))).toBeLessThanOrEqual(10)
  })

  it('are no more for thousands of lanes that stay as they are', () => {
    const rows = motion((tick) => [tick * 9, tick * tick, 7])
    const lanes = lanesOf([16, 16, 16], ...Array(2000).fill([-1, 8]))
    const idle = Array(4000).fill(1)
    expect(cost(lanes, ...rows.map((row) => [...row, ...idle]))).toBe(cost(vector, ...rows))
  })

  it('are few for one byte among 130, and fewer once it has changed', () => {
    const lanes = lanesOf(...Array(130).fill([8]))
    const changedAt = (when: number) =>
      motion((tick) => lanes.map(({ index }) => (index === 100 && tick >= when ? 77 : 0)))
    expect(cost(lanes, ...changedAt(3))).toBeLessThanOrEqual(40)
    expect(cost(lanes, ...changedAt(2))).toBeLessThanOrEqual(10)
  })

  it.each([8, 16, 32])('are at most three for an angle of %i bits that turns steadily past zero', (bits) => {
    const angleAt = (tick: number) => [(tick - 2) * 2 ** (bits - 4)]
    expect(cost(lanesOf([bits]), ...motion(angleAt))).toBeLessThanOrEqual(3)
    const old = { lanes: lanesOf([bits]), rows: [0, -7, -11, -15].map(angleAt), ages: [7, 11, 15] }
    expect(expectRoundTrip(old)).toBeLessThanOrEqual(3)
  })

  it('are at most 13 more than the width of a vector, however it jumps', () => {
    const property = fc.property(
      fc.array(fc.tuple(nudge, nudge, nudge), { minLength: 2, maxLength: 4 }),
      (rows) => {
        expect(cost(vector, ...rows)).toBeLessThanOrEqual(48 + 13)
      },
    )
    fc.assert(property, runs)
  })
})

it('a whole record is short where a lane is often small', () => {
  const lanes = lanesOf([32]).map((lane) => ({ ...lane, isOftenSmall: true }))
  expect([0, 1, 100, 65535, 65536, -1].map((code) => cost(lanes, [code]))).toEqual([1, 7, 11, 31, 34, 34])
})
