import type { PlainField, StructNode } from '../node.js'
import { branches } from './flow.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import { buildObject, checkShape, fieldOf } from './struct.js'

export function writeSparse(out: Output, node: StructNode, value: string): void {
  const { source } = out
  const fields = node.fields as readonly PlainField[]
  checkShape(source, node, value)
  const maskBits = fields.map((field) => {
    if (!field.byDefault) return undefined
    const bit = source.define(
      'bit',
      `${source.constant(field.byDefault.matches)}(${fieldOf(value, field)}, cursor) ? 0 : 1`,
    )
    out.put(bit, 1)
    return bit
  })
  for (const width of spareWidths(node, maskBits)) out.put('0', width)
  fields.forEach((field, index) => {
    const writeField = (): void => out.emit(field.node, source.define('field', fieldOf(value, field)))
    if (!field.byDefault) return writeField()
    out.flush()
    branches(out, [
      [`if (${maskBits[index]} === 1)`, writeField],
      ['else', () => {}],
    ])
  })
}

export function readSparse(input: Input, node: StructNode): string {
  const { source } = input
  const fields = node.fields as readonly PlainField[]
  const maskBits = fields.map((field) => field.byDefault && input.take(1))
  for (const width of spareWidths(node, maskBits)) source.failIf(`${input.take(width)} !== 0`)
  const entries = fields.map((field, index) => {
    if (!field.byDefault) return { ...field, value: input.emit(field.node) }
    const { create } = field.byDefault
    const value = source.variable('field')
    input.flush()
    branches(input, [
      [`if (${maskBits[index]} === 1)`, () => source.add(`${value} = ${input.emit(field.node)}`)],
      ['else', () => source.add(`${value} = ${source.constant(create)}(cursor)`)],
    ])
    return { ...field, value }
  })
  return buildObject(source, entries)
}

/** The mask's bits that have no field, in words. */
function spareWidths({ maskBits }: StructNode, bits: readonly unknown[]): number[] {
  const spare = maskBits - bits.filter(Boolean).length
  return Array.from({ length: Math.ceil(spare / 32) }, (_, word) => Math.min(spare - word * 32, 32))
}
