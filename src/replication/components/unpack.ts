import { counted, fail, within } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { Backend } from '../../runtime/backend.js'
import { takeMissing, type MissingReference } from '../references/missing.js'
import { COUNT_BITS, type LayoutField, type UpdateLayout } from './layout.js'

/** A field as one update has it. */
export interface CarriedField {
  readonly field: LayoutField
  readonly value: unknown
  /** The input, of which the field is the bits from `start` up to `end`. */
  readonly bytes: Uint8Array
  readonly start: number
  readonly end: number
  /** Its references that are not known, if there are any. */
  readonly missing: readonly MissingReference[] | undefined
}

/**
 * Reads a whole update. Fillers are checked, and left out of the result. If it `isFirst`, fields that every client
 * has and this version lacks are added, as their defaults.
 */
export function updateReader(
  layout: UpdateLayout,
  backend: Backend,
): (reader: ReadCursor, isFirst: boolean) => CarriedField[] {
  const readers = layout.fields.map((field) => fieldReader(field, backend))
  const defaults = layout.absent
    .filter(({ target }) => target === 'all')
    .map((field) => fieldReader(field, backend))
  return (reader, isFirst) => {
    const present = layout.isCounted
      ? readCount(reader, readers)
      : readMask(reader, readers, layout.headerBits)
    const carried: CarriedField[] = []
    for (const read of isFirst ? [...present, ...defaults] : present) {
      const each = read(reader)
      if (each.field.presence !== 'filler') carried.push(each)
    }
    return carried
  }
}

export function fieldReader(field: LayoutField, backend: Backend): (reader: ReadCursor) => CarriedField {
  const read = backend.readerOf(field.node, field.key)
  return (reader) => {
    const { bytes, origin, position: start } = reader
    // A sender writes a field once and copies it to any offset, so alignment counts from the field's start.
    reader.origin = start
    try {
      const value = read(reader)
      reader.origin = origin
      const missing = takeMissing(reader.ambient)
      return { field, value, bytes, start, end: reader.position, missing }
    } catch (thrown) {
      throw within(thrown, field.key, start)
    }
  }
}

function readCount<F>(reader: ReadCursor, fields: readonly F[]): readonly F[] {
  const count = reader.take(COUNT_BITS)
  if (count === fields.length) return fields
  return fail('wrong_length', `expected ${counted(fields.length, 'field')}, but the update has ${count}`)
}

function readMask<F>(reader: ReadCursor, fields: readonly F[], maskBits: number): readonly F[] {
  reader.need(maskBits)
  const present: F[] = []
  for (let first = 0; first < maskBits; first += 32) {
    for (let word = reader.take(Math.min(maskBits - first, 32)) | 0; word !== 0; word &= word - 1) {
      const bit = first + 31 - Math.clz32(word & -word)
      present.push(fields[bit] ?? fail('invalid_value', `mask bit ${bit} is set, but has no field`))
    }
  }
  return present
}
