import { demand, demandOptions, show } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { noOptions, withoutEndian } from '../runtime/options.js'
import type { SizeBounds } from '../runtime/queries.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { choice, fixedExtent, sequence, UNKNOWN_EXTENT, type Extent } from '../schema/extent.js'
import { extentOf } from '../schema/measure.js'
import { isDependent, type Field, type Node } from '../schema/node.js'
import { branchAt } from '../schema/versions.js'
import type { TraceField } from './model.js'
import { printable } from './printable.js'
import { formatTable, percent } from './table.js'
import { trace } from './trace.js'
import { typeName } from './type-name.js'

/** What a field may cost, and what it cost in the samples. The bounds are for one occurrence. */
export interface SizeReport extends SizeBounds {
  /** A key, `[]` for a list's items, or a case's name in angle brackets. Empty for the whole value. */
  readonly label: string
  /** Such as `u16`, `string` or `struct`. */
  readonly type: string
  /** How often it occurred, over all samples. */
  readonly count: number
  /** The bits of all those occurrences. */
  readonly totalBits: number
  /** `totalBits` as a part of the samples' bits, from 0 to 1. */
  readonly share: number
  readonly children: readonly SizeReport[]
}

interface Tally {
  readonly label: string
  readonly type: string
  readonly extent: Extent
  readonly children: readonly Tally[]
  count: number
  totalBits: number
}

/**
 * Each field's bounds from the definition, and its share of the bits over sample values.
 * Throws `CodecError` for a sample that does not fit.
 *
 * @example console.log(formatSizeReport(sizeReport(Snapshot, recordedSnapshots)))
 */
export function sizeReport<T>(
  codec: Codec<T>,
  samples: Iterable<NoInfer<T>> = [],
  options: CodecOptions = {},
): SizeReport {
  demand(Symbol.iterator in Object(samples), 'sizeReport', `expected a list of samples, got ${show(samples)}`)
  checkCallSpelling(demandOptions(options, 'sizeReport'), 'sizeReport')
  options = withoutEndian(options)
  const version = options.version ?? Infinity
  const root = tallyOf('', nodeOf(codec, 'sizeReport'), version)
  for (const sample of samples) {
    const everything = { ...options, version, foldAfter: Infinity, maxFields: Infinity }
    add(root, trace(codec, codec.encode(sample, options), everything).root)
  }
  return reportOf(root, root.totalBits)
}

/** A size report as a table for the terminal. */
export function formatSizeReport(report: SizeReport): string {
  noOptions('formatSizeReport', arguments[1])
  demand(Array.isArray(report?.children), 'formatSizeReport', 'give the result of sizeReport(codec, samples)')
  const rows: string[][] = []
  const addRow = (
    { label, type, minBits, maxBits, count, totalBits, share, children }: SizeReport,
    depth: number,
  ): void => {
    const bounds = minBits === maxBits ? `${minBits}` : `${minBits}..${maxBits === Infinity ? '' : maxBits}`
    const measured = [`${count}`, count === 0 ? '' : (totalBits / count).toFixed(1), percent(share)]
    rows.push([
      '  '.repeat(depth) + printable(label || '(value)'),
      printable(type),
      bounds,
      ...(report.count > 0 ? measured : []),
    ])
    for (const child of children) addRow(child, depth + 1)
  }
  addRow(report, 0)
  return formatTable(
    ['field', 'type', 'bits>', ...(report.count > 0 ? ['count>', 'mean>', 'share>'] : [])],
    rows,
  )
}

function tallyOf(label: string, node: Node, version: number, extent = extentOf(node)): Tally {
  return {
    label,
    type: typeName(node),
    extent,
    children: talliesInside(node, version),
    count: 0,
    totalBits: 0,
  }
}

function talliesInside(node: Node, version: number): Tally[] {
  switch (node.kind) {
    case 'struct':
      return node.fields.map((field) => fieldTally(field, version))
    case 'list':
      return [tallyOf('[]', node.item, version)]
    case 'union':
      if (node.by.rule === 'absence') return talliesInside(node.cases[1]!.node, version)
      return node.cases.map(({ name, code, node: body }) => {
        const extent = code === undefined ? extentOf(body) : sequence(extentOf(node.tag), extentOf(body))
        return tallyOf(`<${name}>`, body, version, extent)
      })
    case 'map':
    case 'frame':
      return talliesInside(node.child, version)
    case 'select':
      return talliesInside(node.branches[branchAt(node.since, version)]!, version)
    default:
      return []
  }
}

function fieldTally(field: Field, version: number): Tally {
  const label = typeof field.key === 'number' ? `[${field.key}]` : field.key
  if (isDependent(field))
    return { label, type: 'bind', extent: UNKNOWN_EXTENT, children: [], count: 0, totalBits: 0 }
  const extent = extentOf(field.node)
  return tallyOf(label, field.node, version, field.byDefault ? choice(fixedExtent(0), extent) : extent)
}

function add(tally: Tally, field: TraceField): void {
  tally.count++
  tally.totalBits += field.bitLength
  const named = (label: string): Tally | undefined => tally.children.find((child) => child.label === label)
  const ofCase = field.case === undefined ? undefined : named(`<${field.case}>`)
  if (ofCase) return add(ofCase, field)
  for (const child of field.children) {
    const target = named(child.label) ?? (child.label.startsWith('[') ? named('[]') : undefined)
    if (target) add(target, child)
  }
}

function reportOf({ label, type, extent, count, totalBits, children }: Tally, allBits: number): SizeReport {
  const { minBits, maxBits } = extent
  const share = allBits === 0 ? 0 : totalBits / allBits
  const costly = children.filter((child) => child.extent.maxBits > 0)
  return {
    label,
    type,
    minBits,
    maxBits,
    count,
    totalBits,
    share,
    children: costly.map((child) => reportOf(child, allBits)),
  }
}
