import { forEachWidth, piecesOf, type Widths } from '../../schema/lanes.js'
import { isDependent, type PlainField, type StructNode } from '../../schema/node.js'
import type { ByteEmitters } from '../emitters.js'
import { emitIf } from '../flow.js'
import { call, cond } from '../form.js'
import { buildObject, checkShape, fieldValue } from './struct.js'

/** A wider mask would be spelled out word by word, and its width may have come from the input. */
const MAX_INLINED_MASK_BITS = 1024

export const sparseEmitters: ByteEmitters<StructNode> = {
  inlines: ({ fields, maskBits }) => maskBits <= MAX_INLINED_MASK_BITS && !fields.some(isDependent),
  write(sink, node, value) {
    const { code } = sink
    const fields = node.fields as readonly PlainField[]
    checkShape(code, node, value)
    const items = fields.map((field) => fieldValue(code, value, field))
    const maskBits = fields.map(({ byDefault }, index) => {
      if (!byDefault) return undefined
      const bit = code.define('bit', cond(call(byDefault.matches, items[index]!, sink.cursor), 0, 1))
      sink.put(bit, 1)
      return bit
    })
    forEachWidth(spareWidths(node, maskBits), (width) => sink.put(0, width))
    fields.forEach((field, index) => {
      const writeField = (): void => sink.emit(field.node, items[index]!)
      if (!field.byDefault) return writeField()
      sink.flush()
      emitIf(sink, maskBits[index]!, writeField, () => {})
    })
  },
  read(source, node) {
    const { code } = source
    const fields = node.fields as readonly PlainField[]
    const maskBits = fields.map((field) => field.byDefault && source.take(1))
    forEachWidth(spareWidths(node, maskBits), (width) => code.failIf(source.take(width)))
    const entries = fields.map((field, index) => {
      const { byDefault } = field
      if (!byDefault) return { ...field, value: source.emit(field.node) }
      const value = code.variable('field')
      source.flush()
      emitIf(
        source,
        maskBits[index]!,
        () => code.assign(value, source.emit(field.node)),
        () => code.assign(value, call(byDefault.create, source.cursor)),
      )
      return { ...field, value }
    })
    return buildObject(code, entries)
  },
}

/** The mask's bits that have no field, in words. */
function spareWidths({ maskBits }: StructNode, bits: readonly unknown[]): Widths {
  return piecesOf(maskBits - bits.filter(Boolean).length, 32)
}
