import { noOptions } from '../runtime/options.js'
import type { Trace, TraceField } from './model.js'
import { printable, valueText } from './printable.js'
import { summaryOf } from './summary.js'
import { formatTable } from './table.js'
import { checkTrace } from './trace.js'

const MAX_RAW_BITS = 32

/** A trace as a table for the terminal. Control characters from the payload are spelled out. */
export function formatTrace(trace: Trace): string {
  noOptions('formatTrace', arguments[1])
  const { root } = checkTrace(trace, 'formatTrace')
  const rows: string[][] = []
  const addRow = (field: TraceField, depth: number): void => {
    const { bitOffset, bitLength, label, type, children, stopped } = field
    const isLast = stopped && !children.some((child) => child.stopped)
    const raw =
      children.length > 0 ? '' : field.raw.slice(0, MAX_RAW_BITS) + (bitLength > MAX_RAW_BITS ? '…' : '')
    const name = '  '.repeat(depth) + printable(label || '(value)')
    rows.push([
      `${bitOffset}`,
      `${bitLength}`,
      name,
      printable(type),
      raw,
      isLast ? '<- stopped here' : valueText(field),
    ])
    for (const child of children) addRow(child, depth + 1)
  }
  if (root.type === 'struct' && root.children.length > 0) for (const child of root.children) addRow(child, 0)
  else addRow(root, 0)
  return `${formatTable(['at>', 'bits>', 'field', 'type', 'raw', 'value'], rows)}\n${summaryOf(trace)}`
}
