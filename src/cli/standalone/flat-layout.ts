import type { Path } from '../../bits/issue.js'
import type { BitReaderOptions } from '../../runtime/bit-reader.js'
import { checkEndian } from '../../runtime/options.js'
import { childrenOf } from '../../schema/children.js'
import { checkObject } from '../../schema/codes.js'
import { unchanged } from '../../schema/conversions.js'
import { isDependent, type Node, type PlainField } from '../../schema/node.js'
import { readCheckOf, sized, writeCheckOf } from './linked/checks.js'
import { exactly, throughSpare } from './linked/encoders.js'
import { flatCodec, type Part } from './linked/flat.js'
import type { Linker } from './linker.js'
import { linkRoutine, type Routines } from './routines.js'

// A codec is *flat* if it is a few numbers and strings, with no list and nothing that depends on a version. Then
// `maxBytes` is the only option that matters, and it needs neither cursors nor the rest of the runtime.

/** Up to this size, storing byte by byte is about as quick as the `DataView` that a flat codec goes without. */
const MAX_FLAT_BITS = 64 * 8

/** Gives what writes the expression of a flat codec, or `undefined` for any other. */
export function flatExport(root: Node, routines: Routines): ((linker: Linker) => string) | undefined {
  if (!(numberBits(root) <= MAX_FLAT_BITS) || root.extent.minBits === 0) return undefined
  const { byBytes, read } = routines.direct(root, { maxBytes: Infinity })
  if (!byBytes || !read) return undefined
  const [least, most] = [root.extent.minBits, root.extent.maxBits].map((bits) => Math.ceil(bits / 8))
  const parts = partsOf(root, [])
  return (linker) =>
    linker.call(
      flatCodec,
      linkRoutine(byBytes, 'write', linker),
      linkRoutine(read, 'read', linker),
      least === most ? linker.call(exactly, String(most)) : linker.value(throughSpare, 'now'),
      linker.value(parts, 'now'),
      String(ignoresEndian(root)),
    )
}

/** The most bits that a flat node takes, apart from its text. It is `NaN` for any other node. */
function numberBits(node: Node): number {
  const inChildren = (): number => childrenOf(node).reduce((sum, child) => sum + numberBits(child), 0)
  switch (node.kind) {
    case 'int':
    case 'varint':
    case 'float':
    case 'half':
    case 'grid':
    case 'packed':
      return node.extent.maxBits
    case 'table':
      return numberBits(node.tag)
    case 'text':
      return node.length.rule === 'prefix'
        ? numberBits(node.length.node)
        : node.length.rule === 'fixed'
          ? 0
          : NaN
    case 'struct':
      return node.maskBits === 0 && !node.fields.some(isDependent) ? inChildren() : NaN
    case 'union':
      return numberBits(node.tag) + inChildren()
    case 'map':
      return isIdentity(node) || node.conversion === 'case' ? inChildren() : NaN
    case 'frame':
      return node.frame === 'byteOrder' ? inChildren() : NaN
    default:
      return NaN
  }
}

function isIdentity(node: Node): boolean {
  return node.kind === 'map' && node.encode === unchanged && node.decode === unchanged
}

/** A plain struct is taken apart, so that the module needs none of the interpreter's code for structs. */
function partsOf(node: Node, path: Path): Part[] {
  if (isIdentity(node)) return partsOf(childrenOf(node)[0]!, path)
  if (node.kind === 'struct' && !node.tuple) {
    const fields = node.fields as readonly PlainField[]
    if (fields.every(({ presence }) => presence !== 'filler'))
      return [
        [path, sized(0, checkObject), sized(0)],
        ...fields.flatMap((field) => partsOf(field.node, [...path, field.key])),
      ]
  }
  return [[path, writeCheckOf(node), readCheckOf(node)]]
}

function ignoresEndian(root: Node): boolean {
  try {
    checkEndian(root, { endian: 'big' } as BitReaderOptions)
    return true
  } catch {
    return false
  }
}
