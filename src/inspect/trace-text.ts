import { noOptions } from '../runtime/options.js'
import { OFFSET_LEGEND, offsetText, typeText } from './field-text.js'
import type { Trace, TraceField } from './model.js'
import { contentsIn } from './ownership.js'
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
  const addRow = (field: TraceField, depth: number, around = 0): void => {
    const { bitLength, label, children } = field
    const transforms = around + (field.bytes ? 1 : 0)
    const raw =
      children.length > 0 ? '' : field.raw.slice(0, MAX_RAW_BITS) + (bitLength > MAX_RAW_BITS ? '…' : '')
    const name = '  '.repeat(depth) + printable(label || '(value)')
    rows.push([
      offsetText(field, transforms),
      `${bitLength}`,
      name,
      printable(typeText(field)),
      raw,
      stoppedAt(field) ? '<- stopped here' : valueText(field),
    ])
    for (const child of children) addRow(child, depth + 1, transforms)
  }
  if (root.type === 'struct' && root.children.length > 0 && !stoppedAt(root))
    for (const child of root.children) addRow(child, 0)
  else addRow(root, 0)
  const table = formatTable(['at>', 'bits>', 'field', 'type', 'raw', 'value'], rows)
  return [table, ...(contentsIn(root).length > 0 ? [OFFSET_LEGEND] : []), summaryOf(trace)].join('\n')
}

/** Whether reading stopped at the field itself, and not at one inside it. */
function stoppedAt({ stopped, children }: TraceField): boolean {
  return stopped === true && !children.some((child) => child.stopped)
}
