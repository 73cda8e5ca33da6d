// The prefix codes of groups. A symbol below 64 holds a digit for each of three lanes, in two bits each.

/** The digit of a residual that is not 0, +1 or −1, whose digits are 0, 1 and 2. */
export const ESCAPE = 3
/** The group's lanes follow at their full widths. */
export const RAW = 64
/** A list of changes to resting lanes follows. Only at the start of a record. */
export const CHANGES = 65
/** The record equals its base. Only at the start of a record. */
export const UNCHANGED = 66
const SYMBOLS = 67

const MAX_LENGTH = 10
/** A table's first entries are for reading, indexed by the next 10 bits. The rest are for writing, by symbol. */
export const WINDOWS = 1 << MAX_LENGTH

/** How often each digit occurs in a lane of each class. Class 0 is a lane that a short group lacks. */
const DIGIT_WEIGHTS = [
  [64, 0, 0, 0],
  [56, 3, 3, 2],
  [48, 8, 5, 3],
  [36, 16, 4, 8],
  [42, 10, 10, 2],
  [26, 8, 26, 4],
  [22, 18, 14, 10],
  [22, 22, 10, 10],
]
/** By the number of escapes in a symbol. A collision upsets all the lanes of a vector at once. */
const ESCAPE_BOOSTS = [2, 1, 4, 24]
/** Of `RAW`, `CHANGES` and `UNCHANGED`. The other symbols weigh about 2^19 together. */
const SPECIAL_WEIGHTS = [4096, 16384, 2048]

const tables: (Uint16Array | undefined)[] = /* @__PURE__ */ Array.from({ length: 512 })

/**
 * The code for a context, which is the classes of three lanes in three bits each. An entry is a symbol (for
 * reading) or its code (for writing), above four bits of length.
 */
export function tableOf(context: number): Uint16Array {
  return (tables[context] ??= buildTable(lengthsOf(weightsOf(context))))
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
  // A group of still lanes is only written if one of them has changed.
  if ((context & 0o666) === 0) weights[0] = 0
  return weights.concat(SPECIAL_WEIGHTS)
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
  const table = new Uint16Array(WINDOWS + SYMBOLS)
  let code = 0
  for (let length = 1; length <= MAX_LENGTH; length++) {
    for (let symbol = 0; symbol < SYMBOLS; symbol++) {
      if (lengths[symbol] !== length) continue
      while (table[code] !== 0) code++
      table[WINDOWS + symbol] = (code << 4) | length
      for (let window = code; window < WINDOWS; window += 1 << length) table[window] = (symbol << 4) | length
    }
  }
  return table
}
