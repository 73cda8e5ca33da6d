import { demand, demandInteger, demandOneOf, show } from '../bits/fault.js'
import type { LossyCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { GRID } from '../runtime/kinds.js'
import { makeCodec } from '../runtime/make.js'
import { demandType, knownOptions } from '../runtime/options.js'
import { gridValue } from '../schema/codes.js'
import type { GridNode } from '../schema/node.js'
import { bitLength } from './integers.js'

/** A range, and either the bits to spend on it or the step to keep. */
export type QuantizedOptions = {
  readonly min: number
  readonly max: number
  /** Move a value outside the range to its nearer end instead of failing. NaN still fails. Default: `false`. */
  readonly clamp?: boolean | undefined
} & (
  { readonly bits: number; readonly step?: undefined } | { readonly step: number; readonly bits?: undefined }
)

/** Settings for {@link angle}. */
export interface AngleOptions {
  /** 1 to 32. */
  readonly bits: number
  /** Default: `'degrees'`. */
  readonly unit?: 'degrees' | 'radians' | undefined
}

/** With more steps than this between zero and an end, doubles could not tell neighbouring codes apart. */
const MAX_STEPS_FROM_ZERO = 2 ** 44

/**
 * A number on a grid, in at most 32 bits. A value outside `min` to `max` is `out_of_range`.
 *
 * With `bits` (2 to 32), the range is cut into 2^bits − 2 steps, so both ends and the midpoint are exact.
 * With `step`, values are its multiples, so zero is exact. `maxError` is absolute: half a step, or the gap
 * from an end to the nearest multiple inside the range if that is more.
 *
 * @example const x = quantized({ min: -512, max: 512, step: 0.01 }) // 17 bits
 */
export function quantized(options: QuantizedOptions): LossyCodec<number> {
  const { min, max, bits, step } = knownOptions(options, 'quantized', ['min', 'max', 'bits', 'step', 'clamp'])
  demand(
    [min, max, max - min].every(Number.isFinite) && min < max,
    'quantized',
    `${show(min)} to ${show(max)} is not a range`,
  )
  demand((bits === undefined) !== (step === undefined), 'quantized', 'give either bits or step')
  const { clamp = false } = options
  demandType('quantized', 'clamp', clamp, 'boolean')
  const outside = clamp ? 'clamp' : 'fail'
  const node = bits === undefined ? stepGrid(min, max, step, outside) : evenGrid(min, max, bits, outside)
  const size = step ?? (max - min) / node.steps
  const isResolvable = Math.max(-min, max) / size <= MAX_STEPS_FROM_ZERO && Number.isFinite(1 / size)
  demand(isResolvable, 'quantized', 'the steps are too fine for numbers of this size')
  const maxError = Math.max(size / 2, gridValue(node, 0) - min, max - gridValue(node, node.steps))
  return makeCodec(node, { maxError })
}

function evenGrid(min: number, max: number, bits: number, outside: GridNode['outside']): GridNode {
  demandInteger('quantized', 'bits', bits, 2, 32)
  return runBy(GRID, { kind: 'grid', bits, steps: 2 ** bits - 2, min: min + 0, max, outside })
}

function stepGrid(min: number, max: number, step: number, outside: GridNode['outside']): GridNode {
  demand(Number.isFinite(step) && step > 0, 'quantized', `step must be above zero, got ${show(step)}`)
  const [numerator, denominator] = asFraction(step)
  // An end that misses a multiple only by rounding, such as 0.1 × 3, counts as that multiple.
  const slack = (end: number): number => Math.abs(end / step) * 2 ** -50
  const first = Math.ceil(min / step - slack(min)) + 0
  const last = Math.floor(max / step + slack(max))
  const steps = last - first
  demand(steps >= 1, 'quantized', `${min} to ${max} holds fewer than two multiples of ${step}`)
  demand(steps < 2 ** 32, 'quantized', `${min} to ${max} in steps of ${step} needs more than 32 bits`)
  return runBy(GRID, {
    kind: 'grid',
    bits: bitLength(steps),
    steps,
    min: Math.min(min, (first * numerator) / denominator),
    max: Math.max(max, (last * numerator) / denominator),
    outside,
    multiples: { first, numerator, denominator },
  })
}

/** Dividing by 100 gives 0.57, where multiplying by 0.01 gives 0.5700000000000001. */
function asFraction(step: number): [numerator: number, denominator: number] {
  if (1 / Math.round(1 / step) === step) return [1, Math.round(1 / step)]
  for (let denominator = 1; denominator <= 1e6; denominator *= 10) {
    const numerator = Math.round(step * denominator)
    if (numerator / denominator === step) return [numerator, denominator]
  }
  return [step, 1]
}

/**
 * A direction in 2^bits equal steps. Any finite angle wraps, and decodes from 0 up to a full turn.
 * `maxError` is half a step, in the angle's unit.
 *
 * @example const yaw = angle({ bits: 8 }) // within 0.71°
 */
export function angle(options: AngleOptions): LossyCodec<number> {
  const { bits, unit = 'degrees' } = knownOptions(options, 'angle', ['bits', 'unit'])
  demandInteger('angle', 'bits', bits, 1, 32)
  demandOneOf('angle', 'unit', unit, ['degrees', 'radians'])
  const turn = unit === 'degrees' ? 360 : 2 * Math.PI
  const steps = 2 ** bits
  return makeCodec(runBy(GRID, { kind: 'grid', bits, steps, min: 0, max: turn, outside: 'wrap' }), {
    maxError: turn / steps / 2,
  })
}
