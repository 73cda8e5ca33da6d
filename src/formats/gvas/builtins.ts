import {
  array,
  bind,
  custom,
  i16,
  i32,
  i64,
  i8,
  lengthPrefixed,
  literal,
  magic,
  presentIf,
  recursive,
  string,
  struct,
  u16,
  u32,
  u64,
  u8,
  vec2,
  vec3,
  vec4,
  type AnyCodec,
  type Codec,
} from '../../index.js'
import { checkObject } from '../checks.js'
import type { Dialect } from './dialect.js'
import { memo } from './memo.js'
import { bool32, bool8, counted, double, float, guid } from './primitives.js'
import { fString, readString, writeString } from './strings.js'
import { textCodec } from './text.js'
import type { NativeValues, SimpleValues, SoftObjectPath } from './values.js'

// The engine's own types, without their tags. A save stores names and references to objects as strings.

type Codecs<T> = { readonly [Name in keyof T]: Codec<T[Name]> }

const utf8 = /* @__PURE__ */ string({ length: u32 })

/** The property types that have no other type inside them. */
export function simpleCodecs(dialect: Dialect): Codecs<SimpleValues> {
  const softPath = softPathCodec(dialect)
  const delegate = struct({ object: fString, function: fString })
  return {
    BoolProperty: bool8,
    Int8Property: i8,
    Int16Property: i16,
    IntProperty: i32,
    Int64Property: i64,
    UInt16Property: u16,
    UInt32Property: u32,
    UInt64Property: u64,
    FloatProperty: float,
    DoubleProperty: double,
    Utf8StrProperty: utf8,
    AnsiStrProperty: string({ encoding: 'latin1', length: u32 }),
    TextProperty: textCodec(dialect),
    ...each(['StrProperty', 'NameProperty', 'EnumProperty'], fString),
    ...each(['ObjectProperty', 'ClassProperty', 'InterfaceProperty', 'WeakObjectProperty'], fString),
    LazyObjectProperty: guid,
    ...each(
      ['SoftObjectProperty', 'SoftClassProperty', 'AssetObjectProperty', 'AssetClassProperty'],
      softPath,
    ),
    FieldPathProperty: struct({ path: counted(fString), owner: fString }),
    DelegateProperty: delegate,
    ...each(
      ['MulticastDelegateProperty', 'MulticastInlineDelegateProperty', 'MulticastSparseDelegateProperty'],
      counted(delegate),
    ),
  }
}

/** The structs that have a binary layout. `structNamed` gives the codec of any struct. */
export function nativeCodecs(
  dialect: Dialect,
  structNamed: (name: string) => AnyCodec,
): Codecs<NativeValues> {
  const real = dialect.doubleVectors ? double : float
  const rotator = (angle: Codec<number>) => struct({ pitch: angle, yaw: angle, roll: angle })
  const box = <T>(corner: Codec<T>) => struct({ min: corner, max: corner, isValid: u8 })
  const sphere = (part: Codec<number>) => struct({ center: vec3(part), radius: part })
  const perPlatform = <T>(value: Codec<T>) => struct({ cooked: bool32, value })
  const matrix = (cell: Codec<number>) => array(vec4(cell), { length: 4 })
  return {
    Vector2D: vec2(real),
    ...each(['Vector2f', 'DeprecateSlateVector2D'], vec2(float)),
    Vector2d: vec2(double),
    ...each(['Vector', 'Vector_NetQuantize', 'Vector_NetQuantizeNormal'], vec3(real)),
    ...each(['Vector_NetQuantize10', 'Vector_NetQuantize100'], vec3(real)),
    Vector3f: vec3(float),
    Vector3d: vec3(double),
    ...each(['Vector4', 'Quat', 'Plane'], vec4(real)),
    ...each(['Vector4f', 'Quat4f', 'Plane4f'], vec4(float)),
    ...each(['Vector4d', 'Quat4d', 'Plane4d'], vec4(double)),
    Rotator: rotator(real),
    Rotator3f: rotator(float),
    Rotator3d: rotator(double),
    Box: box(vec3(real)),
    Box3f: box(vec3(float)),
    Box3d: box(vec3(double)),
    Box2D: box(vec2(real)),
    Box2f: box(vec2(float)),
    Matrix: matrix(real),
    Matrix44f: matrix(float),
    Matrix44d: matrix(double),
    Sphere: sphere(real),
    Sphere3f: sphere(float),
    Sphere3d: sphere(double),
    TwoVectors: struct({ v1: vec3(real), v2: vec3(real) }),
    ...each(['IntPoint', 'Int32Point', 'IntVector2', 'Int32Vector2'], vec2(i32)),
    ...each(['UintPoint', 'Uint32Point', 'UintVector2', 'Uint32Vector2'], vec2(u32)),
    ...each(['IntVector', 'Int32Vector'], vec3(i32)),
    ...each(['UintVector', 'Uint32Vector'], vec3(u32)),
    ...each(['IntVector4', 'Int32Vector4'], vec4(i32)),
    ...each(['UintVector4', 'Uint32Vector4'], vec4(u32)),
    ...each(['Int64Point', 'Int64Vector2'], struct(each(['x', 'y'], i64))),
    ...each(['Uint64Point', 'Uint64Vector2'], struct(each(['x', 'y'], u64))),
    Int64Vector: struct(each(['x', 'y', 'z'], i64)),
    Uint64Vector: struct(each(['x', 'y', 'z'], u64)),
    Int64Vector4: struct(each(['x', 'y', 'z', 'w'], i64)),
    Uint64Vector4: struct(each(['x', 'y', 'z', 'w'], u64)),
    Color: struct({ b: u8, g: u8, r: u8, a: u8 }),
    LinearColor: struct({ r: float, g: float, b: float, a: float }),
    Guid: guid,
    ...each(['DateTime', 'Timespan'], i64),
    FrameNumber: i32,
    NavAgentSelector: u32,
    PerPlatformBool: perPlatform(bool32),
    PerPlatformInt: perPlatform(i32),
    PerPlatformFloat: perPlatform(float),
    SimpleCurveKey: struct({ time: float, value: float }),
    GameplayTagContainer: counted(fString),
    ...each(
      ['SoftObjectPath', 'SoftClassPath', 'StringAssetReference', 'StringClassReference'],
      softPathCodec(dialect),
    ),
    UniqueNetIdRepl: struct({ size: u32 }).pipe(
      bind('type', ({ size }) => presentIf(size > 0 && dialect.netIdTypes, fString)),
      bind('id', ({ size }) => presentIf(size > 0, fString)),
    ),
    RichCurveKey: struct({
      ...each(['interpMode', 'tangentMode', 'tangentWeightMode'], u8),
      ...each(['time', 'value', 'arriveTangent', 'arriveTangentWeight'], float),
      ...each(['leaveTangent', 'leaveTangentWeight'], float),
    }),
    InstancedStruct: instancedStruct(dialect, structNamed),
  }
}

function each<const Name extends string, T>(names: readonly Name[], codec: Codec<T>): Record<Name, Codec<T>> {
  return Object.fromEntries(names.map((name) => [name, codec])) as Record<Name, Codec<T>>
}

function softPathCodec({ subPaths, topLevelAssetPaths, utf8SubPaths }: Dialect): Codec<SoftObjectPath> {
  return struct({
    path: fString,
    asset: presentIf(topLevelAssetPaths, fString),
    subPath: presentIf(subPaths, utf8SubPaths ? utf8 : fString),
  })
}

/** A struct of any type: the type's path, a size and the value. At first a version byte came before them. */
function instancedStruct(
  dialect: Dialect,
  structNamed: (name: string) => AnyCodec,
): Codec<NativeValues['InstancedStruct']> {
  const version = magic([0])
  const sized = memo((codec: AnyCodec) => lengthPrefixed(codec, { length: u32 }) as Codec<object | null>)
  const nothing = literal(null)
  const valueOf = (path: string) => sized(path ? structNamed(path.slice(path.lastIndexOf('.') + 1)) : nothing)
  // `recursive` counts the depth, since one instance may hold another.
  return recursive(() =>
    custom<NativeValues['InstancedStruct']>({
      name: 'FInstancedStruct',
      minBits: 64,
      json: struct({ struct: string() }).pipe(bind('value', ({ struct: path }) => valueOf(path))) as Codec<
        NativeValues['InstancedStruct']
      >,
      read(reader) {
        if (!dialect.bareInstancedStructs) reader.read(version)
        const path = reader.within('struct', () => readString(reader))
        return { struct: path, value: reader.within('value', () => reader.read(valueOf(path))) }
      },
      write(writer, instance) {
        const { struct: path, value } = checkObject(instance)
        if (!dialect.bareInstancedStructs) writer.write(version, undefined)
        writer.within('struct', () => writeString(writer, path))
        writer.within('value', () => writer.write(valueOf(path), value as object))
      },
    }),
  )
}
