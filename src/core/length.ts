import { counted, fail, Fault, show, toFault } from '../bits/fault.js'
import type { BitWriter } from '../bits/writer.js'
import type { WriteStep } from './node.js'

/** Checks a length against its definition. `fixed` is the only length allowed, if there is one. */
export function checkLength(count: unknown, unit: string, maxLength: number, fixed?: number): number {
  if (!Number.isInteger(count) || (count as number) < 0)
    fail('out_of_range', `${show(count)} is not a length`)
  const length = count as number
  if (fixed !== undefined && length !== fixed)
    fail('wrong_length', `expected ${counted(fixed, unit)}, got ${length}`)
  if (length > maxLength) fail('limit_exceeded', `the length ${length} is more than ${maxLength} (maxLength)`)
  return length
}

/** Writes a count, and if it does not fit, says that it is the length that does not. */
export function writeLength(step: WriteStep, writer: BitWriter, count: number): void {
  try {
    step(writer, count)
  } catch (thrown) {
    const { code, reason } = toFault(thrown)
    throw code === 'out_of_range' ? new Fault(code, `the length ${reason}`) : thrown
  }
}
