import type { Input } from '../../../core/compiler/input.js'
import { readFloat, readHalf, readInt } from '../../../core/compiler/number.js'
import { readGrid, readPacked, readTable } from '../../../core/compiler/scalar.js'
import { Source } from '../../../core/compiler/source.js'
import { float32, words } from '../../../bits/ieee.js'
import { isDependent, type FixedIntNode, type Node, type PlainField } from '../../../core/node.js'
import type { Lanes } from '../wire/lanes.js'
import type { FieldLayout } from '../wire/layout.js'

/** Never says why it fails. */
export type ReadValue = (lanes: Lanes) => unknown

/** Reads a field's value straight from its lanes. Gives `undefined` unless it is made of numbers and structs. */
export function generateReadValue({ source: field, firstLane }: FieldLayout): ReadValue | undefined {
  if (!isPlain(field.node)) return undefined
  const source = new Source()
  let lane = firstLane
  // The compiler's readers of scalars ask for just the pieces that are lanes.
  const take = (bits: number): string => (bits === 0 ? '0' : source.define('code', `lanes[${lane++}]`))
  const takeFloat32 = (): string =>
    source.define('float', `(${source.constant(words)}[0] = ${take(32)}, ${source.constant(float32)}[0])`)
  const input = { source, take, takeFloat32, emit, variant: { bigEndian: false } } as Input
  function emit(node: Node): string {
    if (node.kind === 'int') return readInt(input, node as FixedIntNode)
    if (node.kind === 'float') return (node.bits === 16 ? readHalf : readFloat)(input, node)
    if (node.kind === 'grid') return readGrid(input, node)
    if (node.kind === 'packed') return readPacked(input, node)
    if (node.kind === 'table') return readTable(input, node)
    const { fields } = node as { fields: readonly PlainField[] }
    return source.define(
      'struct',
      `{ ${fields.map((each) => `${JSON.stringify(each.key)}: ${emit(each.node)}`)} }`,
    )
  }
  source.add(`return ${emit(field.node)}`)
  return source.build('lanes')
}

function isPlain(node: Node): boolean {
  switch (node.kind) {
    case 'int':
    case 'float':
      return node.bits !== 'varint' && node.order !== 'big'
    case 'grid':
    case 'packed':
      return true
    case 'table':
      return isPlain(node.tag)
    case 'struct':
      if (node.tuple || node.maskBits > 0) return false
      return node.fields.every(
        (field) => !isDependent(field) && field.presence === 'required' && isPlain(field.node),
      )
    default:
      return false
  }
}
