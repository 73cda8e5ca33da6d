// The value of a save. All of it is plain data.

/** A save file. `Body` is what the option `body` of `gvas` makes of the content. */
export interface SaveGame<Body = SaveContent> {
  /** The versions and the class. */
  header: SaveHeader
  /** All that follows the class name. */
  body: Body
}

/** The start of a save. Its versions decide the layout of all the rest. */
export interface SaveHeader {
  /** The version of this header's own layout. */
  saveVersion: 1 | 2 | 3
  /** Engine 4's version of how objects are stored. Engine 5 keeps it at 522. */
  packageVersion: number
  /** From save version 3. */
  packageVersionUE5?: number
  /** The engine that wrote the save. `build` is its changelist. */
  engine: { major: number; minor: number; patch: number; build: number; branch: string }
  /** From save version 2, like `customVersions`. */
  customVersionFormat?: 1 | 2 | 3
  /** The `key` is a GUID, or a number in format 2. Format 1 has a `name`. */
  customVersions?: { key: string | number; version: number; name?: string }[]
  /** The `SaveGame` class that was saved, such as `/Script/Game.Save`. */
  className: string
  /** Only there if a string of the header is not stored the usual way. Leave it as it is. */
  quirks?: Record<string, string>
}

/** All that follows the class name. */
export interface SaveContent {
  /** From engine 5.4, for an object that is saved as overrides of its defaults. */
  overrideOperation?: number
  /** The saved object's properties. The engine leaves out those that have their default value. */
  properties: Properties
  /** The bytes after the properties: four zeros, and whatever the game appends. */
  trailer: Uint8Array
}

/**
 * Properties by name, in the file's order. An item of a static array has a key such as `Slots[2]`, and a repeated
 * name one such as `Gold#1`.
 */
export interface Properties {
  [key: string]: Property
}

/** A value with its type. One that only the game can read has `opaque` bytes instead. */
export type Property =
  | { [Type in keyof SimpleValues]: Tagged<Type, SimpleValues[Type]> }[keyof SimpleValues]
  | Tagged<'ByteProperty', number | string>
  | Tagged<'StructProperty' | 'OptionalProperty', Value>
  | Tagged<'ArrayProperty', Value[] | Uint8Array>
  | SetProperty<Value>
  | MapProperty<Value, Value>
  | OpaqueProperty

/** A property of one `type`, with its value. */
export interface Tagged<Type, T> extends TagDetails {
  type: Type
  value: T
  opaque?: undefined
}

/** A `TSet`. */
export interface SetProperty<Item> extends Tagged<'SetProperty', Item[]> {
  /** Items to take out of the class's default. `'all'` replaces the default. */
  removed?: Item[] | 'all'
}

/** A `TMap`, as a list of entries in the file's order. */
export interface MapProperty<Key, T> extends Tagged<'MapProperty', { key: Key; value: T }[]> {
  /** Keys to take out of the class's default. `'all'` replaces the default. */
  removed?: Key[] | 'all'
}

/** A property that only the game can read, kept as its bytes. */
export interface OpaqueProperty extends TagDetails {
  /** It may also be a type of the game's own, or any type if `skipped`. */
  type: 'StructProperty' | 'ArrayProperty' | 'SetProperty' | 'MapProperty' | 'OptionalProperty'
  value?: undefined
  opaque: Uint8Array
  /** Before engine 5.4, how many structs an array has in `opaque`. */
  count?: number
}

/** What a property may have besides its type and value. Each key is there only when it is needed. */
export interface TagDetails {
  /** The type's parameters as Unreal prints them, such as `Vector` or `StrProperty,StructProperty(Door)`. */
  of?: string
  /** Default: the property's key. */
  name?: string
  /** The place in a static array. */
  index?: number
  /** Identifies a Blueprint variable, so that it can be renamed. */
  guid?: string
  overridable?: { operation: number; experimental: boolean }
  /**
   * Whether its structs have a binary layout, not a list of properties. Default: true for structs known to be binary.
   */
  native?: boolean
  /** The engine wrote the tag but left the value out. */
  skipped?: boolean
  /** Before engine 5.4, where the tag of an array's structs differs from the usual. */
  itemTag?: Pick<TagDetails, 'name' | 'index' | 'guid' | 'overridable'>
  /** How the file stored the strings and NaNs that would otherwise be written back differently. */
  quirks?: Record<string, string>
}

/** An item of a container, or a struct. The `object` may be a game's own struct. */
export type Value = PropertyValues[keyof PropertyValues] | object | null

/** The value of each property type and native struct, by its name. */
export interface PropertyValues extends SimpleValues, NativeValues {
  /** A byte that holds an enumerator's name counts as an `EnumProperty`. */
  ByteProperty: number
  /** A struct that has no binary layout. A binary one is listed under its own name, such as `Vector`. */
  StructProperty: Properties
}

export interface SimpleValues
  extends
    Record<`${'Int8' | 'Int16' | 'Int' | 'UInt16' | 'UInt32' | 'Float' | 'Double'}Property`, number>,
    Record<`${'Int64' | 'UInt64'}Property`, bigint>,
    Record<`${'Str' | 'Utf8Str' | 'AnsiStr' | 'Name' | 'Enum'}Property`, string>,
    Record<`${'Object' | 'Class' | 'Interface' | 'WeakObject' | 'LazyObject'}Property`, string>,
    Record<`${'Soft' | 'Asset'}${'Object' | 'Class'}Property`, SoftObjectPath>,
    Record<`Multicast${'' | 'Inline' | 'Sparse'}DelegateProperty`, Delegate[]> {
  BoolProperty: boolean
  TextProperty: Text
  DelegateProperty: Delegate
  FieldPathProperty: { path: string[]; owner: string }
}

export interface NativeValues
  extends
    Record<`Vector2${'D' | 'f' | 'd'}` | 'DeprecateSlateVector2D', Vector2>,
    Record<`${Integer32}${'Point' | 'Vector2'}`, Vector2>,
    Record<`Vector${'' | '3f' | '3d'}` | `Vector_NetQuantize${'' | 10 | 100 | 'Normal'}`, Vector3>,
    Record<`${Integer32}Vector`, Vector3>,
    Record<`${Integer64}${'Point' | 'Vector2'}`, Record<keyof Vector2, bigint>>,
    Record<`${Integer64}Vector`, Record<keyof Vector3, bigint>>,
    Record<`${Integer64}Vector4`, Record<keyof Vector4, bigint>>,
    Record<`Sphere${'' | '3f' | '3d'}`, { center: Vector3; radius: number }>,
    Record<`PerPlatform${'Int' | 'Float'}`, { cooked: boolean; value: number }>,
    Record<
      `Vector4${'' | 'f' | 'd'}` | `${'Quat' | 'Plane'}${'' | '4f' | '4d'}` | `${Integer32}Vector4`,
      Vector4
    >,
    Record<`Rotator${'' | '3f' | '3d'}`, { pitch: number; yaw: number; roll: number }>,
    Record<`Box${'' | '3f' | '3d'}`, Box<Vector3>>,
    Record<`Box2${'D' | 'f'}`, Box<Vector2>>,
    Record<`Matrix${'' | '44f' | '44d'}`, Vector4[]>,
    Record<'Color' | 'LinearColor', { r: number; g: number; b: number; a: number }>,
    Record<'DateTime' | 'Timespan', bigint>,
    Record<`Soft${'Object' | 'Class'}Path` | `String${'Asset' | 'Class'}Reference`, SoftObjectPath> {
  PerPlatformBool: { cooked: boolean; value: boolean }
  SimpleCurveKey: { time: number; value: number }
  /** One bit for each kind of agent. */
  NavAgentSelector: number
  TwoVectors: { v1: Vector3; v2: Vector3 }
  Guid: string
  FrameNumber: number
  GameplayTagContainer: string[]
  /** A `size` of 0 is no id. `type` is there from engine 4.20. */
  UniqueNetIdRepl: { size: number; type?: string; id?: string }
  RichCurveKey: Record<
    | `${'interp' | 'tangent' | 'tangentWeight'}Mode`
    | 'time'
    | 'value'
    | `${'arrive' | 'leave'}Tangent${'' | 'Weight'}`,
    number
  >
  /** `struct` is the path of the value's type. An empty one has the value `null`. */
  InstancedStruct: { struct: string; value: Value }
}

type Integer32 = `${'Int' | 'Uint'}${'' | 32}`
type Integer64 = `${'Int' | 'Uint'}64`

type Vector2 = { x: number; y: number }
type Vector3 = { x: number; y: number; z: number }
type Vector4 = { x: number; y: number; z: number; w: number }
type Box<Corner> = { min: Corner; max: Corner; isValid: number }
type Delegate = { object: string; function: string }

/** `subPath` is there from engine 4.18. From 5.1, `path` is only the package, and `asset` names what is in it. */
export type SoftObjectPath = { path: string; asset?: string; subPath?: string }

/** `FText`, which stores how it was made, so that it can be made again in another language. */
export interface Text {
  flags: number
  history: TextHistory
}

/** How a {@link Text} was made. */
export type TextHistory =
  | { type: 'None'; text?: string | null }
  | { type: 'Base'; namespace: string; key: string; text: string }
  | {
      type: 'NamedFormat' | 'ArgumentFormat'
      format: Text
      arguments: { name: string; value: TextArgument }[]
    }
  | { type: 'OrderedFormat'; format: Text; arguments: TextArgument[] }
  | ({ type: 'AsNumber' | 'AsPercent' } & FormattedNumber)
  | ({ type: 'AsCurrency'; currency: string } & FormattedNumber)
  | ({ type: 'AsDate'; dateStyle: number } & FormattedTime)
  | ({ type: 'AsTime'; timeStyle: number } & FormattedTime)
  | ({ type: 'AsDateTime'; dateStyle: number; timeStyle: number; pattern?: string } & FormattedTime)
  | { type: 'Transform'; source: Text; transform: number }
  | { type: 'StringTableEntry'; table: string; key: string }
  | { type: 'TextGenerator'; generator: string; data?: Uint8Array }

/** A value that a {@link Text} formats. */
export type TextArgument =
  | { type: 'Int' | 'UInt'; value: bigint }
  | { type: 'Float' | 'Double'; value: number }
  | { type: 'Text'; value: Text }
  | { type: 'Gender'; value?: bigint }

type FormattedTime = { ticks: bigint; timeZone: string; culture: string }

type FormattedNumber = {
  value: TextArgument
  options: {
    alwaysSign?: boolean
    useGrouping: boolean
    roundingMode: number
    minIntegralDigits: number
    maxIntegralDigits: number
    minFractionalDigits: number
    maxFractionalDigits: number
  } | null
  culture: string
}
