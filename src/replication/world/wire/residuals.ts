import type { BitReader } from '../../../runtime/bit-reader.js'
import type { Lanes } from './lanes.js'
import type { FieldLayout } from './layout.js'
import { takeGolomb, violation } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// A changed field's lanes travel as their distances from a guess. The arithmetic wraps at each lane's width and
// uses integers alone, so both ends agree exactly.

/** A field no wider than this is sent as it is. */
export const MAX_RAW_BITS = 4
/** A lane this narrow, such as a quaternion's index, seldom changes however fast its neighbours do. */
export const NARROW_BITS = 2
export const MAX_ORDER = 31
/** Rounds the mean length of a field's residuals to the order that codes them best, as measured on rigid bodies. */
export const ORDER_BIAS = 0.3
/** A pace is in 256ths. */
export const PACE_SHIFT = 8
const MAX_PACE = 16 << PACE_SHIFT

/** How far to carry on the step from `priorTick` to `baseTick`, so as to reach `tick`. */
export function paceOf(priorTick: number, baseTick: number, tick: number): number {
  return Math.min(Math.floor(((tick - baseTick) * (1 << PACE_SHIFT)) / (baseTick - priorTick)), MAX_PACE) | 0
}

function guess(base: number, prior: number, pace: number, spare: number): number {
  const step = ((base - prior) << spare) >> spare
  return (base + ((Math.imul(step, pace) + (1 << (PACE_SHIFT - 1))) >> PACE_SHIFT)) | 0
}

function zigzag(difference: number, spare: number): number {
  const wrapped = (difference << spare) >> spare
  return (wrapped << 1) ^ (wrapped >> 31)
}

function orderOf(fieldOrder: number, width: number): number {
  return width <= NARROW_BITS ? 0 : Math.min(fieldOrder, width - 1)
}

/** The distances of a state's lanes from both guesses: the baseline itself, and the baseline carried on. */
export class Residuals {
  private plain = new Int32Array(0)
  private predicted = new Int32Array(0)
  /** About how many bits predicting saves. */
  saving = 0

  reset(laneCount: number): void {
    this.saving = 0
    if (laneCount <= this.plain.length) return
    this.plain = new Int32Array(laneCount)
    this.predicted = new Int32Array(laneCount)
  }

  measure(
    field: FieldLayout,
    widths: Uint8Array,
    target: Lanes,
    base: Lanes,
    prior: Lanes,
    pace: number,
  ): void {
    if (field.bits <= MAX_RAW_BITS) return
    const { plain, predicted } = this
    let saving = 0
    for (let lane = field.firstLane; lane < field.endLane; lane++) {
      const spare = 32 - widths[lane]!
      const code = target[lane]!
      const held = base[lane]!
      const near = (plain[lane] = zigzag(code - held, spare))
      const far = (predicted[lane] = zigzag(code - guess(held, prior[lane]!, pace, spare), spare))
      saving += Math.clz32(far) - Math.clz32(near)
    }
    this.saving += saving
  }

  write(out: WordWriter, field: FieldLayout, widths: Uint8Array, target: Lanes, isPredicted: boolean): void {
    if (field.bits <= MAX_RAW_BITS) return writeLanes(out, field, widths, target)
    const { firstLane, endLane } = field
    const residuals = isPredicted ? this.predicted : this.plain
    let lengths = 0
    for (let lane = firstLane; lane < endLane; lane++) lengths += 32 - Math.clz32(residuals[lane]!)
    const order = Math.max(((lengths / (endLane - firstLane) + ORDER_BIAS) | 0) - 1, 0)
    out.putGolomb(order, 0)
    for (let lane = firstLane; lane < endLane; lane++) {
      out.putGolomb(residuals[lane]! >>> 0, orderOf(order, widths[lane]!))
    }
  }
}

/** Reads what `Residuals.write` wrote, into `lanes`, which hold the baseline. A pace of 0 predicts nothing. */
export function readResiduals(
  reader: BitReader,
  field: FieldLayout,
  widths: Uint8Array,
  lanes: number[],
  prior: Lanes,
  pace: number,
): void {
  if (field.bits <= MAX_RAW_BITS) return readLanes(reader, field, widths, lanes)
  const order = takeGolomb(reader, 0)
  if (order > MAX_ORDER) violation(reader, `${order} is no order of a code`)
  for (let lane = field.firstLane; lane < field.endLane; lane++) {
    const width = widths[lane]!
    const spare = 32 - width
    const residual = takeGolomb(reader, orderOf(order, width))
    const code = guess(lanes[lane]!, prior[lane]!, pace, spare) + ((residual >>> 1) ^ -(residual & 1))
    lanes[lane] = code & (-1 >>> spare)
  }
}

export function writeLanes(out: WordWriter, field: FieldLayout, widths: Uint8Array, lanes: Lanes): void {
  for (let lane = field.firstLane; lane < field.endLane; lane++) out.put(lanes[lane]!, widths[lane]!)
}

export function readLanes(reader: BitReader, field: FieldLayout, widths: Uint8Array, lanes: number[]): void {
  for (let lane = field.firstLane; lane < field.endLane; lane++) lanes[lane] = reader.take(widths[lane]!) | 0
}
