import type { WordWriter } from '../../../bits/word-writer.js'
import type { Baselines } from './baselines.js'
import { expectedChange, flip, forecastOf, shiftOf, STILL, wrap } from './forecast.js'
import type { Groups } from './groups.js'
import { CHANGES, ESCAPE, isResting, putSymbol, RAW, tableOf, UNCHANGED, WINDOWS } from './symbols.js'

/** For each lane of the current group, the bits that follow the symbol, and then their count. */
const tails = new Int32Array(6)
/** Longer than any group, so that a tail that does not fit a word makes its group raw. */
const TOO_LONG = 128

/**
 * Writes the moving groups and lists the resting ones in `groups`, or writes `only` one resting group.
 * `announces` puts `CHANGES` first. Tells whether a resting group has changed.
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
  const { layout, starts, bits, resting } = groups
  const { base, prior, earlier } = from
  const recordStart = out.position
  const last = only < 0 ? bits.length - 1 : only
  let firstContext = 0
  let restingCount = 0
  let restingChanges = 0
  let movingChanges = 0
  for (let group = only < 0 ? 0 : only; group <= last; group++) {
    const start = starts[group]!
    const size = starts[group + 1]! - start
    let context = 0
    let symbol = 0
    let changes = 0
    let joined = 0
    let length = 0
    for (let at = 0; at < size; at += 2) {
      const index = layout[start + at]!
      const held = cells[base + index]!
      const before = cells[prior + index]!
      const change = (cells[row + index]! - held) | 0
      const step = (held - before) | 0
      const priorStep = (before - cells[earlier + index]!) | 0
      if ((change | step | priorStep) === 0) {
        context |= STILL << (at + (at >> 1))
        tails[at + 1] = 0
        continue
      }
      const spare = layout[start + at + 1]!
      const forecast = forecastOf(wrap(step, spare), wrap(priorStep, spare), spare, from)
      const shift = shiftOf(forecast)
      const residual = flip(forecast, change - expectedChange(forecast, wrap(step, spare), from))
      const centred = wrap(residual + ((1 << shift) >> 1), spare)
      const negated = (0 - (centred >> shift)) | 0
      // 0, 1, −1, 2, −2 … have the ranks 0, 1, 2, 3, 4 …
      let rank = (negated << 1) ^ (negated >> 31)
      let tail = centred & ~(-1 << shift)
      let tailLength = shift
      if (rank >>> 0 >= ESCAPE) {
        // The Exp-Golomb code of order 1 for rank − 3.
        const width = 31 - Math.clz32(rank - 1)
        tail |= ((((rank - 1) ^ (1 << width)) << 1) | 1) << (width - 1 + shift)
        tailLength += 2 * width
        if (tailLength > 32) tailLength = TOO_LONG
        rank = ESCAPE
      }
      context |= (forecast & 7) << (at + (at >> 1))
      symbol |= rank << at
      changes |= change
      joined |= tail << length
      length += tailLength
      tails[at] = tail
      tails[at + 1] = tailLength
    }
    if (only < 0 && isResting(context)) {
      resting[restingCount++] = group
      restingChanges |= changes
      continue
    }
    movingChanges |= changes
    const table = tableOf(context)
    if (firstContext === 0) {
      firstContext = context
      if (announces) putSymbol(out, table, CHANGES)
    }
    const entry = table[WINDOWS + symbol]!
    const total = (entry & 15) + length
    const groupStart = out.position
    const isRaw = total > bits[group]! + (table[WINDOWS + RAW]! & 15)
    if (total <= 32 && !isRaw) out.put((entry >> 4) | (joined << (entry & 15)), total)
    else writeLongGroup(out, groups, group, table, isRaw ? RAW : symbol, cells, row)
    if (fieldBits) meter(fieldBits, groups, group, out.position - groupStart, cells, row, base)
  }
  if (only < 0) groups.restingCount = restingCount
  if (firstContext !== 0 && movingChanges === 0 && !announces) {
    out.position = recordStart
    putSymbol(out, tableOf(firstContext), UNCHANGED)
  }
  return restingChanges !== 0
}

function writeLongGroup(
  out: WordWriter,
  { layout, starts }: Groups,
  group: number,
  table: Uint16Array,
  symbol: number,
  cells: Int32Array,
  row: number,
): void {
  putSymbol(out, table, symbol)
  const start = starts[group]!
  for (let at = 0; start + at < starts[group + 1]!; at += 2) {
    if (symbol === RAW) {
      tails[at] = cells[row + layout[start + at]!]!
      tails[at + 1] = 32 - layout[start + at + 1]!
    }
    if (tails[at + 1]! > 0) out.put(tails[at]!, tails[at + 1]!)
  }
}

/** Each lane pays for its tail, and those that changed share the symbol. */
function meter(
  fieldBits: number[],
  { lanes, starts }: Groups,
  group: number,
  total: number,
  cells: Int32Array,
  row: number,
  base: number,
): void {
  const members = lanes.slice(starts[group]! >> 1, starts[group + 1]! >> 1)
  let shared = total
  members.forEach(({ field }, at) => {
    fieldBits[field]! += tails[2 * at + 1]!
    shared -= tails[2 * at + 1]!
  })
  const changed = members.filter(({ index }) => cells[row + index] !== cells[base + index])
  changed.forEach(({ field }, at) => (fieldBits[field]! += Math.floor((shared + at) / changed.length)))
}
