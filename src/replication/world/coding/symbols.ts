import { windowAt, type WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// The prefix codes of groups. A symbol below 64 holds a digit for each of three lanes, in two bits each.

/** The digit of a residual that is not 0, +1 or −1, whose digits are 0, 1 and 2. */
export const ESCAPE = 3
/** The group's lanes follow at their full widths. */
export const RAW = 64
/** The record ends with a list of changes to resting lanes. Only at the start of a record. */
export const CHANGES = 65
/** The record equals its base. Only at the start of a record. */
export const UNCHANGED = 66
const SYMBOLS = 67

/** Classes of lanes. See `DIGIT_WEIGHTS`. */
export const STILL = 1
export const STEADY = 4
/** A context has none of these bits if every lane is still. */
export const RESTING_MASK = 0o666

const MAX_LENGTH = 10
/** A table for reading has an entry for each value of the next 10 bits. */
export const WINDOWS = 1 << MAX_LENGTH

/** How often, in 64ths, each digit occurs in a lane of each class. Rounded from rigid bodies and walkers. */
const DIGIT_WEIGHTS = [
  [64, 0, 0, 0], // a lane that a short group lacks
  [54, 3, 3, 4], // still
  [36, 5, 14, 9], // stopped: it changed between earlier and prior only
  [34, 16, 3, 11], // jumped: it changed between prior and base only
  [32, 12, 12, 8], // steady: the expected error is below 1
  [22, 7, 26, 9], // noisy: it is 1, and likely a rounding that the next step takes back
  [24, 14, 12, 14], // it is 2 or 3
  [28, 16, 7, 13], // curving: it is more, and likely to repeat
]
/** By the number of escapes in a symbol. A collision upsets all the lanes of a vector at once. */
const ESCAPE_BOOSTS = [2, 1, 2, 12]
/** Of `RAW`, `CHANGES` and `UNCHANGED`. The other symbols weigh about 2^19 together. */
const SPECIAL_WEIGHTS = [4096, 16384, 2048]

const tables: (Uint16Array | undefined)[] = /* @__PURE__ */ Array.from({ length: 512 })
const codes: (Uint16Array | undefined)[] = /* @__PURE__ */ Array.from({ length: 512 })

/** For reading a context, which is the classes of three lanes in three bits each: symbols, above four bits of length. */
export function tableOf(context: number): Uint16Array {
  return (tables[context] ??= buildTable(lengthsOf(weightsOf(context))))
}

/** For writing a context: each symbol's code, above four bits of length. */
export function codesOf(context: number): Uint16Array {
  return (codes[context] ??= codesIn(buildTable(lengthsOf(weightsOf(context)))))
}

/** Whether every lane of a context is still. */
export function isResting(context: number): boolean {
  return (context & RESTING_MASK) === 0
}

export function putSymbol(out: WordWriter, codes: Uint16Array, symbol: number): void {
  const entry = codes[symbol]!
  out.put(entry >> 4, entry & 15)
}

export function takeSymbol(input: WordReader, table: Uint16Array): number {
  const entry = table[windowAt(input.words, input.position) & (WINDOWS - 1)]!
  input.skip(entry & 15)
  return entry >> 4
}

function weightsOf(context: number): number[] {
  const weights: number[] = []
  for (let symbol = 0; symbol < RAW; symbol++) {
    let weight = 1
    let escapes = 0
    for (let lane = 0; lane < 3; lane++) {
      const digit = (symbol >> (2 * lane)) & 3
      weight *= DIGIT_WEIGHTS[(context >> (3 * lane)) & 7]![digit]!
      if (digit === ESCAPE) escapes++
    }
    weights.push(weight * ESCAPE_BOOSTS[escapes]!)
  }
  if (!isResting(context)) return weights.concat(SPECIAL_WEIGHTS)
  // A resting group is only written if it has changed, and never starts a record.
  weights[0] = 0
  return weights.concat(SPECIAL_WEIGHTS[0]!, 0, 0)
}

/** Shortens whichever code gains most for the room it takes, until no room is left. Unlike Huffman's, it has a limit. */
function lengthsOf(weights: number[]): number[] {
  const lengths = weights.map((weight): number => (weight > 0 ? MAX_LENGTH : 0))
  for (let room = WINDOWS - lengths.filter(Boolean).length; room > 0;) {
    let best = 0
    let bestGain = 0
    for (let symbol = 0; symbol < SYMBOLS; symbol++) {
      const gain = weights[symbol]! * (1 << lengths[symbol]!)
      if (gain <= bestGain || WINDOWS >> lengths[symbol]! > room) continue
      best = symbol
      bestGain = gain
    }
    room -= WINDOWS >> lengths[best]!--
  }
  return lengths
}

function buildTable(lengths: number[]): Uint16Array {
  const table = new Uint16Array(WINDOWS)
  let code = 0
  for (let length = 1; length <= MAX_LENGTH; length++) {
    for (let symbol = 0; symbol < SYMBOLS; symbol++) {
      if (lengths[symbol] !== length) continue
      while (table[code] !== 0) code++
      for (let window = code; window < WINDOWS; window += 1 << length) table[window] = (symbol << 4) | length
    }
  }
  return table
}

/** A symbol's code is the lowest window that holds it. */
function codesIn(table: Uint16Array): Uint16Array {
  const bySymbol = new Uint16Array(SYMBOLS)
  for (let window = WINDOWS - 1; window >= 0; window--)
    bySymbol[table[window]! >> 4] = (window << 4) | (table[window]! & 15)
  return bySymbol
}
