import { demand, demandOptions, show } from '../bits/fault.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { nodeOf } from '../runtime/make.js'
import { noOptions, withoutEndian } from '../runtime/options.js'
import type { SizeBounds } from '../runtime/queries.js'
import { checkCallSpelling } from '../runtime/spelling.js'
import { hasFreePointer } from '../schema/children.js'
import { choice, fixedExtent, sequence, UNKNOWN_EXTENT, type Extent } from '../schema/extent.js'
import { targetOf, type FrameNode } from '../schema/frames.js'
import { extentOf } from '../schema/measure.js'
import { isDependent, type Field, type Node } from '../schema/node.js'
import { branchAt } from '../schema/versions.js'
import { CONTENT, OTHERWISE, TARGET, UNREFERENCED, type TraceField } from './model.js'
import { contentsIn, segmentsOf } from './ownership.js'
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
  /** The bits of all those occurrences, with the targets of their pointers. Shared bytes count for the first. */
  readonly totalBits: number
  /** `totalBits` as a part of the samples' bits, from 0 to 1. */
  readonly share: number
  readonly children: readonly SizeReport[]
  /** For a transform: a report on the bytes that it gives. Its bits and shares are of those, and add to no total here. */
  readonly content?: SizeReport
}

interface Tally {
  readonly label: string
  readonly type: string
  readonly extent: Extent
  readonly children: readonly Tally[]
  /** Its children are the cases of a switch. */
  readonly isSwitch?: true
  /** It is a transform's content. */
  readonly isContent?: true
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
    const field = trace(codec, codec.encode(sample, options), everything).root
    add(root, field, costsOf(field))
  }
  return reportOf(root, root.totalBits)
}

/** A size report as a table for the terminal. */
export function formatSizeReport(report: SizeReport): string {
  noOptions('formatSizeReport', arguments[1])
  demand(Array.isArray(report?.children), 'formatSizeReport', 'give the result of sizeReport(codec, samples)')
  const rows: string[][] = []
  const addRow = (
    { label, type, minBits, maxBits, count, totalBits, share, children, content }: SizeReport,
    depth: number,
    isInContent = false,
  ): void => {
    const bounds = minBits === maxBits ? `${minBits}` : `${minBits}..${maxBits === Infinity ? '' : maxBits}`
    const part = isInContent ? `(${percent(share)})` : percent(share)
    const measured = [`${count}`, count === 0 ? '' : (totalBits / count).toFixed(1), part]
    rows.push([
      '  '.repeat(depth) + printable(label || '(value)'),
      printable(type),
      bounds,
      ...(report.count > 0 ? measured : []),
    ])
    for (const child of children) addRow(child, depth + 1, isInContent)
    if (content) addRow(content, depth + 1, true)
  }
  addRow(report, 0)
  return formatTable(
    ['field', 'type', 'bits>', ...(report.count > 0 ? ['count>', 'mean>', 'share>'] : [])],
    rows,
  )
}

function tallyOf(label: string, node: Node, version: number, extent = extentOf(node)): Tally {
  return emptyTally(label, typeName(node), withTargets(extent, [node]), talliesInside(node, version))
}

function emptyTally(label: string, type: string, extent: Extent, children: readonly Tally[] = []): Tally {
  return { label, type, extent, children, count: 0, totalBits: 0 }
}

/** A node's extent leaves out the targets of its pointers, which may share their bytes or keep any slack. */
function withTargets(extent: Extent, nodes: readonly Node[]): Extent {
  return nodes.some(hasFreePointer) ? { ...extent, maxBits: Infinity } : extent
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
      return talliesInside(node.child, version)
    case 'frame':
      return frameTallies(node, version)
    case 'select':
      return talliesInside(node.branches[branchAt(node.since, version)]!, version)
    default:
      return []
  }
}

function frameTallies(node: FrameNode, version: number): Tally[] {
  switch (node.frame) {
    case 'pointer': {
      const { offset, size } = node
      const target = targetOf(node)
      const { maxBits } = target.extent
      const isPadded = node.unit > 1 || node.skipsTrailing
      const extent = { ...target.extent, maxBits: isPadded ? Infinity : Math.ceil(maxBits / 8) * 8 }
      return [
        ...(typeof offset === 'object' ? [tallyOf('(offset)', offset, version)] : []),
        ...(size ? [tallyOf('(size)', size, version)] : []),
        tallyOf(TARGET, target, version, extent),
      ]
    }
    case 'addressSpace':
      return [...talliesInside(node.child, version), emptyTally(UNREFERENCED, 'bytes', UNKNOWN_EXTENT)]
    case 'transformed':
      return [{ ...tallyOf(CONTENT, node.child, version), isContent: true }]
    default:
      return talliesInside(node.child, version)
  }
}

function fieldTally(field: Field, version: number): Tally {
  const label = typeof field.key === 'number' ? `[${field.key}]` : field.key
  if (isDependent(field)) {
    if (!field.known) return emptyTally(label, 'bind', UNKNOWN_EXTENT)
    const { cases, extent } = field.known
    const tallies = cases.map(({ name = OTHERWISE, node }) => tallyOf(`<${name}>`, node, version))
    const nodes = cases.map(({ node }) => node)
    return { ...emptyTally(label, 'switch', withTargets(extent, nodes), tallies), isSwitch: true }
  }
  const extent = extentOf(field.node)
  return tallyOf(label, field.node, version, field.byDefault ? choice(fixedExtent(0), extent) : extent)
}

type Costs = ReadonlyMap<TraceField, number>

/** The bits that each field owns, with those of the fields inside it. A content's stay apart from its transform's. */
function costsOf(root: TraceField): Costs {
  const costs = new Map<TraceField, number>()
  for (const { start, end, field } of [root, ...contentsIn(root)].flatMap(segmentsOf))
    costs.set(field, (costs.get(field) ?? 0) + end - start)
  const sum = (field: TraceField): number => {
    const bits = field.children.reduce((bits, child) => bits + sum(child), costs.get(field) ?? 0)
    costs.set(field, bits)
    return field.bytes ? 0 : bits
  }
  sum(root)
  return costs
}

function add(tally: Tally, field: TraceField, costs: Costs, bits = costs.get(field)!): void {
  tally.count++
  tally.totalBits += bits
  const named = (label: string): Tally | undefined => tally.children.find((child) => child.label === label)
  const name = tally.isSwitch ? field.switchCase : field.case
  const ofCase = name === undefined ? undefined : named(`<${name}>`)
  for (const child of field.children) {
    const target = named(child.label) ?? (child.label.startsWith('[') ? named('[]') : undefined)
    if (!target) continue
    add(target, child, costs)
    bits -= costs.get(child)!
  }
  if (ofCase) add(ofCase, field, costs, bits)
}

function reportOf({ label, type, extent, count, totalBits, children }: Tally, allBits: number): SizeReport {
  const { minBits, maxBits } = extent
  const share = allBits === 0 ? 0 : totalBits / allBits
  const costly = children.filter((child) => child.extent.maxBits > 0 && !child.isContent)
  const content = children.find((child) => child.isContent)
  return {
    label,
    type,
    minBits,
    maxBits,
    count,
    totalBits,
    share,
    children: costly.map((child) => reportOf(child, allBits)),
    ...(content && { content: reportOf(content, content.totalBits) }),
  }
}
