import { varintBits } from '../bits/varint.js'
import { choice, fixedExtent, repetition, sequence, UNKNOWN_EXTENT, type Extent } from './extent.js'
import type { ChecksummedNode, FrameNode, LengthPrefixedNode, VersionedNode } from './frames.js'
import {
  isDependent,
  type BigintNode,
  type BytesNode,
  type FloatNode,
  type GridNode,
  type HalfNode,
  type IntegerRange,
  type IntNode,
  type ListNode,
  type Node,
  type PackedNode,
  type SelectNode,
  type StructNode,
  type TableNode,
  type TextNode,
  type TypedArrayNode,
  type UnionNode,
  type VarintNode,
} from './node.js'

// The extent of each kind of node, from its settings and its children's extents. These are separate functions, and not
// one switch, so that a bundle holds only those of the kinds that it uses.

export function extentOf(node: Node): Extent {
  return node.extent
}

export function fixedBitsOf({ extent: { minBits, maxBits } }: Node): number | undefined {
  return minBits === maxBits ? minBits : undefined
}

/** The counts that a length prefix can hold. */
export function countRange(prefix: Node): IntegerRange {
  const isInteger = prefix.kind === 'int' || prefix.kind === 'varint'
  return isInteger ? { min: Math.max(prefix.min, 0), max: prefix.max } : { min: 0, max: Infinity }
}

export function measureInteger({ bits }: IntNode | BigintNode): Extent {
  return fixedExtent(bits)
}

export function measureReal({ bits }: FloatNode | HalfNode | GridNode): Extent {
  return fixedExtent(bits, bits === 64)
}

export function measureVarint({ max, signed }: Pick<VarintNode, 'max' | 'signed'>): Extent {
  return { ...fixedExtent(8), maxBits: varintBits(max, signed) }
}

export function measurePacked({ widths }: PackedNode): Extent {
  return widths.map((bits) => fixedExtent(bits, false)).reduce(sequence)
}

export function measureTable({ tag }: TableNode): Extent {
  return { ...tag.extent, exact: true }
}

export function measureStruct({ fields, maskBits }: StructNode): Extent {
  const parts = fields.map((field) => {
    if (isDependent(field)) return field.known?.extent ?? UNKNOWN_EXTENT
    return field.byDefault ? choice(fixedExtent(0), field.node.extent) : field.node.extent
  })
  return parts.reduce(sequence, fixedExtent(maskBits))
}

export function measureUnion({ tag, cases }: UnionNode): Extent {
  return cases
    .map(({ code, node }) => (code === undefined ? node.extent : sequence(tag.extent, node.extent)))
    .reduce(choice)
}

export function measureSelect({ branches }: SelectNode): Extent {
  return { ...branches.map(({ extent }) => extent).reduce(choice), exact: false }
}

/** The extent of text, bytes or a typed array: a length, and that many units of one size. */
export function measureRun(node: TextNode | BytesNode | TypedArrayNode | ListNode): Extent {
  const { length, maxLength } = node
  const unit =
    'item' in node ? node.item.extent : fixedExtent(node.kind === 'text' ? node.encoding.unitBytes * 8 : 8)
  const any = repetition(unit, 0, maxLength)
  switch (length.rule) {
    case 'fixed':
      return repetition(unit, length.count, length.count)
    case 'prefix': {
      const { min, max } = countRange(length.node)
      // A count that only the call's limits bound is unbounded.
      return measureCounted(
        length.node,
        unit,
        min,
        Math.min(max === Number.MAX_SAFE_INTEGER ? Infinity : max, maxLength),
      )
    }
    case 'rest':
      return { ...any, greedy: true }
    case 'terminated':
      return sequence(any, unit)
    case 'terminator':
      return sequence(any, { ...length.node.extent, exact: true })
    case 'lastItem':
      return any
  }
}

/** A count from `min` to `max`, and then that many units. */
function measureCounted(prefix: Node, unit: Extent, min: number, max: number): Extent {
  const count =
    prefix.kind === 'varint' && max !== Infinity ? measureVarint({ ...prefix, max }) : prefix.extent
  return sequence({ ...count, exact: true }, repetition(unit, min, max))
}

/** For a frame that adds no bits. */
export function measureChild({ child }: FrameNode): Extent {
  return child.extent
}

export function measureLengthPrefixed({
  child,
  prefix,
  unitBits,
  skipsTrailing,
}: LengthPrefixedNode): Extent {
  const { minBits, maxBits } = padded(child, unitBits)
  const unit = fixedExtent(unitBits, child.extent.exact)
  return measureCounted(prefix, unit, minBits / unitBits, skipsTrailing ? Infinity : maxBits / unitBits)
}

export function measureChecksummed({ child, sum }: ChecksummedNode): Extent {
  const { greedy, exact } = child.extent
  return { ...sequence(padded(child, 8), sum.extent), greedy, exact }
}

export function measureVersioned({ child, header }: VersionedNode): Extent {
  return { ...(header ? sequence(header.extent, child.extent) : child.extent), exact: false }
}

/** A node as a block of whole units. */
export function padded({ extent: { minBits, maxBits, exact } }: Node, unitBits: number): Extent {
  return repetition(
    fixedExtent(unitBits, exact),
    Math.ceil(minBits / unitBits),
    Math.ceil(maxBits / unitBits),
  )
}
