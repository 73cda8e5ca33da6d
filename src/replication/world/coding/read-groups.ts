import { windowAt, type WordReader } from '../../../bits/word-reader.js'
import type { Baselines } from './baselines.js'
import { expectedChange, flip, forecastOf, shiftOf, STILL, wrap } from './forecast.js'
import type { Groups } from './groups.js'
import { CHANGES, ESCAPE, isResting, RAW, tableOf, takeSymbol, UNCHANGED } from './symbols.js'

/** For each lane of the current group, its forecast, and then its predicted value. */
const forecasts = new Int32Array(6)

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
  const { layout, starts, resting } = groups
  const { base, prior, earlier } = from
  const { words, position: recordStart } = input
  const last = only < 0 ? resting.length - 1 : only
  let opening = 0
  let restingCount = 0
  for (let group = only < 0 ? 0 : only; group <= last; group++) {
    const start = starts[group]!
    const size = starts[group + 1]! - start
    let context = 0
    for (let at = 0; at < size; at += 2) {
      const index = layout[start + at]!
      let guess = cells[base + index]!
      const before = cells[prior + index]!
      const step = (guess - before) | 0
      const priorStep = (before - cells[earlier + index]!) | 0
      let forecast = STILL
      if ((step | priorStep) !== 0) {
        const spare = layout[start + at + 1]!
        forecast = forecastOf(wrap(step, spare), wrap(priorStep, spare), spare, from)
        guess = (guess + expectedChange(forecast, wrap(step, spare), from)) | 0
      }
      context |= (forecast & 7) << (at + (at >> 1))
      forecasts[at] = forecast
      forecasts[at + 1] = guess
    }
    if (only < 0 && isResting(context)) {
      resting[restingCount++] = group
      for (let at = 0; at < size; at += 2) cells[row + layout[start + at]!] = forecasts[at + 1]!
      continue
    }
    const table = tableOf(context)
    const isFirst = input.position === recordStart
    let symbol = takeSymbol(input, table)
    if (symbol > RAW) {
      if (isFirst && symbol === UNCHANGED) return symbol
      if (isFirst) symbol = takeSymbol(input, table)
      if (symbol > RAW) input.refuse('a symbol that starts a record is inside one')
      opening = CHANGES
    }
    for (let at = 0; at < size; at += 2) {
      const spare = layout[start + at + 1]!
      const cell = row + layout[start + at]!
      if (symbol === RAW) {
        cells[cell] = input.take(32 - spare)
        continue
      }
      const forecast = forecasts[at]!
      const shift = shiftOf(forecast)
      const low = windowAt(words, input.skip(shift)) & ~(-1 << shift)
      let rank = (symbol >> at) & 3
      if (rank === ESCAPE) rank = (rank + input.takeGolomb(1)) | 0
      const high = (0 - ((rank >>> 1) ^ (0 - (rank & 1)))) | 0
      const residual = flip(forecast, ((high << shift) | low) - ((1 << shift) >> 1))
      cells[cell] = (forecasts[at + 1]! + residual) & (-1 >>> spare)
    }
  }
  if (only < 0) groups.restingCount = restingCount
  return opening
}
