import { fail, within } from '../../bits/fault.js'
import { setField } from '../../bits/fields.js'
import type { ReadCursor } from '../../bits/reader.js'
import { putZeros, type WriteCursor } from '../../bits/writer.js'
import { checkObject } from '../../schema/codes.js'
import { extentOf } from '../../schema/measure.js'
import { hasKey, isDependent, type Field, type PlainField, type StructNode } from '../../schema/node.js'
import { received } from '../aside.js'
import type { Backend, ReadStep, WriteStep } from '../backend.js'
import { lookBack } from '../look-back.js'
import { backendOf } from '../warming.js'
import type { Fields } from './struct.js'

// Structs in which a mask, or the earlier fields, decide what comes next.

export function conditionalWriter(node: StructNode, backend: Backend): WriteStep {
  const { fields, maskBits } = node
  const steps = knownSteps(fields, ({ node, key }) => backend.writerOf(node, key))
  const dependent = fields.some(isDependent)
  return (writer, value) => {
    const source = checkObject(value)
    const present = maskBits > 0 ? writeMask(writer, node, source) : undefined
    const previous: Fields | undefined = dependent ? {} : undefined
    let index = 0
    let start = 0
    try {
      for (; index < fields.length; index++) {
        start = writer.position
        const field = resolve(fields[index]!, previous)
        const item = field.presence === 'filler' ? undefined : source[field.key]
        const isWritten = present?.[index] !== false
        if (isWritten) (steps.get(field) ?? backendOf(writer).writerOf(field.node, field.key))(writer, item)
        if (previous) remember(previous, field, item, writer, isWritten ? start : undefined)
      }
    } catch (thrown) {
      throw within(thrown, fields[index]!.key, start)
    }
  }
}

export function conditionalReader(node: StructNode, backend: Backend): ReadStep {
  const { fields, maskBits } = node
  const steps = knownSteps(fields, ({ node, key }) => backend.readerOf(node, key))
  return (reader) => {
    const present = maskBits > 0 ? readMask(reader, node) : undefined
    const result: Fields = {}
    let index = 0
    let start = 0
    try {
      for (; index < fields.length; index++) {
        start = reader.position
        const field = resolve(fields[index]!, result)
        const item =
          present?.[index] === false
            ? field.byDefault!.create(reader)
            : (steps.get(field) ?? backendOf(reader).readerOf(field.node, field.key))(reader)
        if (hasKey(field, item)) setField(result, field.key, item)
      }
    } catch (thrown) {
      throw within(thrown, fields[index]!.key, start)
    }
    return result
  }
}

/** The steps of all the fields that are known before the struct runs. */
function knownSteps<S>(fields: readonly Field[], stepOf: (field: PlainField) => S): Map<PlainField, S> {
  const known = fields.flatMap((field): readonly PlainField[] =>
    isDependent(field) ? (field.known?.cases ?? []) : [field],
  )
  return new Map(known.map((field) => [field, stepOf(field)]))
}

function resolve(field: Field, previous: Fields | undefined): PlainField {
  return isDependent(field) ? field.choose(previous!) : field
}

/**
 * Records a field's value for the dependent fields after it. They must choose as the reader will, so a lossy field is
 * given as it will be decoded. That is computed on first access, by reading back the bits at `start` if they were just
 * written: encoding it again would double the work at each level of a tree.
 */
export function remember(
  previous: Fields,
  field: PlainField,
  item: unknown,
  writer: WriteCursor,
  start?: number,
): void {
  const { key, node } = field
  if (field.presence === 'filler') return
  if (extentOf(node).exact) {
    if (hasKey(field, item)) setField(previous, key, item)
    return
  }
  const end = writer.position
  let arrived: { readonly value: unknown } | undefined
  const arrive = (): unknown =>
    start === undefined
      ? received(node, item, writer)
      : lookBack(writer, start, backendOf(writer).readerOf(node), end)
  Object.defineProperty(previous, key, {
    enumerable: true,
    get: () => (arrived ??= { value: arrive() }).value,
  })
}

/** Gives, for each field, whether it is on the wire. */
function writeMask(
  writer: WriteCursor,
  { fields, maskBits }: StructNode,
  source: Readonly<Fields>,
): boolean[] {
  const end = writer.position + maskBits
  writer.need(maskBits)
  const present = fields.map((field) => {
    if (isDependent(field) || !field.byDefault) return true
    const differs = !field.byDefault.matches(source[field.key], writer)
    writer.put(differs ? 1 : 0, 1)
    return differs
  })
  putZeros(writer, end - writer.position)
  return present
}

export function readMask(reader: ReadCursor, { fields, maskBits }: StructNode): boolean[] {
  const start = reader.position
  reader.need(maskBits)
  const present = fields.map((field) => isDependent(field) || !field.byDefault || reader.take(1) === 1)
  for (let bit = reader.position - start; bit < maskBits; bit++) {
    if (reader.take(1) === 1) fail('invalid_value', `mask bit ${bit} is set, but has no field`, start)
  }
  return present
}
