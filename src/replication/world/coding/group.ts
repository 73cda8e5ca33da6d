import { windowAt, type WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { PlacedLane } from '../rows/lane.js'
import type { Baselines } from './baselines.js'
import { ESCAPE, RAW, tableOf, WINDOWS } from './symbols.js'

const guesses = new Int32Array(3)
const shifts = new Int32Array(3)
const flips = new Int32Array(3)
const errors = new Int32Array(3)
const steps = new Int32Array(3)
const rests = new Int32Array(3)

/** One to three quantities, such as a vector's, whose residuals share one symbol. */
export class Group {
  private readonly bits: number

  constructor(readonly lanes: readonly PlacedLane[]) {
    this.bits = lanes.reduce((sum, lane) => sum + lane.bits, 0)
  }

  differs(cells: Int32Array, row: number, other: number): boolean {
    return this.lanes.some(({ index }) => cells[row + index] !== cells[other + index])
  }

  copy(cells: Int32Array, row: number, source: number): void {
    for (const { index } of this.lanes) cells[row + index] = cells[source + index]!
  }

  predict(cells: Int32Array, from: Baselines): Uint16Array {
    let context = 0
    this.lanes.forEach(({ index, bits }, at) => {
      const spare = 32 - bits
      const base = cells[from.base + index]!
      const prior = cells[from.prior + index]!
      const step = (steps[at] = ((base - prior) << spare) >> spare)
      const before = ((prior - cells[from.earlier + index]!) << spare) >> spare
      const error = (errors[at] = step - ((Math.imul(before, from.priorPace) + 128) >> 8))
      const size = Math.imul(Math.abs(error), from.errorGain) >>> 8
      guesses[at] = base + ((Math.imul(step, from.pace) + 128) >> 8)
      flips[at] = error >> 31
      shifts[at] = Math.min(Math.max(31 - Math.clz32(size), 0), bits - 2)
      context |= (step === 0 ? (before === 0 ? 1 : 2) : size === 0 ? 4 : size === 1 ? 5 : 7) << (3 * at)
    })
    return tableOf(context)
  }

  write(out: WordWriter, cells: Int32Array, row: number, from: Baselines, fieldBits?: number[]): void {
    const table = this.predict(cells, from)
    const start = out.position
    let symbol = 0
    this.lanes.forEach(({ index, bits }, at) => {
      const residual = ((cells[row + index]! - guesses[at]!) ^ flips[at]!) - flips[at]!
      rests[at] = ((residual + ((1 << shifts[at]!) >> 1)) << (32 - bits)) >> (32 - bits)
      symbol |= Math.min(rank(rests[at]! >> shifts[at]!), ESCAPE) << (2 * at)
    })
    putSymbol(out, table, symbol)
    this.lanes.forEach((_, at) => {
      out.put(rests[at]! & ~(-1 << shifts[at]!), shifts[at]!)
      const high = rank(rests[at]! >> shifts[at]!)
      if (high >= ESCAPE) out.putGolomb(high - ESCAPE, 1)
    })
    if (out.position - start > this.bits + (table[WINDOWS + RAW]! & 15)) {
      out.position = start
      putSymbol(out, table, RAW)
      for (const { index, bits } of this.lanes) out.put(cells[row + index]!, bits)
    }
    if (fieldBits) fieldBits[this.lanes[0]!.field]! += out.position - start
  }

  read(input: WordReader, cells: Int32Array, row: number, symbol: number): void {
    if (symbol > RAW) input.refuse('a symbol is out of place')
    this.lanes.forEach(({ index, bits }, at) => {
      if (symbol === RAW) return void (cells[row + index] = input.take(bits))
      const low = input.take(shifts[at]!)
      let high = (symbol >> (2 * at)) & 3
      if (high === ESCAPE) high += input.takeGolomb(1)
      const residual = ((-((high >>> 1) ^ -(high & 1)) << shifts[at]!) | low) - ((1 << shifts[at]!) >> 1)
      cells[row + index] = (guesses[at]! + (residual ^ flips[at]!) - flips[at]!) & (-1 >>> (32 - bits))
    })
  }
}

function rank(value: number): number {
  return ((-value << 1) ^ (-value >> 31)) >>> 0
}

export function putSymbol(out: WordWriter, table: Uint16Array, symbol: number): void {
  const entry = table[WINDOWS + symbol]!
  out.put(entry >> 4, entry & 15)
}

export function takeSymbol(input: WordReader, table: Uint16Array): number {
  const entry = table[windowAt(input.words, input.position) & (WINDOWS - 1)]!
  input.skip(entry & 15)
  return entry >> 4
}
