import { blendAs, quat, unitVec3, vec2, vec3, type Codec, type Endian } from '../../index.js'
import type { Engine } from './engine.js'
import { eulerQuaternion } from './euler.js'
import type { MathTypes, Vector2, Vector3, Vector4 } from './math.js'
import { unitQuaternion, unitVector } from './normalized.js'
import type { Quantizers } from './quantizers.js'
import {
  lumberyardRules,
  o3deRules,
  transformCompressor,
  type CompressedTransform,
  type LumberyardTransform,
} from './transform.js'

/** GridMate's compressed vectors, quaternions and transforms. */
export interface CompressedMath {
  /** Two of `half`. */
  readonly vec2Comp: Codec<Vector2>
  /** Three of `half`. */
  readonly vec3Comp: Codec<Vector3>
  /** Four of `half`. */
  readonly quatComp: Codec<Vector4>
  /** A unit vector in 8 to 40 bits. Of `x`, only the sign is stored. The length is not checked. */
  readonly vec3CompNorm: Codec<Vector3>
  /** A unit quaternion in 8 to 56 bits. Of `w`, only the sign is stored. The length is not checked. */
  readonly quatCompNorm: Codec<Vector4>
  /** A unit quaternion in 8 to 32 bits, as Euler angles that are truncated to steps of 1.40625°. */
  readonly quatCompNormQuantized: Codec<Vector4>
  /** 8 to 184 bits. A rotation or a scale within 0.001 of the identity is left out, as is a position of zero. */
  readonly transformCompressor: Codec<CompressedTransform>
}

type EitherTransform = {
  readonly transformCompressor: Codec<CompressedTransform> | Codec<LumberyardTransform>
}

export function compressedMath(
  { half, float16 }: Quantizers,
  { vector3 }: MathTypes,
  endian: Endian,
  engine: Engine,
): Omit<CompressedMath, keyof EitherTransform> & EitherTransform {
  const quatComp = quat(half)
  const component = float16(-1, 1)
  return {
    vec2Comp: vec2(half),
    vec3Comp: vec3(half),
    quatComp,
    vec3CompNorm: unitVector(component, `gridmate.vec3CompNorm(${endian})`).pipe(blendAs(unitVec3())),
    quatCompNorm: unitQuaternion(component, `gridmate.quatCompNorm(${endian})`).pipe(blendAs(quatComp)),
    quatCompNormQuantized: eulerQuaternion(engine).pipe(blendAs(quatComp)),
    transformCompressor:
      engine === 'lumberyard'
        ? transformCompressor(quatComp, vector3, lumberyardRules(half))
        : transformCompressor(quatComp, vector3, o3deRules(half)),
  }
}
