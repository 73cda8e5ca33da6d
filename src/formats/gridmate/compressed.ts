import {
  bind,
  blendAs,
  bool,
  imap,
  padding,
  presentIf,
  quat,
  struct,
  unitVec3,
  vec2,
  vec3,
  type Codec,
  type Endian,
} from '../../index.js'
import { checkObject } from '../checks.js'
import type { MathTypes, Vector2, Vector3, Vector4 } from './math.js'
import { unitQuaternion, unitVector } from './normalized.js'
import type { Quantizers } from './quantizers.js'

/** An `AZ::Transform`, with one scale for all axes. */
export interface CompressedTransform {
  rotation: Vector4
  scale: number
  position: Vector3
}

/** The math types in fewer bits. */
export interface CompressedMath {
  /** Two of `half`. */
  readonly vec2Comp: Codec<Vector2>
  /** Three of `half`. */
  readonly vec3Comp: Codec<Vector3>
  /** Four of `half`. */
  readonly quatComp: Codec<Vector4>
  /** A unit vector in 8 to 40 bits. Only the sign of `x` travels, and the length is not checked. */
  readonly vec3CompNorm: Codec<Vector3>
  /** A unit quaternion in 8 to 56 bits. Only the sign of `w` travels, and the length is not checked. */
  readonly quatCompNorm: Codec<Vector4>
  /** 8 to 184 bits. A rotation or a scale within 0.001 of the identity is left out, as is a position of zero. */
  readonly transformCompressor: Codec<CompressedTransform>
}

const TOLERANCE = /* @__PURE__ */ Math.fround(0.001)
const SINGLE_EPSILON = 2 ** -23

export function compressedMath(
  { half, float16 }: Quantizers,
  { vector3 }: MathTypes,
  endian: Endian,
): CompressedMath {
  const quatComp = quat(half)
  const component = float16(-1, 1)
  return {
    vec2Comp: vec2(half),
    vec3Comp: vec3(half),
    quatComp,
    vec3CompNorm: unitVector(component, `gridmate.vec3CompNorm(${endian})`).pipe(blendAs(unitVec3())),
    quatCompNorm: unitQuaternion(component, `gridmate.quatCompNorm(${endian})`).pipe(blendAs(quatComp)),
    transformCompressor: transform(quatComp, half, vector3),
  }
}

function transform(
  turn: Codec<Vector4>,
  factor: Codec<number>,
  point: Codec<Vector3>,
): Codec<CompressedTransform> {
  return struct({ hasScale: bool, hasRotation: bool, hasPosition: bool, unused: padding(5) }).pipe(
    bind('rotation', ({ hasRotation }) => presentIf(hasRotation, turn)),
    bind('scale', ({ hasScale }) => presentIf(hasScale, factor)),
    bind('position', ({ hasPosition }) => presentIf(hasPosition, point)),
    imap(
      ({ rotation = { x: 0, y: 0, z: 0, w: 1 }, scale = 1, position = { x: 0, y: 0, z: 0 } }) => ({
        rotation,
        scale,
        position,
      }),
      (value) => {
        const { rotation, scale, position } = checkObject(value)
        const hasScale = !isNear(scale, 1, TOLERANCE)
        const hasRotation = !(isNearZero(rotation, TOLERANCE) && isNear(rotation.w, 1, TOLERANCE))
        const hasPosition = !isNearZero(position, SINGLE_EPSILON)
        return {
          hasScale,
          hasRotation,
          hasPosition,
          ...(hasRotation && { rotation }),
          ...(hasScale && { scale }),
          ...(hasPosition && { position }),
        }
      },
    ),
    // A part that is left out is the identity, so it blends with one that is there.
    blendAs(struct({ rotation: turn, scale: factor, position: point })),
  )
}

/** What is not a number is not near, so it gets written, which fails with its path. */
function isNear(value: unknown, target: number, tolerance: number): boolean {
  return typeof value === 'number' && Math.abs(Math.fround(value) - target) <= tolerance
}

function isNearZero(vector: Vector3 | undefined, tolerance: number): boolean {
  return [vector?.x, vector?.y, vector?.z].every((component) => isNear(component, 0, tolerance))
}
