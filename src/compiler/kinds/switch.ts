import {
  isDependent,
  type DependentField,
  type Field,
  type KnownCase,
  type KnownCases,
  type PlainField,
  type StructNode,
} from '../../schema/node.js'
import type { Builder } from '../builder.js'
import type { ByteAccess } from '../byte-access.js'
import type { ByteEmitters } from '../emitters.js'
import { emitSwitch } from '../flow.js'
import { call, constant, type Expression } from '../form.js'
import { buildObject, checkShape, fieldValue, type ObjectEntry } from './struct.js'

/** For a struct whose dependent fields all have known cases. */
export const switchEmitters: ByteEmitters<StructNode> = {
  inlines: ({ fields, maskBits }) =>
    maskBits === 0 &&
    fields.every((field, index) => !isDependent(field) || canSelect(field, fields.slice(0, index))),
  write(sink, node, value) {
    const { code } = sink
    checkShape(code, node, value)
    const entries: ObjectEntry[] = []
    for (const field of node.fields) {
      const entry = shapeOf(field)
      const item = fieldValue(code, value, entry)
      if (!isDependent(field)) sink.emit(field.node, item)
      else {
        const { arrival } = field.known!
        const selected = select(code, field.known!, entries)
        emitCases(sink, field.known!, arrival ? call(arrival, selected, sink.cursor) : selected, (each) =>
          sink.emit(each.node, each.presence === 'filler' ? constant(undefined) : item),
        )
      }
      entries.push({ ...entry, value: item })
    }
  },
  read(source, { fields }) {
    const { code } = source
    const entries: ObjectEntry[] = []
    for (const field of fields) {
      const value = isDependent(field) ? code.variable('chosen') : source.emit(field.node)
      if (isDependent(field))
        emitCases(source, field.known!, select(code, field.known!, entries), ({ node }) =>
          code.assign(value, source.emit(node)),
        )
      entries.push({ ...shapeOf(field), value })
    }
    return buildObject(code, entries)
  },
}

/**
 * A writer must select the case that the reader will. Generated code can only if the selector's inputs decode
 * unchanged.
 */
function canSelect({ known }: DependentField, earlier: readonly Field[]): boolean {
  if (!known) return false
  const isInHand = (field: Field): boolean =>
    isDependent(field)
      ? field.known?.extent.exact === true && field.known.cases.every(({ presence }) => presence !== 'filler')
      : field.presence === 'filler' || field.node.extent.exact
  if (typeof known.selector === 'function') return earlier.every(isInHand)
  return known.arrival !== undefined || isInHand(earlier.find(({ key }) => key === known.selector)!)
}

function shapeOf(field: Field): Pick<PlainField, 'key' | 'presence'> {
  if (!isDependent(field)) return field
  const { cases } = field.known!
  const { presence } = cases[0]!
  return {
    key: field.key,
    presence: cases.every((each) => each.presence === presence) ? presence : 'optional',
  }
}

function select(code: Builder, { selector }: KnownCases, earlier: readonly ObjectEntry[]): Expression {
  if (typeof selector === 'function') return call(selector, buildObject(code, earlier))
  return earlier.find(({ key }) => key === selector)!.value
}

function emitCases(
  access: ByteAccess,
  { cases, pick }: KnownCases,
  selected: Expression,
  emit: (each: KnownCase) => void,
): void {
  access.flush()
  emitSwitch(
    access,
    call(pick, selected),
    cases.map((each, index) => [index, () => emit(each)]),
  )
}
