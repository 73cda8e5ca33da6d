import { varintBits } from '../bits/varint.js'
import {
  choice,
  countedExtent,
  extentOf,
  fixedExtent,
  repetition,
  sequence,
  UNKNOWN_EXTENT,
  type Extent,
} from './extent.js'
import {
  isDependent,
  type ListNode,
  type PackedNode,
  type SelectNode,
  type StructNode,
  type UnionNode,
  type VarintNode,
} from './node.js'

export function measureVarint({ max, signed }: VarintNode): Extent {
  return { ...fixedExtent(8), maxBits: varintBits(max, signed) }
}

export function measurePacked({ widths }: PackedNode): Extent {
  return widths.map((bits) => fixedExtent(bits, false)).reduce(sequence)
}

export function measureStruct({ fields, maskBits }: StructNode): Extent {
  const parts = fields.map((field) => {
    if (isDependent(field)) return UNKNOWN_EXTENT
    return field.byDefault ? choice(fixedExtent(0), extentOf(field.node)) : extentOf(field.node)
  })
  return parts.reduce(sequence, fixedExtent(maskBits))
}

export function measureList({ item, length, maxLength }: ListNode): Extent {
  const each = extentOf(item)
  if (length.rule === 'fixed') return repetition(each, length.count, length.count)
  if (length.rule === 'open') return sequence(repetition(each, 0, maxLength), length.extent)
  return countedExtent(length.node, each, maxLength)
}

export function measureUnion({ tag, cases }: UnionNode): Extent {
  const withTag = cases.map(({ code, node }) =>
    code === undefined ? extentOf(node) : sequence(extentOf(tag), extentOf(node)),
  )
  return withTag.reduce(choice)
}

export function measureSelect({ branches }: SelectNode): Extent {
  return { ...branches.map(extentOf).reduce(choice), exact: false }
}
