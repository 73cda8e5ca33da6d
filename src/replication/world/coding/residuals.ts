import { windowAt, type WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Baselines } from './baselines.js'
import type { Groups } from './groups.js'
import {
  CHANGES,
  codesOf,
  isResting,
  putSymbol,
  RAW,
  tableOf,
  takeSymbol,
  UNCHANGED,
  WINDOWS,
} from './symbols.js'

// A quantity travels as its residual: its distance from a prediction. The baselines give each lane a class, which
// picks the table of symbols; a shift, the number of low bits that are sent as they are; and a flip, which negates
// the residual if the last prediction was too high. The rest of the residual has a rank: 0, 1, −1, 2, −2 … are 0, 1,
// 2, 3, 4 … `step` is base − prior, and `priorStep` is prior − earlier.
//
// Both loops and what they use for each lane are in one module, because V8 checks an import at every use.

/** In place of one resting group, to write or read every moving group. */
export const ALL_MOVING = -1

/** Classes. See `DIGIT_WEIGHTS`. */
const STILL = 1
const STOPPED = 2
const JUMPED = 3
const STEADY = 4
/** Ranks from here on share a digit of the symbol, and add an Exp-Golomb code of order 1. */
const ESCAPE = 3
/** Longer than any raw group, so that a tail that does not fit a word makes its group raw. */
const TOO_LONG = 128

/** For each lane of the current group, its tail: the bits that follow the symbol. */
const tails = new Int32Array(3)

/** Wraps a difference to the signed range of a lane. A shift uses only the low five bits of `lane`. */
const wrap = (difference: number, lane: number): number => (difference << lane) >> lane

/** Multiplies by a factor in 256ths and rounds, in two parts so that only whole multiples of 2^32 are lost. */
const scale = (value: number, factor: number, rounding: number): number =>
  (Math.imul(value >> 8, factor) + ((Math.imul(value & 255, factor) + rounding) >> 8)) | 0

/** The bit length of the error to expect, from that of the last prediction. */
const levelOf = (error: number, gain: number, lane: number): number =>
  Math.min(32 - Math.clz32(scale(((error ^ (error >> 31)) - (error >> 31)) | 0, gain, 0)), ~lane & 31)

/** `STEADY + min(level, 3)`, with no branch to mispredict. */
const classOf = (level: number): number => STEADY + 3 + ((level - 3) & ((level - 3) >> 31))

/** `max(level − 1, 0)` */
const shiftOf = (level: number): number => level + ((0 - level) >> 31)

/**
 * Writes the moving groups, and lists the resting ones in `groups`. If `only` is a lane, writes just the resting group
 * that ends there. With `announces`, the symbol `CHANGES` comes first. Returns whether a resting group has changed.
 */
export function writeGroups(
  out: WordWriter,
  groups: Groups,
  only: number,
  announces: boolean,
  cells: Int32Array,
  row: number,
  from: Baselines,
  fieldBits: number[] | undefined,
): boolean {
  const { layout } = groups
  const { base, prior, earlier, pace, priorPace, errorGain } = from
  const recordStart = out.position
  const end = only < 0 ? layout.length : only + 1
  let firstContext = 0
  let restingCount = 0
  let restingChanges = 0
  let movingChanges = 0
  for (let at = only < 0 ? 0 : groups.firstOf(only); at < end; at++) {
    let context = 0
    let symbol = 0
    let changes = 0
    let joined = 0
    let length = 0
    let lengths = 0
    for (; ; at++) {
      const lane = layout[at]!
      const place = (lane >> 5) & 3
      const held = cells[(base + (lane >> 8)) | 0]!
      const before = cells[(prior + (lane >> 8)) | 0]!
      const step = wrap(held - before, lane)
      const priorStep = wrap(before - cells[(earlier + (lane >> 8)) | 0]!, lane)
      let residual = (cells[(row + (lane >> 8)) | 0]! - held) | 0
      let kind = STILL
      if ((residual | step | priorStep) !== 0) {
        const error = (step - scale(priorStep, priorPace, 128)) | 0
        let shift = 0
        changes |= residual
        if (step === 0) kind = priorStep === 0 ? STILL : STOPPED
        else if (priorStep === 0 && priorPace !== 0) kind = JUMPED
        else {
          const level = levelOf(error, errorGain, lane)
          kind = classOf(level)
          shift = shiftOf(level)
          residual = (residual - scale(step, pace, 128)) | 0
        }
        const centred = wrap((residual ^ (error >> 31)) - (error >> 31) + ((1 << shift) >> 1), lane)
        const negated = (0 - (centred >> shift)) | 0
        let rank = (negated << 1) ^ (negated >> 31)
        let tail = centred & ~(-1 << shift)
        if (rank >>> 0 >= ESCAPE) {
          const width = 31 - Math.clz32(rank - 1)
          tail |= ((((rank - 1) ^ (1 << width)) << 1) | 1) << (width - 1 + shift)
          shift = shift + 2 * width > 32 ? TOO_LONG : shift + 2 * width
          rank = ESCAPE
        }
        symbol |= rank << (2 * place)
        joined |= tail << length
        length = (length + shift) | 0
        lengths |= shift << (8 * place)
        tails[place] = tail
      }
      context |= kind << (3 * place)
      if ((lane & 128) !== 0) break
    }
    if (only < 0 && isResting(context)) {
      groups.resting[restingCount++] = at
      restingChanges |= changes
      continue
    }
    movingChanges |= changes
    const codes = codesOf(context)
    if (firstContext === 0) {
      firstContext = context
      if (announces) putSymbol(out, codes, CHANGES)
    }
    const entry = codes[symbol]!
    const total = (entry & 15) + length
    const isRaw = length > 0 && total > groups.bits[at]! + (codes[RAW]! & 15)
    if (total <= 32 && !isRaw && fieldBits === undefined)
      out.put((entry >> 4) | (joined << (entry & 15)), total)
    else writeByLane(out, groups, at, codes, isRaw ? RAW : symbol, lengths, cells, row, base, fieldBits)
  }
  if (only < 0) groups.restingCount = restingCount
  if (firstContext !== 0 && movingChanges === 0 && !announces) {
    out.position = recordStart
    putSymbol(out, codesOf(firstContext), UNCHANGED)
  }
  return restingChanges !== 0
}

/** For a group that is raw, longer than a word, or metered. `lengths` has a byte for each tail. */
function writeByLane(
  out: WordWriter,
  groups: Groups,
  last: number,
  codes: Uint16Array,
  symbol: number,
  lengths: number,
  cells: Int32Array,
  row: number,
  base: number,
  fieldBits: number[] | undefined,
): void {
  const first = groups.firstOf(last)
  putSymbol(out, codes, symbol)
  for (let at = first; at <= last; at++) {
    const { index, bits, field } = groups.lanes[at]!
    const length = symbol === RAW ? bits : (lengths >> (8 * (at - first))) & 255
    if (length > 0) out.put(symbol === RAW ? cells[row + index]! : tails[at - first]!, length)
    if (fieldBits) fieldBits[field]! += length
  }
  if (fieldBits) groups.share(codes[symbol]! & 15, last, cells, row, base, fieldBits)
}

/**
 * Reads the moving groups, copies the resting ones and lists them in `groups`; or reads `only` one resting group.
 * Gives the first symbol if it is `CHANGES` or `UNCHANGED`, and else 0.
 */
export function readGroups(
  input: WordReader,
  groups: Groups,
  only: number,
  cells: Int32Array,
  row: number,
  from: Baselines,
): number {
  const { layout } = groups
  const { base, prior, earlier, pace, priorPace, errorGain } = from
  const { words, position: recordStart } = input
  const end = only < 0 ? layout.length : only + 1
  let opening = 0
  let restingCount = 0
  for (let at = only < 0 ? 0 : groups.firstOf(only); at < end; at++) {
    const first = at
    let context = 0
    // A byte for each lane.
    let shifts = 0
    let flips = 0
    for (; ; at++) {
      const lane = layout[at]!
      const place = (lane >> 5) & 3
      let guess = cells[(base + (lane >> 8)) | 0]!
      const before = cells[(prior + (lane >> 8)) | 0]!
      const step = wrap(guess - before, lane)
      const priorStep = wrap(before - cells[(earlier + (lane >> 8)) | 0]!, lane)
      let kind = STILL
      if ((step | priorStep) !== 0) {
        const error = (step - scale(priorStep, priorPace, 128)) | 0
        flips |= (error >>> 31) << place
        if (step === 0) kind = STOPPED
        else if (priorStep === 0 && priorPace !== 0) kind = JUMPED
        else {
          const level = levelOf(error, errorGain, lane)
          kind = classOf(level)
          shifts |= shiftOf(level) << (8 * place)
          guess = (guess + scale(step, pace, 128)) & (-1 >>> lane)
        }
      }
      cells[(row + (lane >> 8)) | 0] = guess
      context |= kind << (3 * place)
      if ((lane & 128) !== 0) break
    }
    if (only < 0 && isResting(context)) {
      groups.resting[restingCount++] = at
      continue
    }
    const table = tableOf(context)
    let { position } = input
    const entry = table[windowAt(words, position) & (WINDOWS - 1)]!
    let symbol = entry >> 4
    if (symbol < RAW) position += entry & 15
    else {
      input.skip(entry & 15)
      if (symbol > RAW && position === recordStart) {
        if (symbol === UNCHANGED) return symbol
        opening = symbol
        symbol = takeSymbol(input, table)
      }
      if (symbol > RAW) input.refuse('a symbol that starts a record is inside one')
      if (symbol === RAW) {
        for (let next = first; next <= at; next++)
          cells[row + groups.lanes[next]!.index] = input.take(groups.lanes[next]!.bits)
        continue
      }
      position = input.position
    }
    for (let next = first; (symbol | shifts) !== 0; next++, symbol >>= 2, shifts >>= 8, flips >>= 1) {
      const shift = shifts & 31
      let rank = symbol & 3
      if ((rank | shift) === 0) continue
      const low = windowAt(words, position) & ~(-1 << shift)
      position += shift
      if (rank === ESCAPE) {
        input.skip(position - input.position)
        rank = (rank + input.takeGolomb(1)) | 0
        position = input.position
      }
      const lane = layout[next]!
      const cell = (row + (lane >> 8)) | 0
      const high = (0 - ((rank >>> 1) ^ (0 - (rank & 1)))) | 0
      const flip = (flips << 31) >> 31
      cells[cell] =
        (cells[cell]! + ((((high << shift) | low) - ((1 << shift) >> 1)) ^ flip) - flip) & (-1 >>> lane)
    }
    input.skip(position - input.position)
  }
  if (only < 0) groups.restingCount = restingCount
  return opening
}
