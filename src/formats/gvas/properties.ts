import {
  array,
  custom,
  lengthPrefixed,
  literal,
  recursive,
  u32,
  type BitReader,
  type BitWriter,
  type Codec,
} from '../../index.js'
import { checkObject, wrongType } from '../checks.js'
import { catalogOf, isKeyed, type Catalog, type Fields, type TypeInfo } from './catalog.js'
import type { Dialect } from './dialect.js'
import { propertiesJson } from './json.js'
import type { GameStructs, MapHints } from './options.js'
import { bool8, readOnly } from './primitives.js'
import { readWithQuirks, writeWithQuirks } from './quirks.js'
import { resolverOf, type Reading } from './resolve.js'
import { fString, readString, writeName } from './strings.js'
import { readTag, refuseDetail, writeTag, type Tag } from './tag.js'
import { quote } from './type-name.js'
import type { Properties, TagDetails } from './values.js'

// A list of properties: for each a name, a tag and a value, up to the name `None`.

/** A loosely typed property, used while reading or writing one. */
interface Draft extends TagDetails, Partial<Fields> {
  type: string
  opaque?: Uint8Array
  count?: number
}

const END = 'None'

const KEYS: ReadonlySet<string> = /* @__PURE__ */ new Set([
  ...['type', 'of', 'value', 'removed', 'opaque', 'count', 'name', 'index', 'guid'],
  ...['overridable', 'native', 'skipped', 'itemTag', 'quirks'],
])

export function propertiesCodec(dialect: Dialect, structs: GameStructs, maps: MapHints): Codec<Properties> {
  // The size of an empty list, which is only its `None`.
  const minBits = 72
  const tagCodec = readOnly('FPropertyTag', (reader) => readTag(reader, dialect))
  let list!: Codec<Properties>
  // `recursive` is for the limit on depth.
  const whole = recursive<Properties>((self) => {
    list = self
    const json = propertiesJson((type, of) => catalog.typeInfo(type, of))
    return custom({ name: 'properties', minBits, read: readList, write: writeList, json })
  })
  const catalog: Catalog = catalogOf(dialect, structs, list, readOnly('properties', skimList, minBits))
  const resolve = resolverOf(dialect, catalog, maps)

  function skimList(reader: BitReader): void {
    while (readString(reader) !== END) reader.skipBits(readTag(reader, dialect).size * 8)
  }

  function readList(reader: BitReader): Properties {
    const properties: Record<string, Draft> = {}
    const readNext = (position: number): Draft | undefined => {
      const name = reader.read(fString)
      if (name === END) return undefined
      if (name === '') reader.fail('invalid_value', 'a property has no name')
      const tag = reader.within(name, () => reader.read(tagCodec))
      const key = keyFor(properties, name, tag.index, position)
      const property = reader.within(key, () => readProperty(reader, name, tag))
      if (key !== name) property.name = name
      return (properties[key] = property)
    }
    for (let position = 0; readWithQuirks(reader, () => readNext(position)); position++);
    return properties as Properties
  }

  function readProperty(reader: BitReader, name: string, tag: Tag): Draft {
    const { size } = tag
    if (size * 8 > reader.remainingBits)
      reader.fail('truncated', `needs ${size} bytes, but the input has ${reader.remainingBits / 8} left`)
    const start = reader.bitOffset
    const property = hasItemTag(tag.type, tag.of === 'StructProperty')
      ? readStructArray(reader, name, size)
      : readValue(reader, resolve.value(reader, name, tag), tag)
    checkSize(reader, start, size)
    if (tag.skipped) property.skipped = true
    return addDetails(property, tag)
  }

  function readValue(reader: BitReader, reading: Reading, { size, isTrue }: Tag): Draft {
    const { type, native, isOpaque } = reading
    if (isOpaque) return draftOf(reading, { opaque: reader.readBytes(size) })
    if (type.name.name === 'BoolProperty') return draftOf(reading, { value: isTrue })
    const { fields } = type.layout(native)
    return draftOf(reading, reader.read(type.hasGameStruct ? confined(fields, size) : fields))
  }

  /** Before engine 5.4, an array of structs has a second tag after its count, which names the struct. */
  function hasItemTag(type: string, holdsStructs: boolean): boolean {
    return holdsStructs && type === 'ArrayProperty' && dialect.arrayItemTags && !dialect.completeTypes
  }

  function readStructArray(reader: BitReader, name: string, size: number): Draft {
    const end = reader.bitOffset + size * 8
    const count = reader.read(u32)
    const itemName = reader.read(fString)
    const tag = reader.read(tagCodec)
    if (tag.type !== 'StructProperty')
      reader.fail('invalid_value', `its structs are tagged ${quote(tag.type)}`)
    if (reader.bitOffset + tag.size * 8 !== end || count > tag.size)
      reader.fail('wrong_length', `${count} structs in ${tag.size} bytes do not fit the array's size`)
    const type = catalog.typeInfo('ArrayProperty', `StructProperty(${tag.of})`)
    const reading = resolve.structs(reader, type, tag.size, count)
    const readItems = (): unknown => reader.read(array(type.layout(reading.native).item!, { length: count }))
    const property = draftOf(
      reading,
      reading.isOpaque
        ? { opaque: reader.readBytes(tag.size), count }
        : { value: reader.within('value', readItems) },
    )
    const itemTag = addDetails(itemName === name ? {} : { name: itemName }, tag)
    if (Object.keys(itemTag).length > 0) property.itemTag = itemTag
    return property
  }

  function writeList(writer: BitWriter, properties: Properties): void {
    if (Array.isArray(checkObject(properties)) || Symbol.iterator in properties)
      wrongType('an object of properties by name', properties)
    for (const key of Object.keys(properties)) {
      writer.within(key, () => {
        const property: Draft = checkObject(properties[key] as Draft)
        writeWithQuirks(writer, property, () => writeProperty(writer, property.name ?? key, property))
      })
    }
    writeWithQuirks(writer, {}, () => writeName(writer, END))
  }

  function writeProperty(writer: BitWriter, name: string, property: Draft): void {
    const type = checkedType(writer, property)
    const { value, opaque, native = type.hasNativeStruct } = property
    const isBool = property.type === 'BoolProperty' && !opaque
    const layout = opaque || isBool ? undefined : type.layout(native)
    const isStructArray = hasItemTag(property.type, type.name.parameters[0]?.name === 'StructProperty')
    if (name === END || name === '')
      writer.fail('invalid_value', `a property cannot have the name ${quote(name)}`)
    if (isBool && typeof value !== 'boolean')
      writer.within('value', () => writer.write(bool8, value as boolean))
    if (!isStructArray && property.itemTag !== undefined) refuseDetail(writer, 'itemTag')
    if (!(isStructArray && opaque) && property.count !== undefined) refuseDetail(writer, 'count')

    writeName(writer, name)
    const size = isBool ? 0 : layout?.size
    const marker = writeTag(writer, dialect, {
      type: type.name,
      details: property,
      size,
      isTrue: isBool && value === true,
      native,
    })
    const start = writer.bitOffset
    if (isStructArray) writeStructArray(writer, name, property, type, layout?.item)
    else if (opaque) writer.within('opaque', () => writer.writeBytes(opaque))
    else if (layout) writer.write(layout.fields, property as Fields)
    marker?.fill(bytesSince(writer, start))
  }

  function checkedType(writer: BitWriter, property: Draft): TypeInfo {
    for (const key in property)
      if (!KEYS.has(key)) writer.within(key, () => writer.fail('invalid_value', 'is not a key of a property'))
    const { type: name, of, opaque, native } = property
    if (typeof name !== 'string') writer.within('type', () => wrongType('a string', name))
    if (of !== undefined && typeof of !== 'string') writer.within('of', () => wrongType('a string', of))
    if (native !== undefined && typeof native !== 'boolean')
      writer.within('native', () => wrongType('a boolean', native))
    const type = catalog.typeInfo(name, of)
    if (opaque === undefined && type.opaqueBecause)
      writer.fail('unknown_tag', `${type.opaqueBecause}, so it needs "opaque" bytes`)
    if (opaque !== undefined && property.value !== undefined) refuseDetail(writer, 'value')
    if (opaque !== undefined && !(type.opaqueBecause || type.hasStruct || property.skipped))
      refuseDetail(writer, 'opaque')
    if (property.skipped && opaque?.length !== 0) refuseDetail(writer, 'skipped')
    if (property.removed !== undefined && (opaque || !isKeyed(name))) refuseDetail(writer, 'removed')
    return type
  }

  function writeStructArray(
    writer: BitWriter,
    name: string,
    { value, opaque, count, itemTag = {} }: Draft,
    type: TypeInfo,
    item: Codec<unknown> | undefined,
  ): void {
    if (item && !Array.isArray(value)) writer.within('value', () => wrongType('an array', value))
    const items = value as unknown[]
    writer.within(item ? 'value' : 'count', () => writer.write(u32, item ? items.length : count!))
    const marker = writer.within('itemTag', () => {
      writeName(writer, checkObject(itemTag).name ?? name)
      const source = {
        type: type.name.parameters[0]!,
        details: itemTag,
        size: undefined,
        isTrue: false,
        native: false,
      }
      return writeTag(writer, dialect, source)!
    })
    const start = writer.bitOffset
    if (item) writer.within('value', () => writer.write(array(item, { length: items.length }), items))
    else writer.within('opaque', () => writer.writeBytes(opaque!))
    marker.fill(bytesSince(writer, start))
  }

  return whole
}

function draftOf({ type, native }: Reading, fields: Partial<Draft>): Draft {
  const { of, name } = type
  const property = of === undefined ? { type: name.name, ...fields } : { type: name.name, of, ...fields }
  if (native !== type.hasNativeStruct) property.native = native
  return property
}

function addDetails<T extends TagDetails>(target: T, { index, guid, overridable }: Tag): T {
  if (index !== undefined) target.index = index
  if (guid !== undefined) target.guid = guid
  if (overridable !== undefined) target.overridable = overridable
  return target
}

/** An unused key for a property. It is never integer-like, since JavaScript would move such a key to the front. */
function keyFor(taken: object, name: string, index: number | undefined, position: number): string {
  const wanted = index ? `${name}[${index}]` : name
  const isAwkward = wanted === '__proto__' || (wanted[0]! <= '9' && Number.isInteger(Number(wanted)))
  let key = isAwkward ? `${wanted}#${position}` : wanted
  while (Object.hasOwn(taken, key)) key += `#${position}`
  return key
}

/** The codec as a block of `size` bytes, so that a game's struct can read to the end of its value. */
function confined<T>(codec: Codec<T>, size: number): Codec<T> {
  return lengthPrefixed(codec, { length: literal(size) }) as Codec<T>
}

function checkSize(reader: BitReader, start: number, size: number): void {
  const used = (reader.bitOffset - start) / 8
  if (used !== size) reader.fail('wrong_length', `the value takes ${used} bytes, but its tag says ${size}`)
}

function bytesSince(writer: BitWriter, start: number): number {
  const size = (writer.bitOffset - start) / 8
  return Number.isInteger(size) ? size : writer.fail('wrong_length', 'the value does not take whole bytes')
}
