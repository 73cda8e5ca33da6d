import type { Path } from '../../bits/issue.js'
import { interpreter } from '../../runtime/interpreter/index.js'
import { unchanged } from '../../schema/conversions.js'
import { isDependent, type Node } from '../../schema/node.js'
import { checkedBy, checkStruct, type Part } from './linked/fixed.js'

/** Up to this size, storing byte by byte is about as quick as the `DataView` that a fixed codec goes without. */
const MAX_FIXED_BYTES = 64

/** The parts of a small codec that is nothing but structs and numbers of fixed widths. Otherwise `undefined`. */
export function fixedParts(root: Node): Part[] | undefined {
  const parts: Part[] = []
  let position = 0

  function add(node: Node, path: Path): boolean {
    if (node.kind === 'map')
      return node.encode === unchanged && node.decode === unchanged && add(node.child, path)
    if (node.kind === 'struct') {
      parts.push([path, position, position, checkStruct])
      return (
        !node.tuple &&
        node.maskBits === 0 &&
        node.fields.every(
          (field) =>
            !isDependent(field) && field.presence === 'required' && add(field.node, [...path, field.key]),
        )
      )
    }
    const refuses = refusesBits(node)
    if (refuses === undefined) return false
    const leaf = [path, position, (position += node.extent.maxBits), interpreter.writerOf(node)] as const
    parts.push(refuses ? [...leaf, checkedBy(interpreter.readerOf(node))!] : leaf)
    return true
  }

  const { maxBits } = root.extent
  return maxBits > 0 && maxBits <= MAX_FIXED_BYTES * 8 && add(root, []) ? parts : undefined
}

/** Whether some bits are no value of a leaf. Gives `undefined` for a node that a fixed codec cannot have. */
function refusesBits(node: Node): boolean | undefined {
  const codes = 2 ** node.extent.maxBits
  switch (node.kind) {
    case 'int':
      return node.max - node.min + 1 < codes
    case 'grid':
      return node.steps + 1 < codes
    case 'table':
      return node.tag.kind === 'int' ? node.codes.length < codes : undefined
    case 'packed':
      return true
    case 'float':
    case 'half':
      return false
    default:
      return undefined
  }
}
