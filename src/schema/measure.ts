import { varintBits } from '../bits/varint.js'
import { choice, fixedExtent, repetition, sequence, UNKNOWN_EXTENT, type Extent } from './extent.js'
import type { FrameNode } from './frames.js'
import { memoOf } from './memo.js'
import {
  isDependent,
  type BytesNode,
  type Field,
  type IntegerRange,
  type ListNode,
  type Node,
  type TextNode,
} from './node.js'

export function extentOf(node: Node): Extent {
  return (memoOf(node).extent ??= measure(node))
}

export function fixedBitsOf(node: Node): number | undefined {
  const { minBits, maxBits } = extentOf(node)
  return minBits === maxBits ? minBits : undefined
}

/** The counts that a length prefix can hold. */
export function countRange(prefix: Node): IntegerRange {
  const isInteger = prefix.kind === 'int' || prefix.kind === 'varint'
  return isInteger ? { min: Math.max(prefix.min, 0), max: prefix.max } : { min: 0, max: Infinity }
}

function measure(node: Node): Extent {
  switch (node.kind) {
    case 'int':
    case 'bigint':
    case 'padding':
      return fixedExtent(node.bits)
    case 'float':
    case 'half':
    case 'grid':
      return fixedExtent(node.bits, node.bits === 64)
    case 'varint':
      return { ...fixedExtent(8), maxBits: varintBits(node.max, node.signed) }
    case 'packed':
      return node.widths.map((bits) => fixedExtent(bits, false)).reduce(sequence)
    case 'table':
      return { ...extentOf(node.tag), exact: true }
    case 'text':
      return measureRun(node, fixedExtent(node.encoding.unitBytes * 8))
    case 'bytes':
      return measureRun(node, fixedExtent(8))
    case 'list':
      return measureRun(node, extentOf(node.item))
    case 'magic':
      return fixedExtent(node.bytes.length * 8)
    case 'align':
      return repetition(fixedExtent(1), 0, node.bits - 1)
    case 'lengthSlot':
      return { ...extentOf(node.length.stored), exact: true }
    case 'detachedLength':
      // Outside its frame, as in a delta, the length is written here after all.
      return { ...extentOf(node.length.stored), minBits: 0 }
    case 'custom':
      return repetition(fixedExtent(1, false), node.minBits, node.maxBits)
    case 'struct':
      return node.fields.map(measureField).reduce(sequence, fixedExtent(node.maskBits))
    case 'union':
      return node.cases
        .map((each) => sequence(each.code === undefined ? NO_BITS : extentOf(node.tag), extentOf(each.node)))
        .reduce(choice)
    case 'select':
      return { ...node.branches.map(extentOf).reduce(choice), exact: false }
    case 'map':
      return { ...extentOf(node.child), exact: false }
    case 'frame':
      return measureFrame(node, extentOf(node.child))
    case 'lazy':
      // Measuring the target would never end.
      return UNKNOWN_EXTENT
  }
}

const NO_BITS = /* @__PURE__ */ fixedExtent(0)

function measureField(field: Field): Extent {
  if (isDependent(field)) return UNKNOWN_EXTENT
  return field.byDefault ? choice(NO_BITS, extentOf(field.node)) : extentOf(field.node)
}

/** Equal units, and whatever says how many there are. */
function measureRun({ length, maxLength }: TextNode | BytesNode | ListNode, unit: Extent): Extent {
  const any = repetition(unit, 0, maxLength)
  switch (length.rule) {
    case 'fixed':
      return repetition(unit, length.count, length.count)
    case 'prefix': {
      const { min, max } = countRange(length.node)
      // A count that only the call's limits bound is unbounded.
      const most = Math.min(max === Number.MAX_SAFE_INTEGER ? Infinity : max, maxLength)
      return counted(length.node, unit, min, most)
    }
    case 'rest':
      return { ...any, greedy: true }
    case 'terminated':
      return sequence(any, unit)
    case 'terminator':
      return sequence(any, { ...extentOf(length.node), exact: true })
    case 'lastItem':
      return any
  }
}

/** A count from `min` to `max`, and then that many units. */
function counted(prefix: Node, unit: Extent, min: number, max: number): Extent {
  const count = extentOf(prefix.kind === 'varint' && max !== Infinity ? { ...prefix, max } : prefix)
  return sequence({ ...count, exact: true }, repetition(unit, min, max))
}

function measureFrame(node: FrameNode, child: Extent): Extent {
  const { minBits, maxBits, greedy, exact } = child
  const inUnits = (bits: number): [unit: Extent, min: number, max: number] => [
    fixedExtent(bits, exact),
    Math.ceil(minBits / bits),
    Math.ceil(maxBits / bits),
  ]
  switch (node.frame) {
    case 'lengthPrefixed': {
      const [unit, min, max] = inUnits(node.unitBits)
      return counted(node.prefix, unit, min, node.skipsTrailing ? Infinity : max)
    }
    case 'fixedSize':
      return fixedExtent(node.byteLength * 8, exact)
    case 'checksummed':
      return { ...sequence(repetition(...inUnits(8)), extentOf(node.sum)), greedy, exact }
    case 'versioned':
      return { ...(node.header ? sequence(extentOf(node.header), child) : child), exact: false }
    case 'snapshotField':
      return sequence(fixedExtent(32), repetition(...inUnits(32)))
    case 'msbFirst':
    case 'withLengths':
    case 'byteOrder':
    case 'atVersion':
    case 'options':
      return child
  }
}
