import { blendAs, quat, struct, tuple, unitVec3, vec2, vec3, vec4, type Codec } from '../../index.js'

/** `AZ::Vector2`. */
export interface Vector2 {
  x: number
  y: number
}

/** `AZ::Vector3`. */
export interface Vector3 extends Vector2 {
  z: number
}

/** `AZ::Vector4`, or `AZ::Quaternion`. */
export interface Vector4 extends Vector3 {
  w: number
}

/** The math types, as a 32-bit float for each component, in the order of the keys. */
export interface MathTypes {
  readonly vector2: Codec<Vector2>
  readonly vector3: Codec<Vector3>
  readonly vector4: Codec<Vector4>
  readonly quaternion: Codec<Vector4>
  readonly color: Codec<{ r: number; g: number; b: number; a: number }>
  readonly plane: Codec<{ normal: Vector3; distance: number }>
  /** Three columns. */
  readonly matrix3x3: Codec<[Vector3, Vector3, Vector3]>
  /** Four columns. */
  readonly matrix4x4: Codec<[Vector4, Vector4, Vector4, Vector4]>
  readonly transform: Codec<{ basisX: Vector3; basisY: Vector3; basisZ: Vector3; translation: Vector3 }>
  readonly aabb: Codec<{ min: Vector3; max: Vector3 }>
  readonly obb: Codec<{ position: Vector3; halfLengths: Vector3; rotation: Vector4 }>
}

/** The gap between 1 and the next 32-bit float. */
export const SINGLE_EPSILON = 2 ** -23

export function math(float: Codec<number>): MathTypes {
  const vector3 = vec3(float)
  const vector4 = vec4(float)
  const quaternion = quat(float)
  return {
    vector2: vec2(float),
    vector3,
    vector4,
    quaternion,
    color: struct({ r: float, g: float, b: float, a: float }),
    plane: struct({ normal: vector3.pipe(blendAs(unitVec3())), distance: float }),
    matrix3x3: tuple([vector3, vector3, vector3]),
    matrix4x4: tuple([vector4, vector4, vector4, vector4]),
    transform: struct({ basisX: vector3, basisY: vector3, basisZ: vector3, translation: vector3 }),
    aabb: struct({ min: vector3, max: vector3 }),
    obb: struct({ position: vector3, halfLengths: vector3, rotation: quaternion }),
  }
}
