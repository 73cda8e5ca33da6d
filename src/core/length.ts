import { counted, fail, show } from '../bits/fault.js'

/** Checks a length against its definition. `fixed` is the only length allowed, if there is one. */
export function checkLength(count: unknown, unit: string, maxLength: number, fixed?: number): number {
  if (!Number.isInteger(count) || (count as number) < 0)
    fail('out_of_range', `${show(count)} is not a length`)
  const length = count as number
  if (fixed !== undefined && length !== fixed)
    fail('wrong_length', `expected ${counted(fixed, unit)}, got ${length}`)
  if (length > maxLength) fail('limit_exceeded', `${length} ${unit}s are more than ${maxLength} (maxLength)`)
  return length
}
