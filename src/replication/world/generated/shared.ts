import { isCompiling } from '../../../runtime/choice.js'
import type { Audience, FieldLayout } from '../wire/layout.js'
import { NARROW_BITS, PACE_SHIFT } from '../wire/residuals.js'

// Generated code only speeds up what wire/residuals.ts defines. These are its formulas, as text.

/** A longer function would be left unoptimized. */
const MAX_UNROLLED = 48

export function isWorthGenerating({ widths, tracked }: Audience): boolean {
  return widths.length + tracked.length <= MAX_UNROLLED && isCompiling()
}

export function lanesOf({ firstLane, endLane }: FieldLayout): number[] {
  return Array.from({ length: endLane - firstLane }, (_, at) => firstLane + at)
}

export function wrapped(difference: string, width: number): string {
  return `((${difference}) << ${32 - width} >> ${32 - width})`
}

/** Needs `pace`. */
export function guessed(base: string, prior: string, width: number): string {
  const step = wrapped(`${base} - ${prior}`, width)
  return `(${base} + (Math.imul(${step}, pace) + ${1 << (PACE_SHIFT - 1)} >> ${PACE_SHIFT}) | 0)`
}

/** Needs `fieldOrder`. */
export function laneOrder(width: number): string {
  return width <= NARROW_BITS ? '0' : `Math.min(fieldOrder, ${width - 1})`
}
