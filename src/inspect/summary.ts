import { counted } from '../bits/fault.js'
import type { Trace } from './model.js'
import { printable } from './printable.js'

/** One line on how a trace ended. */
export function summaryOf({ bytes, root, issue }: Trace): string {
  if (!issue) return `${counted(root.bitLength, 'bit')} in ${counted(bytes.length, 'byte')}`
  return `stopped at bit ${issue.bitOffset} of ${bytes.length * 8} (${issue.code}): ${printable(issue.message)}`
}
