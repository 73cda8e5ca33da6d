import { counted, fail, within } from '../../bits/fault.js'
import type { BitReader } from '../../bits/reader.js'
import { copyOf } from '../../bits/writer.js'
import type { Backend } from '../../core/backend.js'
import type { ComponentField } from './definition.js'
import { COUNT_BITS, type UpdateLayout } from './layout.js'

/** A field as one update has it. */
export interface CarriedField {
  readonly field: ComponentField
  readonly value: unknown
  /** Its wire bits, which are the same array as before if they are the same bits. */
  readonly bits: Uint8Array
  /** The ids of its references that are not known. */
  readonly missing: readonly number[]
}

export interface Reading {
  /** What earlier updates carried, by key. */
  readonly held: ReadonlyMap<string, Pick<CarriedField, 'bits'>>
  /** Where the reader's resolver puts the ids that it does not know. */
  readonly unknownIds: number[]
  /** Fields that every client has and this version lacks are wanted too, as their defaults. */
  readonly withDefaults: boolean
}

export type ReadFields = (reader: BitReader, reading: Reading) => CarriedField[]

const NONE: readonly number[] = []

/** Reads a whole update. Fillers are checked, and left out of the result. */
export function updateReader(layout: UpdateLayout, backend: Backend): ReadFields {
  const readers = layout.fields.map((field) => fieldReader(field, backend))
  const defaults = layout.absent
    .filter(({ target }) => target === 'all')
    .map((field) => fieldReader(field, backend))
  return (reader, reading) => {
    const present = layout.isCounted
      ? readCount(reader, readers)
      : readMask(reader, readers, layout.headerBits)
    return (reading.withDefaults ? [...present, ...defaults] : present)
      .map((read) => read(reader, reading))
      .filter(({ field }) => field.presence !== 'filler')
  }
}

export function fieldReader(
  field: ComponentField,
  backend: Backend,
): (reader: BitReader, reading: Reading) => CarriedField {
  const read = backend.readerOf(field.node, field.key)
  return (reader, { held, unknownIds }) => {
    const { origin, position: start } = reader
    if (unknownIds.length > 0) unknownIds.length = 0
    // A sender writes a field once and copies it to any offset, so alignment counts from the field's start.
    reader.origin = start
    try {
      const value = read(reader)
      reader.origin = origin
      const bits = bitsSince(reader, start, held.get(field.key)?.bits)
      return { field, value, bits, missing: unknownIds.length > 0 ? [...unknownIds] : NONE }
    } catch (thrown) {
      throw within(thrown, field.key, start)
    }
  }
}

function readCount<F>(reader: BitReader, fields: readonly F[]): readonly F[] {
  const count = reader.take(COUNT_BITS)
  if (count === fields.length) return fields
  return fail('wrong_length', `expected ${counted(fields.length, 'field')}, but the update has ${count}`)
}

function readMask<F>(reader: BitReader, fields: readonly F[], maskBits: number): readonly F[] {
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

/** What was read from `start` on: `known` if that holds the same, or else a copy. */
function bitsSince(reader: BitReader, start: number, known: Uint8Array | undefined): Uint8Array {
  const end = reader.position
  const size = Math.ceil((end - start) / 8)
  let bits = known?.length === size ? known : new Uint8Array(size)
  reader.position = start
  for (let at = 0; at < size; at++) {
    const byte = reader.take(Math.min(end - reader.position, 8))
    if (byte === bits[at]) continue
    if (bits === known) bits = copyOf(known, size)
    bits[at] = byte
  }
  return bits
}
