import { fail, within, type Fault } from '../../bits/fault.js'
import { putBits } from '../../bits/writer.js'
import { varuint } from '../../codecs/integers.js'
import type { BitString } from '../../runtime/aside.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import type { BitWriter } from '../../runtime/bit-writer.js'
import type { Catalog, StoredCodec } from './catalog.js'
import { readIndex, readOptionalName, writeOptionalName } from './parts.js'

/** An entity as a file holds it. Its values are bits, which can be kept or passed over without their codecs. */
export interface StoredEntity {
  readonly id: number
  /** An index into the catalog's types. */
  readonly type: number
  readonly owner: string | undefined
  readonly team: string | undefined
  readonly values: readonly BitString[]
}

export function writeValue(writer: BitWriter, { fixedBits }: StoredCodec, { bytes, bits }: BitString): void {
  if (fixedBits === 0) writer.write(varuint, bits)
  putBits(writer, bytes, 0, bits)
}

export function readValue(reader: BitReader, { fixedBits }: StoredCodec): BitString {
  const bits = fixedBits || reader.read(varuint)
  if (bits > reader.remainingBits) fail('truncated', `a value of ${bits} bits is longer than its section`)
  const bytes = new Uint8Array(Math.ceil(bits / 8))
  for (let at = 0; at < bytes.length; at++) bytes[at] = reader.take(Math.min(bits - at * 8, 8))
  return { bytes, bits }
}

export function writeEntity(writer: BitWriter, { types }: Catalog, entity: StoredEntity): void {
  writer.write(varuint, entity.id)
  writer.write(varuint, entity.type)
  writeOptionalName(writer, entity.owner)
  writeOptionalName(writer, entity.team)
  types[entity.type]!.fields.forEach((field, at) => writeValue(writer, field, entity.values[at]!))
}

export function readEntity(reader: BitReader, { types }: Catalog): StoredEntity {
  const id = reader.read(varuint)
  if (id === 0) fail('out_of_range', 'no entity has the id 0')
  const type = readIndex(reader, types.length, 'type of entity')
  const owner = readOptionalName(reader)
  const team = readOptionalName(reader)
  return { id, type, owner, team, values: types[type]!.fields.map((field) => readValue(reader, field)) }
}

/** Starts a fault's path with the entity, as in `player[7].health`. */
export function inEntity(thrown: unknown, type: string, id: number): Fault {
  return within(within(thrown, id), type)
}
