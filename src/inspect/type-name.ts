import { fillsWidth } from '../schema/codes.js'
import { traitsOf } from '../schema/conversions.js'
import type { FrameNode } from '../schema/frames.js'
import type { Node } from '../schema/node.js'

/** A short name for what a node holds, such as `u16` or `string`. */
export function typeName(node: Node): string {
  switch (node.kind) {
    case 'int':
      return fillsWidth(node) ? `${node.signed ? 'i' : 'u'}${node.bits}` : 'ranged'
    case 'varint':
      return node.identifies ? 'entityId' : node.signed ? 'varint' : 'varuint'
    case 'bigVarint':
      return node.signed ? 'varint64' : 'varuint64'
    case 'float':
      return `f${node.bits}`
    case 'grid':
      return node.outside === 'wrap' ? 'angle' : 'quantized'
    case 'table':
      if (node.values.length > 1 || node.open)
        return typeof node.values[0] === 'boolean' ? 'bool' : 'enumeration'
      return node.values[0] === undefined ? 'padding' : 'literal'
    case 'struct':
      return node.tuple ? 'tuple' : node.maskBits > 0 ? 'sparse' : 'struct'
    case 'list':
      return 'array'
    case 'typedArray':
      return `${node.element}[]`
    case 'union':
      return node.by.rule === 'absence' ? `${typeName(node.cases[1]!.node)}?` : 'union'
    case 'map':
      return traitsOf(node).label ?? typeName(node.child)
    case 'select':
      return 'versioned'
    case 'contextual':
      return 'withContext'
    case 'lazy':
      return 'recursive'
    case 'frame':
      return frameName(node)
    case 'packed':
      return node.packing.name
    case 'text':
      return 'string'
    case 'delimited':
      return node.encoding ? 'string' : 'bytes'
    case 'charArray':
      return `char[${node.byteLength / node.encoding.unitBytes}]`
    case 'lengthSlot':
    case 'detachedLength':
      return node.length.name
    case 'custom':
      return node.name
    case 'kept':
    case 'half':
    case 'bigint':
    case 'bytes':
    case 'magic':
    case 'padding':
    case 'align':
      return node.kind
  }
}

function frameName(node: FrameNode): string {
  if (node.frame === 'byteOrder' || node.frame === 'options' || node.frame === 'provide')
    return typeName(node.child)
  if (node.frame === 'stateful') return 'arrayWithState'
  if (node.frame !== 'pointer') return node.frame
  return typeof node.offset === 'number' ? 'placedAt' : node.absent === undefined ? 'pointer' : 'pointer?'
}
