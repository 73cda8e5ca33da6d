import { TAG, type Backend } from '../backend.js'
import { gridCode, gridValue, packedLanes, tableDecoder, tableEncoder } from '../codes.js'
import type { GridNode, PackedNode, ReadStep, TableNode, WriteStep } from '../node.js'

export function gridWriter(node: GridNode): WriteStep {
  return (writer, value) => writer.put(gridCode(node, value), node.bits)
}

export function gridReader(node: GridNode): ReadStep {
  return (reader) => gridValue(node, reader.take(node.bits))
}

export function packedWriter({ widths, pack }: PackedNode): WriteStep {
  return (writer, value) => {
    pack(value, packedLanes)
    for (let lane = 0; lane < widths.length; lane++) writer.put(packedLanes[lane]!, widths[lane]!)
  }
}

export function packedReader({ widths, unpack }: PackedNode): ReadStep {
  const bits = widths.reduce((sum, width) => sum + width)
  return (reader) => {
    reader.need(bits)
    for (let lane = 0; lane < widths.length; lane++) packedLanes[lane] = reader.take(widths[lane]!)
    return unpack(packedLanes)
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
