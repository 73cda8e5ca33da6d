import { ByteList } from './byte-list.js'

// DEFLATE (RFC 1951), which a browser unpacks by itself. The platform's own compressor cannot be called
// synchronously, and this entry point loads no package.

const WINDOW = 32768
const BLOCK_BYTES = 131072
const MIN_MATCH = 4
const MAX_MATCH = 258
/** How many earlier places with the same hash are compared. */
const MAX_TRIES = 16
const HASH_BITS = 16
const MAX_CODE_BITS = 15
const END_OF_BLOCK = 256
const SYMBOLS = 286
const DISTANCE_SYMBOLS = 30
/** The order in which a block's header gives the code of its code lengths. */
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
const ZEROS = 18

/** A block as the bytes to copy from earlier on. Each match is three numbers: its place, length and distance. */
type Matches = readonly number[]

/** Is given each symbol of a block, with the extra bits that follow it. Distances come after `SYMBOLS`. */
type SymbolSink = (symbol: number, extra: number, extraBits: number) => void

/** Compresses bytes to raw DEFLATE. */
export function deflate(data: Uint8Array): Uint8Array {
  const output = new ByteList()
  let [pending, pendingBits] = [0, 0]
  const put = (value: number, bits: number): void => {
    pending |= value << pendingBits
    for (pendingBits += bits; pendingBits >= 8; pendingBits -= 8, pending >>>= 8) output.push(pending & 255)
  }
  const findMatches = matchFinder(data)
  for (let start = 0; start === 0 || start < data.length; start += BLOCK_BYTES) {
    const end = Math.min(start + BLOCK_BYTES, data.length)
    // Where few different bytes follow each other at random, matches cost more than the bytes themselves.
    const [matched, literal] = [findMatches(start, end), []].map((each) => planBlock(data, start, end, each))
    const { matches, lengths } = matched!.bits < literal!.bits ? matched! : literal!
    put(end === data.length ? 1 : 0, 1)
    putHeader(lengths, put)
    const codes = [...codesOf(lengths.slice(0, SYMBOLS)), ...codesOf(lengths.slice(SYMBOLS))]
    forEachSymbol(data, start, end, matches, (symbol, extra, extraBits) => {
      put(codes[symbol]!, lengths[symbol]!)
      if (extraBits > 0) put(extra, extraBits)
    })
  }
  put(0, 7)
  return output.view()
}

function matchFinder(data: Uint8Array): (start: number, end: number) => Matches {
  const latest = new Int32Array(1 << HASH_BITS).fill(-WINDOW)
  const previous = new Int32Array(WINDOW)
  /** Notes a place under the hash of its four bytes, and gives the last place that had that hash. */
  const insert = (at: number): number => {
    const word = data[at]! | (data[at + 1]! << 8) | (data[at + 2]! << 16) | (data[at + 3]! << 24)
    const hash = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS)
    const last = (previous[at % WINDOW] = latest[hash]!)
    latest[hash] = at
    return last
  }
  return (start, end) => {
    const matches: number[] = []
    for (let at = start; at + MIN_MATCH <= end; at++) {
      const most = Math.min(MAX_MATCH, end - at)
      let [best, distance] = [MIN_MATCH - 1, 0]
      let from = insert(at)
      for (let tries = 0; tries < MAX_TRIES && at - from < WINDOW && best < most; tries++) {
        let length = 0
        if (data[from + best] === data[at + best])
          while (length < most && data[from + length] === data[at + length]) length++
        if (length > best) [best, distance] = [length, at - from]
        from = previous[from % WINDOW]!
      }
      if (distance === 0) continue
      matches.push(at, best, distance)
      for (const last = at + best - 1; at < last;) if (++at + MIN_MATCH <= end) insert(at)
    }
    return matches
  }
}

function forEachSymbol(
  data: Uint8Array,
  start: number,
  end: number,
  matches: Matches,
  sink: SymbolSink,
): void {
  /** Lengths and distances are coded alike: each power of two is split among 2 ** `splitBits` symbols. */
  const sinkRanged = (firstSymbol: number, value: number, splitBits: number): void => {
    const extraBits = Math.max(31 - Math.clz32(value) - splitBits, 0)
    sink(
      firstSymbol + (extraBits << splitBits) + (value >> extraBits),
      value & ((1 << extraBits) - 1),
      extraBits,
    )
  }
  let at = start
  for (let index = 0; index < matches.length; index += 3) {
    for (; at < matches[index]!; at++) sink(data[at]!, 0, 0)
    const length = matches[index + 1]!
    if (length === MAX_MATCH) sink(SYMBOLS - 1, 0, 0)
    else sinkRanged(END_OF_BLOCK + 1, length - 3, 2)
    sinkRanged(SYMBOLS, matches[index + 2]! - 1, 1)
    at += length
  }
  for (; at < end; at++) sink(data[at]!, 0, 0)
  sink(END_OF_BLOCK, 0, 0)
}

/** The length of each symbol's code, and the bits that the block takes with them. */
function planBlock(
  data: Uint8Array,
  start: number,
  end: number,
  matches: Matches,
): { matches: Matches; lengths: number[]; bits: number } {
  const counts = new Array<number>(SYMBOLS + DISTANCE_SYMBOLS).fill(0)
  // A Huffman code needs two symbols.
  counts[0] = counts[SYMBOLS] = counts[SYMBOLS + 1] = 1
  let extra = 0
  forEachSymbol(data, start, end, matches, (symbol, _, extraBits) => {
    counts[symbol]!++
    extra += extraBits
  })
  const lengths = [...codeLengths(counts.slice(0, SYMBOLS)), ...codeLengths(counts.slice(SYMBOLS))]
  return { matches, lengths, bits: counts.reduce((sum, count, at) => sum + count * lengths[at]!, extra) }
}

/** Huffman's method. If a code comes out too long, the counts are made more even. */
function codeLengths(counts: readonly number[]): number[] {
  const lengths = counts.map(() => 0)
  const trees = counts.flatMap((count, symbol) => (count > 0 ? [{ count, symbols: [symbol] }] : []))
  while (trees.length > 1) {
    trees.sort((a, b) => b.count - a.count)
    const [a, b] = [trees.pop()!, trees.pop()!]
    const symbols = [...a.symbols, ...b.symbols]
    for (const symbol of symbols) lengths[symbol]!++
    trees.push({ count: a.count + b.count, symbols })
  }
  return Math.max(...lengths) <= MAX_CODE_BITS
    ? lengths
    : codeLengths(counts.map((count) => Math.ceil(count / 4)))
}

/** The canonical codes, each reversed, since codes are sent from their highest bit. */
function codesOf(lengths: readonly number[]): number[] {
  const codes = lengths.map(() => 0)
  for (let bits = 1, next = 0; bits <= MAX_CODE_BITS; bits++, next *= 2)
    lengths.forEach((length, symbol) => length === bits && (codes[symbol] = reversed(next++, bits)))
  return codes
}

function reversed(code: number, bits: number): number {
  let result = 0
  for (let bit = 0; bit < bits; bit++) result = (result << 1) | ((code >> bit) & 1)
  return result
}

/** The header of a block with its own codes. Lengths have a fixed code here, and only runs of 0 are shortened. */
function putHeader(lengths: readonly number[], put: (value: number, bits: number) => void): void {
  put(2, 2)
  put(SYMBOLS - 257, 5)
  put(DISTANCE_SYMBOLS - 1, 5)
  put(HEADER_ORDER.length - 4, 4)
  // Symbols 0 to 15 are lengths. Of the three for runs, only the one for 11 to 138 zeros is used.
  const widths = HEADER_ORDER.map((_, symbol) => (symbol < 14 || symbol === ZEROS ? 4 : symbol < 16 ? 5 : 0))
  const codes = codesOf(widths)
  for (const symbol of HEADER_ORDER) put(widths[symbol]!, 3)
  for (let at = 0; at < lengths.length;) {
    let zeros = 0
    while (zeros < 138 && lengths[at + zeros] === 0) zeros++
    const symbol = zeros < 11 ? lengths[at]! : ZEROS
    put(codes[symbol]!, widths[symbol]!)
    if (symbol === ZEROS) put(zeros - 11, 7)
    at += symbol === ZEROS ? zeros : 1
  }
}
