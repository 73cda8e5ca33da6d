import type { Ambient } from '../../../bits/ambient.js'
import { childrenOf } from '../../../schema/children.js'
import type { FrameNode } from '../../../schema/frames.js'
import { isDependent, type Node } from '../../../schema/node.js'
import { nodeAt } from '../../../schema/versions.js'
import type { RowField } from './field-lanes.js'
import { ambientOfContent } from '../../../schema/scopes.js'

/** The most nodes that one generated function spells out. A much longer one would be left unoptimized. */
export const MAX_INLINED_NODES = 160

/** The fields from `first` up to `end`, which one generated function serves if they are `isInlined`. */
export interface FieldGroup {
  readonly first: number
  readonly end: number
  readonly isInlined: boolean
}

/**
 * Splits a component's fields into groups, one for each generated function. Fields that cannot be inlined use
 * `LaneEncoder` and `LaneDecoder`.
 */
export function groupFields(fields: readonly RowField[], ambient: Ambient): FieldGroup[] {
  const groups: { first: number; end: number; isInlined: boolean }[] = []
  let room = 0
  fields.forEach(({ node, isLaned }, index) => {
    const size = isLaned ? inlinedSize(node, ambient) : 1
    const isInlined = size <= MAX_INLINED_NODES
    const group = groups.at(-1)
    if (group?.isInlined === isInlined && (!isInlined || size <= room)) group.end++
    else {
      groups.push({ first: index, end: index + 1, isInlined })
      room = MAX_INLINED_NODES
    }
    room -= size
  })
  return groups
}

/** How many nodes generated code would spell out, or `Infinity` if there are too many or one needs a real cursor. */
function inlinedSize(given: Node, ambient: Ambient): number {
  const node = nodeAt(given, ambient.version)
  switch (node.kind) {
    case 'int':
    case 'varint':
    case 'float':
    case 'half':
    case 'grid':
      return 1
    case 'packed':
      return node.widths.length
    case 'table':
      return inlinedSize(node.tag, ambient)
    case 'map':
      return sizeWithChildren(node, ambient)
    case 'struct':
      return node.maskBits > 0 || node.fields.some(isDependent) ? Infinity : sizeWithChildren(node, ambient)
    case 'union': {
      // Lanes leave the tag out, so it must be of a kind that runs no function of the user's.
      const hasPlainTag = ['int', 'varint', 'text'].includes(node.tag.kind)
      const hasCodes = node.cases.every(({ code }) => code !== undefined)
      return hasPlainTag && hasCodes ? sizeWithChildren(node, ambient) : Infinity
    }
    case 'list': {
      const { length, item } = node
      // Only a cursor counts the items that take no bits.
      if (length.rule !== 'fixed' || item.extent.minBits === 0) return Infinity
      const fits = length.count <= Math.min(ambient.maxItems, node.maxLength)
      return fits ? 1 + Math.max(length.count, 1) * inlinedSize(item, ambient) : Infinity
    }
    case 'frame': {
      const inside = refusesNothing(node) && ambientOfContent(node, ambient)
      return inside ? inlinedSize(node.child, inside) : Infinity
    }
    default:
      return Infinity
  }
}

function sizeWithChildren(node: Node, ambient: Ambient): number {
  let size = 1
  for (const child of childrenOf(node))
    if ((size += inlinedSize(child, ambient)) > MAX_INLINED_NODES) return Infinity
  return size
}

/** Whether a frame takes all that its content does, so that generated code may pass through it. */
function refusesNothing(node: FrameNode): boolean {
  if (node.frame === 'options') return node.options.maxBytes === undefined
  if (node.frame === 'versioned') return !node.header || ['int', 'varint'].includes(node.header.kind)
  return node.frame === 'byteOrder' || node.frame === 'atVersion'
}
