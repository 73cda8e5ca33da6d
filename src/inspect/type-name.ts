import type { Node } from '../core/node.js'

/** A short name for what a node holds, such as `u16` or `string`. */
export function typeName(node: Node): string {
  switch (node.kind) {
    case 'int':
      if (node.bits === 'varint') return node.signed ? 'varint' : 'varuint'
      if (node.signed) return `i${node.bits}`
      return node.min === 0 && node.max === 2 ** node.bits - 1 ? `u${node.bits}` : 'ranged'
    case 'float':
      return node.bits === 16 ? 'half' : `f${node.bits}`
    case 'grid':
      return node.outside === 'wrap' ? 'angle' : 'quantized'
    case 'table':
      if (node.values.length > 1) return typeof node.values[0] === 'boolean' ? 'bool' : 'enumeration'
      return node.values[0] === undefined ? 'padding' : 'literal'
    case 'struct':
      return node.tuple ? 'tuple' : node.maskBits > 0 ? 'sparse' : 'struct'
    case 'list':
      return 'array'
    case 'union':
      return node.by.rule === 'absence' ? `${typeName(node.cases[1]!.node)}?` : 'union'
    case 'map':
      if (node.role === 'map' || node.role === 'set' || node.role === 'record') return `${node.role}Of`
      return node.role === 'absent' ? 'default' : typeName(node.child)
    case 'select':
      return 'versioned'
    case 'lazy':
      return 'recursive'
    case 'frame':
      return node.description.type === 'byteOrder' ? typeName(node.child) : node.description.type
    case 'packed':
    case 'custom':
      return String(node.description.name ?? node.description.type)
  }
}
