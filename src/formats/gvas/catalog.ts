import {
  array,
  bytes,
  custom,
  optional,
  sizeBounds,
  struct,
  u32,
  u8,
  type AnyCodec,
  type BitReader,
  type BitWriter,
  type Codec,
} from '../../index.js'
import { refuse } from '../checks.js'
import { nativeCodecs, simpleCodecs } from './builtins.js'
import type { Dialect } from './dialect.js'
import { memo } from './memo.js'
import type { GameStructs } from './options.js'
import { counted, orNull } from './primitives.js'
import { lookalike, parseParameters, quote, UNNAMED, type TypeName } from './type-name.js'

// From a property's type to the codec of its value.

/** What is known about a property type, and its codecs. */
export interface TypeInfo {
  readonly name: TypeName
  readonly of: string | undefined
  readonly hasStruct: boolean
  /** It holds a struct that is known to have a binary layout. */
  readonly hasNativeStruct: boolean
  /** It holds a struct of the game's that was given a codec, which may want to read to the end of the value. */
  readonly hasGameStruct: boolean
  /** The name of a struct in it that is not known, and so is most likely a list of properties. */
  readonly unknownStruct: string | undefined
  /** Why only the game can read it, or `undefined` if it can be decoded. */
  readonly opaqueBecause: string | undefined
  /** Without `native`, every struct is a list of properties. */
  readonly layout: (native: boolean) => Layout
}

/** The codecs that all types of one shape share, such as every array of property lists. */
export interface Layout {
  /** The codec of a property's value keys: `value`, and perhaps `removed`. */
  readonly fields: Codec<Fields>
  /** In bytes, if it never varies. */
  readonly size: number | undefined
  /** The codec of an item, for an array. */
  readonly item: Codec<unknown> | undefined
  /** The codec of each key of `fields`. JSON needs them apart, since it shows them among the property's other keys. */
  readonly parts: Parts
  /** Skips the same bytes as `fields` without decoding nested properties, to test a guess cheaply. */
  readonly skim: Codec<Fields>
}

export interface Fields {
  value: unknown
  removed?: unknown[] | 'all'
}

export interface Parts {
  readonly value: AnyCodec
  readonly removed?: AnyCodec
}

export interface Catalog {
  /** Throws for an invalid type. */
  readonly typeInfo: (type: string, of: string | undefined) => TypeInfo
  readonly nativeStructs: readonly string[]
}

const PARAMETER_COUNTS = /* @__PURE__ */ new Map([
  ['StructProperty', 1],
  ['ByteProperty', 0],
  ['ArrayProperty', 1],
  ['SetProperty', 1],
  ['OptionalProperty', 1],
  ['MapProperty', 2],
])

/** `list` reads a list of properties, and `skimList` passes over one. */
export function catalogOf(
  dialect: Dialect,
  gameStructs: GameStructs,
  list: AnyCodec,
  skimList: AnyCodec,
): Catalog {
  const simple = new Map<string, AnyCodec>(Object.entries(simpleCodecs(dialect)))
  const structs: Map<string, AnyCodec | 'opaque'> = new Map(
    Object.entries({ ...nativeCodecs(dialect, instanced), ...gameStructs }),
  )
  const skimmedInstance = nativeCodecs(dialect, () => restBytes).InstancedStruct
  const engineInstance = Object.hasOwn(gameStructs, 'InstancedStruct')
    ? undefined
    : structs.get('InstancedStruct')
  const layouts = memo((shape: string) => layoutOf(parseParameters(shape)[0]!))
  const types = memo((type: string) => memo((of: string | undefined) => describe(type, of)))
  const structNames = [...structs.keys()]

  function instanced(name: string): AnyCodec {
    const codec = structs.get(name) ?? list
    return codec === 'opaque' ? restBytes : codec
  }

  function describe(type: string, of: string | undefined): TypeInfo {
    const name = { name: type, parameters: parseParameters(of) }
    const leaves = leavesOf(name)
    const inside = leaves.filter(isStruct).map((leaf) => leaf.parameters[0]?.name ?? UNNAMED)
    const shapes = memo((native: boolean) => layouts(shapeOf(name, native)))
    return {
      name,
      of,
      hasStruct: inside.length > 0,
      hasNativeStruct: inside.some((each) => structs.has(each) || unnamedSize(each) > 0),
      hasGameStruct: inside.some((each) => Object.hasOwn(gameStructs, each)),
      unknownStruct: inside.find((each) => !structs.has(each) && !each.startsWith(UNNAMED)),
      opaqueBecause: leaves.map(whyOpaque).find(Boolean),
      layout: shapes,
    }
  }

  /** The types that hold no other, after checking the containers around them. */
  function leavesOf(type: TypeName, isItem = false): readonly TypeName[] {
    const { name, parameters } = type
    const count = PARAMETER_COUNTS.get(name) ?? 0
    const isUntyped = !dialect.mapTypes && isKeyed(name) && parameters.length === 0
    const isLegacyOptional = !dialect.completeTypes && name === 'OptionalProperty'
    const isLegacyItem = !dialect.completeTypes && isItem && isStruct(type)
    if (isUntyped || isLegacyOptional || isLegacyItem || count === 0) return [type]
    if (isStruct(type) ? parameters.length < count : parameters.length !== count)
      refuse('invalid_value', `${name} needs ${count === 1 ? 'a parameter' : 'two parameters'} in "of"`)
    return isStruct(type) ? [type] : parameters.flatMap((parameter) => leavesOf(parameter, true))
  }

  function whyOpaque(leaf: TypeName): string | undefined {
    const { name, parameters } = leaf
    if (simple.has(name) || name === 'ByteProperty') return undefined
    if (isStruct(leaf))
      return structs.get(parameters[0]?.name ?? UNNAMED) === 'opaque'
        ? 'its struct is set to be opaque'
        : undefined
    if (PARAMETER_COUNTS.has(name)) return `this version's ${name} is not decoded`
    const meant = lookalike(name, [...simple.keys(), ...PARAMETER_COUNTS.keys()])
    const problem = `${quote(name)} is not a known type`
    // A game may add types, and names them as the engine does.
    const isPlausible = name.endsWith('Property') && [...name].every((char) => char >= '0' && char <= 'z')
    if (isPlausible && !meant) return problem
    return refuse('unknown_tag', meant ? `${problem}, but ${meant} is` : problem)
  }

  /** A cache key: the type without the details that do not affect its bytes. A native struct becomes its index. */
  function shapeOf({ name, parameters }: TypeName, native: boolean): string {
    if (name === 'ByteProperty') return parameters.length > 0 ? 'EnumProperty' : name
    if (simple.has(name)) return name
    if (name !== 'StructProperty') return `${name}(${parameters.map((each) => shapeOf(each, native))})`
    const structName = parameters[0]?.name ?? UNNAMED
    if (native && structs.has(structName)) return `native(${structNames.indexOf(structName)})`
    return native && unnamedSize(structName) > 0 ? `bytes(${unnamedSize(structName)})` : 'list'
  }

  function layoutOf(shape: TypeName): Layout {
    const { fields, parts } = fieldsOf(shape, false)
    const { minBits, maxBits } = sizeBounds(fields)
    return {
      fields,
      size: minBits === maxBits && minBits % 8 === 0 ? minBits / 8 : undefined,
      item: shape.name === 'ArrayProperty' ? valueCodec(shape.parameters[0]!, false) : undefined,
      parts,
      skim: fieldsOf(shape, true).fields,
    }
  }

  function fieldsOf(shape: TypeName, skims: boolean): Pick<Layout, 'fields' | 'parts'> {
    if (!isKeyed(shape.name)) {
      const parts = { value: valueCodec(shape, skims) }
      return { fields: struct(parts) as Codec<Fields>, parts }
    }
    // Each part is built once, or a nested set would double the work at every level.
    const [key, value] = shape.parameters.map((parameter) => valueCodec(parameter, skims))
    return keyed(key!, value ? (struct({ key: key!, value }) as Codec<unknown>) : key!)
  }

  function valueCodec(shape: TypeName, skims: boolean): Codec<unknown> {
    const { name, parameters } = shape
    const inner = (): Codec<unknown> => valueCodec(parameters[0]!, skims)
    const choose = (): AnyCodec => {
      switch (name) {
        case 'list':
          return skims ? skimList : list
        case 'native': {
          const codec = structs.get(structNames[Number(parameters[0]!.name)]!) as AnyCodec
          return skims && codec === engineInstance ? skimmedInstance : codec
        }
        case 'bytes':
          return bytes({ length: Number(parameters[0]!.name) })
        case 'ByteProperty':
          return u8
        case 'ArrayProperty':
          return parameters[0]!.name === 'ByteProperty' ? bytes({ length: u32 }) : counted(inner())
        case 'OptionalProperty':
          return orNull(inner())
        case 'SetProperty':
        case 'MapProperty':
          return fieldsOf(shape, skims).fields
        default:
          return simple.get(name)!
      }
    }
    return choose() as Codec<unknown>
  }

  return { typeInfo: (type, of) => types(type)(of), nativeStructs: structNames }
}

const restBytes = /* @__PURE__ */ bytes({ length: 'rest' })

export function isKeyed(type: string): boolean {
  return type === 'SetProperty' || type === 'MapProperty'
}

function isStruct({ name }: TypeName): boolean {
  return name === 'StructProperty'
}

/** The size in a name such as `?12`, or else 0. */
export function unnamedSize(name: string): number {
  const size = name.startsWith(UNNAMED) ? Number(name.slice(1)) : 0
  return Number.isSafeInteger(size) ? size : 0
}

/** Stored in place of the count of removed keys, when the container replaces the class's default. */
export const REMOVE_ALL = 0xffffffff

/** A set or a map, which is stored as changes to the class's default: the keys to remove, then the items to add. */
function keyed(key: Codec<unknown>, item: Codec<unknown>): Pick<Layout, 'fields' | 'parts'> {
  const keys = counted(key)
  const items = counted(item)
  const readRemoved = (reader: BitReader): Fields['removed'] => {
    const count = reader.read(u32)
    if (count === 0) return undefined
    return count === REMOVE_ALL
      ? 'all'
      : reader.within('removed', () => reader.read(array(key, { length: count })))
  }
  const writeRemoved = (writer: BitWriter, removed: NonNullable<Fields['removed']>): void =>
    removed === 'all' ? writer.write(u32, REMOVE_ALL) : writer.write(keys, removed)
  const removedKeys = custom<NonNullable<Fields['removed']>>({
    name: 'removed',
    read: (reader) => readRemoved(reader) ?? [],
    write: writeRemoved,
    json: {
      to: (value, { toJson }) => (value === 'all' ? value : toJson(keys, value)),
      from: (json, { fromJson }) => (json === 'all' ? json : fromJson(keys, json)),
    },
  })
  const parts = { value: items, removed: optional(removedKeys) }
  const fields = custom<Fields>({
    name: 'changes',
    minBits: 64,
    json: struct(parts) as Codec<Fields>,
    read(reader) {
      const removed = readRemoved(reader)
      const value = reader.within('value', () => reader.read(items))
      return removed ? { value, removed } : { value }
    },
    write(writer, { value, removed = [] }) {
      writer.within('removed', () => writeRemoved(writer, removed))
      writer.within('value', () => writer.write(items, value as unknown[]))
    },
  })
  return { fields, parts }
}
