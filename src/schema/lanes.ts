import { childrenOf } from './children.js'
import { fixedBitsOf } from './measure.js'
import { isDependent, type LeafNode, type Node, type PackedNode, type TableNode } from './node.js'
import { nodeAt } from './versions.js'

// A value of fixed size is encoded as a row of integers. A lane is one of them, or a piece of at most 32 bits of a
// longer one.

/** The widths of the parts that a node of fixed size is cut into, in wire order, or `undefined` if it cannot be. */
export function partWidths(
  node: Node,
  version: number | undefined,
  widthsOfLeaf: (leaf: Exclude<LeafNode, TableNode | PackedNode>, bits: number) => Widths | undefined,
): Widths | undefined {
  const of = (child: Node): Widths | undefined => partWidths(child, version, widthsOfLeaf)
  if (node.kind === 'select' && version !== undefined) return of(nodeAt(node, version))
  const bits = fixedBitsOf(node)
  if (bits === undefined) return undefined
  if (bits === 0) return []
  switch (node.kind) {
    case 'packed':
      return node.widths
    case 'table':
      return of(node.tag)
    case 'map':
      return of(node.child)
    case 'struct': {
      const parts = childrenOf(node).map(of)
      return node.maskBits > 0 || node.fields.some(isDependent) || parts.includes(undefined)
        ? undefined
        : (parts as Widths[]).flat()
    }
    case 'list': {
      const item = of(node.item)
      return item && node.length.rule === 'fixed' ? [{ widths: item, count: node.length.count }] : undefined
    }
    case 'union':
    case 'frame':
    case 'select':
    case 'lazy':
    case 'contextual':
      return undefined
    default:
      return widthsOfLeaf(node, bits)
  }
}

/** Widths in bits. Repeats are not spelled out, because a count may come from the input. */
export type Widths = readonly (number | { readonly widths: Widths; readonly count: number })[]

/** So many bits, cut into pieces of `size` and a last one that may be shorter. */
export function piecesOf(bits: number, size: number): Widths {
  return [{ widths: [size], count: Math.floor(bits / size) }, ...(bits % size > 0 ? [bits % size] : [])]
}

export function forEachWidth(widths: Widths, visit: (width: number) => void): void {
  for (const part of widths) {
    if (typeof part === 'number') visit(part)
    else for (let left = part.count; left > 0; left--) forEachWidth(part.widths, visit)
  }
}
