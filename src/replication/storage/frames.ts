import { fail } from '../../bits/fault.js'
import { varuint } from '../../codecs/integers.js'
import type { BitString } from '../../runtime/aside.js'
import { BitReader } from '../../runtime/bit-reader.js'
import type { BitWriter } from '../../runtime/bit-writer.js'
import type { Catalog } from './catalog.js'
import { section } from './container.js'
import { readEntity, readValue, writeEntity, writeValue, type StoredEntity } from './entities.js'
import {
  expectNoMore,
  readGamma,
  readIndex,
  readList,
  readOptionalName,
  writeGamma,
  writeList,
  writeOptionalName,
} from './parts.js'
import { readChange, writeChange } from './value-changes.js'

// A frame is the section of a replay that holds one tick.

/** A keyframe starts from no entities, and the others from those of the frame before. */
export type FrameKind = 'changes' | 'keyframe' | 'end'

const KINDS: readonly FrameKind[] = ['changes', 'keyframe', 'end']

export interface StoredMessage {
  /** An index into the catalog's messages. */
  readonly type: number
  readonly value: BitString
}

export interface FrameHead {
  readonly kind: FrameKind
  readonly tick: number
}

/** What a tick did to the entities. */
export interface Changes {
  readonly removed: readonly number[]
  readonly spawned: readonly StoredEntity[]
  /** By ascending id. A value that has not changed is the same object as before. */
  readonly updated: readonly StoredEntity[]
}

export type Entities = ReadonlyMap<number, StoredEntity>

export const NO_CHANGES: Changes = { removed: [], spawned: [], updated: [] }

export function encodeFrame(
  catalog: Catalog,
  { kind, tick }: FrameHead,
  messages: readonly StoredMessage[],
  { removed, spawned, updated }: Changes,
  before: Entities,
): Uint8Array {
  return section((writer) => {
    writer.write(varuint, KINDS.indexOf(kind))
    writer.write(varuint, tick)
    writeList(writer, messages, ({ type, value }) => {
      writer.write(varuint, type)
      writeValue(writer, catalog.messages[type]!, value)
    })
    writeList(writer, removed, (id) => writer.write(varuint, id))
    writeList(writer, spawned, (entity) => writeEntity(writer, catalog, entity))
    let lastId = 0
    writeList(writer, updated, (entity) => {
      writeGamma(writer, entity.id - lastId)
      lastId = entity.id
      writeUpdate(writer, catalog, before.get(entity.id)!, entity)
    })
  })
}

export function readHead(reader: BitReader): FrameHead {
  return { kind: KINDS[readIndex(reader, KINDS.length, 'kind of frame')]!, tick: reader.read(varuint) }
}

/** Reads what follows the head. */
export function readMessages(reader: BitReader, { messages }: Catalog): StoredMessage[] {
  return readList(reader, () => {
    const type = readIndex(reader, messages.length, 'message')
    return { type, value: readValue(reader, messages[type]!) }
  })
}

export function readChanges(body: Uint8Array, catalog: Catalog, before: Entities): Changes {
  const reader = new BitReader(body)
  readHead(reader)
  readMessages(reader, catalog)
  const named = new Set<number>()
  const claim = (id: number, shouldExist: boolean): number => {
    if (named.has(id)) fail('duplicate_key', `a frame names the entity ${id} twice`)
    if (before.has(id) !== shouldExist)
      fail('invalid_value', `the entity ${id} ${shouldExist ? 'does not exist' : 'exists already'}`)
    named.add(id)
    return id
  }
  const removed = readList(reader, () => claim(reader.read(varuint), true))
  const spawned = readList(reader, () => readEntity(reader, catalog))
  for (const { id } of spawned) claim(id, false)
  let id = 0
  const updated = readList(reader, () => {
    id = claim(id + readGamma(reader), true)
    return readUpdate(reader, catalog, before.get(id)!)
  })
  expectNoMore(reader)
  return { removed, spawned, updated }
}

export function applyChanges(
  entities: Map<number, StoredEntity>,
  { removed, spawned, updated }: Changes,
): void {
  for (const id of removed) entities.delete(id)
  for (const entity of [...spawned, ...updated]) entities.set(entity.id, entity)
}

function writeUpdate(writer: BitWriter, { types }: Catalog, before: StoredEntity, after: StoredEntity): void {
  const isReassigned = before.owner !== after.owner || before.team !== after.team
  writer.writeBool(isReassigned)
  if (isReassigned) for (const name of [after.owner, after.team]) writeOptionalName(writer, name)
  types[after.type]!.fields.forEach((field, at) => {
    const [old, value] = [before.values[at]!, after.values[at]!]
    writer.writeBool(value !== old)
    if (value !== old) writeChange(writer, field, old, value)
  })
}

function readUpdate(reader: BitReader, { types }: Catalog, before: StoredEntity): StoredEntity {
  const { id, type } = before
  const isReassigned = reader.readBool()
  const owner = isReassigned ? readOptionalName(reader) : before.owner
  const team = isReassigned ? readOptionalName(reader) : before.team
  const { fields } = types[type]!
  const values = before.values.map((old, at) =>
    reader.readBool() ? readChange(reader, fields[at]!, old) : old,
  )
  return { id, type, owner, team, values }
}
