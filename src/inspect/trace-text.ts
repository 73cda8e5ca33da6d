import { noOptions } from '../runtime/options.js'
import { endOf, isWhereReadingStopped, type Trace, type TraceField } from './model.js'
import { contentsIn } from './ownership.js'
import { printable, valueText } from './printable.js'
import { summaryOf } from './summary.js'
import { formatTable } from './table.js'
import { checkTrace } from './trace.js'

const MAX_RAW_BITS = 32
const STOP_MARKER = '<- stopped here'
const OFFSET_LEGEND = 'An offset with + counts in the (content) around it, not in the payload.'

/** A trace as a table for the terminal. Control characters from the payload are spelled out. */
export function formatTrace(trace: Trace): string {
  noOptions('formatTrace', arguments[1])
  return traceTable(checkTrace(trace, 'formatTrace'), Infinity)
}

/** @internal The table with no more than its first `maxRows`. */
export function traceTable(trace: Trace, maxRows: number): string {
  const { root } = trace
  const rows: string[][] = []
  const addRow = (field: TraceField, depth: number, around = 0): void => {
    if (rows.length >= maxRows) return
    const { bitOffset, bitLength, label, type, switchCase, children } = field
    const transforms = around + (field.bytes ? 1 : 0)
    const offsetText = (bit: number): string => '+'.repeat(transforms) + bit
    const isLeaf = children.length === 0
    const stopsHere = isWhereReadingStopped(field)
    rows.push([
      offsetText(bitOffset),
      `${bitLength}`,
      '  '.repeat(depth) + printable(label || '(value)'),
      printable(switchCase === undefined ? type : `${type} <${switchCase}>`),
      isLeaf ? field.raw.slice(0, MAX_RAW_BITS) + (bitLength > MAX_RAW_BITS ? '…' : '') : '',
      stopsHere && isLeaf ? STOP_MARKER : valueText(field),
    ])
    for (const child of children) addRow(child, depth + 1, transforms)
    // Reading stopped between two fields, so the marker has a row of its own.
    if (stopsHere && !isLeaf) rows.push([offsetText(endOf(field)), '', '', '', '', STOP_MARKER])
  }
  if (root.type === 'struct' && root.children.length > 0 && !isWhereReadingStopped(root))
    for (const child of root.children) addRow(child, 0)
  else addRow(root, 0)
  const table = formatTable(['at>', 'bits>', 'field', 'type', 'raw', 'value'], rows)
  return [table, ...(contentsIn(root).length > 0 ? [OFFSET_LEGEND] : []), summaryOf(trace)].join('\n')
}
