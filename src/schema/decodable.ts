import type { Ambient } from '../bits/ambient.js'
import { utf8 } from '../bits/text/utf8.js'
import type { Conversion } from './conversions.js'
import { isDependent, type BytesNode, type ListNode, type MapNode, type Node, type TextNode } from './node.js'
import { nodeAt } from './versions.js'
import { ambientOfContent, atNewestVersion } from './scopes.js'

/** The library's own conversions that can decode all that they encode. */
const SAFE_CONVERSIONS: readonly Conversion[] = ['quaternion', 'case', 'number', 'removed']
/** Those that refuse repeated keys when they read. */
const KEYED_CONVERSIONS: readonly Conversion[] = ['map', 'set']

/** True if everything that the node encodes at the newest version is certain to decode. False if that is not known. */
export function alwaysDecodes(node: Node): boolean {
  return decodes(node, atNewestVersion())
}

function decodes(given: Node, ambient: Ambient): boolean {
  const node = nodeAt(given, ambient.version)
  if (node.extent.greedy) return false
  switch (node.kind) {
    case 'int':
    case 'varint':
    case 'bigint':
    case 'bigVarint':
    case 'float':
    case 'half':
    case 'grid':
    case 'packed':
    case 'magic':
    case 'padding':
    case 'align':
      return true
    case 'table':
      return isInteger(node.tag)
    case 'text':
      return node.encoding === utf8 && node.pad === undefined && isPlainLength(node.length)
    case 'bytes':
    case 'typedArray':
      return isPlainLength(node.length)
    case 'list':
      return isPlainLength(node.length) && decodes(node.item, ambient)
    case 'struct':
      return node.fields.every((field) => !isDependent(field) && decodes(field.node, ambient))
    case 'union':
      return (
        isInteger(node.tag) &&
        node.cases.every((each) => each.code !== undefined && decodes(each.node, ambient))
      )
    case 'map':
      return (
        (SAFE_CONVERSIONS.includes(node.conversion) || hasExactKeys(node)) && decodes(node.child, ambient)
      )
    case 'frame': {
      if (node.frame === 'checksummed') return false
      if (node.frame === 'lengthPrefixed' && !isInteger(node.prefix)) return false
      if (node.frame === 'versioned' && node.header && !isInteger(node.header)) return false
      const inside = ambientOfContent(node, ambient)
      return inside !== undefined && decodes(node.child, inside)
    }
    default:
      return false
  }
}

function isInteger({ kind }: Node): boolean {
  return kind === 'int' || kind === 'varint'
}

function isPlainLength(length: (TextNode | BytesNode | ListNode)['length']): boolean {
  return length.rule === 'fixed' || (length.rule === 'prefix' && isInteger(length.node))
}

/** Whether it is a `Map` or a `Set` whose keys arrive as they were sent, and so stay distinct. */
function hasExactKeys({ conversion, child }: MapNode): boolean {
  const key = KEYED_CONVERSIONS.includes(conversion) && child.kind === 'list' ? child.key?.node : undefined
  return key !== undefined && (isInteger(key) || key.kind === 'text')
}
