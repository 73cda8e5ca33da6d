import { struct, u32, u8, type BitReader, type BitWriter, type Marker } from '../../index.js'
import type { Dialect } from './dialect.js'
import { bool32, bool8, NO_GUID, readGuid, writeGuid } from './primitives.js'
import { readString, writeName } from './strings.js'
import { escapeName, MAX_TYPE_DEPTH, refuseDepth, withParameters, type TypeName } from './type-name.js'
import type { TagDetails } from './values.js'

// `FPropertyTag`, which is all that lies between a property's name and its value. It has one layout up to
// engine 5.3, the legacy one, and another from 5.4.

export interface Tag {
  readonly type: string
  /** The type's parameters, as text. */
  readonly of: string | undefined
  /** Of the value, in bytes. */
  readonly size: number
  readonly index: number | undefined
  readonly guid: string | undefined
  readonly overridable: TagDetails['overridable']
  /** A `BoolProperty` has its value in its tag. */
  readonly isTrue: boolean
  /** Whether the value holds a struct with a binary layout. A legacy tag does not say. */
  readonly native: boolean | undefined
  readonly skipped: boolean
}

/** What a tag is written from. */
export interface TagSource {
  readonly type: TypeName
  readonly details: TagDetails
  /** The value's size in bytes, or `undefined` to reserve room and fill it in later. */
  readonly size: number | undefined
  readonly isTrue: boolean
  readonly native: boolean
}

const HAS_INDEX = 1
const HAS_GUID = 2
const HAS_EXTENSIONS = 4
const NATIVE = 8
const TRUE = 16
const SKIPPED = 32

/** The flag of the only known extension, in tags and on the object itself. */
const OVERRIDABLE = 2
const overridableInfo = /* @__PURE__ */ struct({ operation: u8, experimental: bool32 })

export function readTag(reader: BitReader, dialect: Dialect): Tag {
  if (!dialect.completeTypes) return readLegacyTag(reader, dialect)
  const type = readString(reader)
  const of = readParameters(reader, 1)
  const size = reader.readBits(32)
  const flags = reader.readBits(8)
  if (
    flags >= 2 * SKIPPED ||
    (flags & TRUE && type !== 'BoolProperty') ||
    (flags & SKIPPED && (size > 0 || flags & TRUE))
  )
    reader.fail('invalid_value', `the flags ${flags} do not fit this property`)
  const index = flags & HAS_INDEX ? reader.readBits(32) : undefined
  const guid = flags & HAS_GUID ? readGuid(reader) : undefined
  const overridable = flags & HAS_EXTENSIONS ? readExtensions(reader) : undefined
  if (flags & HAS_EXTENSIONS && !overridable)
    reader.fail('invalid_value', 'the promised extension is missing')
  const [isTrue, native, skipped] = [(flags & TRUE) > 0, (flags & NATIVE) > 0, (flags & SKIPPED) > 0]
  return { type, of, size, index, guid, overridable, isTrue, native, skipped }
}

/** Gives a marker for the size, unless that was known. */
export function writeTag(writer: BitWriter, dialect: Dialect, tag: TagSource): Marker<number> | undefined {
  if (!dialect.completeTypes) return writeLegacyTag(writer, dialect, tag)
  const { index, guid, overridable, skipped } = tag.details
  writeType(writer, tag.type)
  const marker = writeSize(writer, tag.size)
  const present =
    (index === undefined ? 0 : HAS_INDEX) |
    (guid === undefined ? 0 : HAS_GUID) |
    (overridable === undefined ? 0 : HAS_EXTENSIONS)
  writer.writeBits(present | (tag.native ? NATIVE : 0) | (tag.isTrue ? TRUE : 0) | (skipped ? SKIPPED : 0), 8)
  if (index !== undefined) writer.within('index', () => writer.write(u32, index))
  if (guid !== undefined) writer.within('guid', () => writeGuid(writer, guid))
  if (overridable !== undefined) writeExtensions(writer, overridable)
  return marker
}

function readParameters(reader: BitReader, depth: number): string | undefined {
  let text: string | undefined
  for (let left = reader.readBits(32); left > 0; left--) {
    if (depth > MAX_TYPE_DEPTH) refuseDepth()
    const parameter = withParameters(readName(reader), readParameters(reader, depth + 1))
    text = text === undefined ? parameter : `${text},${parameter}`
  }
  return text
}

function writeType(writer: BitWriter, { name, parameters }: TypeName): void {
  writeName(writer, name)
  writer.writeBits(parameters.length, 32)
  for (const parameter of parameters) writeType(writer, parameter)
}

function readLegacyTag(reader: BitReader, dialect: Dialect): Tag {
  const type = readString(reader)
  const size = reader.readBits(32)
  const index = reader.readBits(32) || undefined
  const isTrue = type === 'BoolProperty' && reader.read(bool8)
  let of: string | undefined
  for (let left = legacyNameCount(type, dialect); left > 0; left--)
    of = of === undefined ? readName(reader) : `${of},${readName(reader)}`
  if (type === 'ByteProperty' && of === 'None') of = undefined
  const structGuid = type === 'StructProperty' && dialect.structGuids ? readGuid(reader) : NO_GUID
  if (structGuid !== NO_GUID) of += `,${structGuid}`
  const guid = dialect.propertyGuids && reader.read(bool8) ? readGuid(reader) : undefined
  const overridable = dialect.tagExtensions ? readExtensions(reader) : undefined
  return { type, of, size, index, guid, overridable, isTrue, native: undefined, skipped: false }
}

function writeLegacyTag(writer: BitWriter, dialect: Dialect, tag: TagSource): Marker<number> | undefined {
  const { name: type, parameters } = tag.type
  const { index, guid, overridable, skipped } = tag.details
  if (skipped) refuseDetail(writer, 'skipped')
  writeName(writer, type)
  const marker = writeSize(writer, tag.size)
  if (index === undefined) writer.writeBits(0, 32)
  else writer.within('index', () => writer.write(u32, index))
  if (type === 'BoolProperty') writer.write(bool8, tag.isTrue)
  for (let at = 0; at < legacyNameCount(type, dialect); at++)
    writeName(writer, parameters[at]?.name ?? 'None')
  if (type === 'StructProperty' && dialect.structGuids)
    writer.within('of', () => writeGuid(writer, parameters[1]?.name ?? NO_GUID))
  if (dialect.propertyGuids) writer.writeBits(guid === undefined ? 0 : 1, 8)
  else if (guid !== undefined) refuseDetail(writer, 'guid')
  if (guid !== undefined) writer.within('guid', () => writeGuid(writer, guid))
  if (dialect.tagExtensions) writeExtensions(writer, overridable)
  else if (overridable !== undefined) refuseDetail(writer, 'overridable')
  return marker
}

/** How many of a type's parameters a legacy tag names. It leaves out their own parameters. */
export function legacyNameCount(type: string, { mapTypes }: Dialect): number {
  switch (type) {
    case 'StructProperty':
    case 'ByteProperty':
    case 'EnumProperty':
    case 'ArrayProperty':
    case 'OptionalProperty':
      return 1
    case 'SetProperty':
      return mapTypes ? 1 : 0
    case 'MapProperty':
      return mapTypes ? 2 : 0
    default:
      return 0
  }
}

function readName(reader: BitReader): string {
  return escapeName(readString(reader))
}

function writeSize(writer: BitWriter, size: number | undefined): Marker<number> | undefined {
  if (size === undefined) return writer.reserve(u32)
  writer.writeBits(size, 32)
  return undefined
}

/** Reads the byte that lists extensions, and gives whether the one that is known follows. */
export function readExtensionFlags(reader: BitReader, hint = ''): boolean {
  const flags = reader.readBits(8)
  if (flags & ~OVERRIDABLE) reader.fail('unknown_tag', `the extensions ${flags} are not known${hint}`)
  return flags === OVERRIDABLE
}

export function writeExtensionFlags(writer: BitWriter, isOverridable: boolean): void {
  writer.writeBits(isOverridable ? OVERRIDABLE : 0, 8)
}

function readExtensions(reader: BitReader): TagDetails['overridable'] {
  return readExtensionFlags(reader) ? reader.read(overridableInfo) : undefined
}

function writeExtensions(writer: BitWriter, overridable: TagDetails['overridable']): void {
  writeExtensionFlags(writer, overridable !== undefined)
  if (overridable !== undefined)
    writer.within('overridable', () => writer.write(overridableInfo, overridable))
}

export function refuseDetail(writer: BitWriter, key: string): never {
  return writer.within(key, () => writer.fail('invalid_value', 'has no place in this layout'))
}
