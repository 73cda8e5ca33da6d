import { gridCode, gridValue, tableDecoder, tableEncoder } from '../../schema/codes.js'
import type { GridNode, PackedNode, TableNode } from '../../schema/node.js'
import { packedLanes, packValue, unpackValue } from '../../schema/packing.js'
import { TAG, type Backend, type ReadStep, type WriteStep } from '../backend.js'

export function gridWriter(node: GridNode): WriteStep {
  return (writer, value) => writer.put(gridCode(node, value), node.bits)
}

export function gridReader(node: GridNode): ReadStep {
  return (reader) => gridValue(node, reader.take(node.bits))
}

export function packedWriter(node: PackedNode): WriteStep {
  const { widths } = node
  return (writer, value) => {
    packValue(node, value, packedLanes)
    for (let lane = 0; lane < widths.length; lane++) writer.put(packedLanes[lane]!, widths[lane]!)
  }
}

export function packedReader(node: PackedNode): ReadStep {
  const { widths } = node
  const bits = widths.reduce((sum, width) => sum + width)
  return (reader) => {
    reader.need(bits)
    for (let lane = 0; lane < widths.length; lane++) packedLanes[lane] = reader.take(widths[lane]!)
    return unpackValue(node, packedLanes)
  }
}

export function tableWriter(node: TableNode, backend: Backend): WriteStep {
  const codeOf = tableEncoder(node)
  const writeTag = backend.writerOf(node.tag, TAG)
  // Most tables are booleans, literals or padding, which need no lookup.
  const [first, second = first] = node.values
  const [firstCode, secondCode] = node.codes
  return (writer, value) =>
    writeTag(writer, value === first ? firstCode : value === second ? secondCode : codeOf(value))
}

export function tableReader(node: TableNode, backend: Backend): ReadStep {
  const valueOf = tableDecoder(node)
  const readTag = backend.readerOf(node.tag, TAG)
  const [first, second] = node.values
  const [firstCode, secondCode] = node.codes
  return (reader) => {
    const code = readTag(reader) as number
    return code === firstCode ? first : code === secondCode ? second : valueOf(code)
  }
}
