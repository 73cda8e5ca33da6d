import { bind, blendAs, bool, imap, padding, presentIf, struct, vec3, type Codec } from '../../index.js'
import { checkObject } from '../checks.js'
import { SINGLE_EPSILON, type Vector3, type Vector4 } from './math.js'

/** O3DE's `AZ::Transform`, with one scale for all axes. */
export interface CompressedTransform {
  rotation: Vector4
  scale: number
  position: Vector3
}

/** Lumberyard's `AZ::Transform`, with a scale for each axis. */
export interface LumberyardTransform {
  rotation: Vector4
  scale: Vector3
  position: Vector3
}

/** The parts of `transformCompressor` that differ between the engines. */
interface TransformRules<Scale> {
  readonly scale: Codec<Scale>
  readonly unitScale: () => Scale
  readonly factorsOf: (scale: Scale) => unknown[]
  /** A rotation or a scale within this of the identity is left out. */
  readonly tolerance: number
  /** The name of the unused flag bits. It tells the layouts apart in fingerprints, which cannot see inside `bind`. */
  readonly spareFlags: string
}

export function o3deRules(half: Codec<number>): TransformRules<number> {
  return {
    scale: half,
    unitScale: () => 1,
    factorsOf: (scale) => [scale],
    tolerance: Math.fround(0.001),
    spareFlags: 'unused',
  }
}

export function lumberyardRules(half: Codec<number>): TransformRules<Vector3> {
  return {
    scale: vec3(half),
    unitScale: () => ({ x: 1, y: 1, z: 1 }),
    factorsOf: axesOf,
    tolerance: Math.fround(0.01),
    spareFlags: 'unusedInLumberyard',
  }
}

export function transformCompressor<Scale>(
  turn: Codec<Vector4>,
  point: Codec<Vector3>,
  { scale: factor, unitScale, factorsOf, tolerance, spareFlags }: TransformRules<Scale>,
): Codec<{ rotation: Vector4; scale: Scale; position: Vector3 }> {
  return struct({
    hasScale: bool,
    hasRotation: bool,
    hasPosition: bool,
    [spareFlags as 'unused']: padding(5),
  }).pipe(
    bind('rotation', ({ hasRotation }) => presentIf(hasRotation, turn)),
    bind('scale', ({ hasScale }) => presentIf(hasScale, factor)),
    bind('position', ({ hasPosition }) => presentIf(hasPosition, point)),
    imap(
      ({ rotation = { x: 0, y: 0, z: 0, w: 1 }, scale = unitScale(), position = { x: 0, y: 0, z: 0 } }) => ({
        rotation,
        scale,
        position,
      }),
      (value) => {
        const { rotation, scale, position } = checkObject(value)
        const hasScale = !areNear(factorsOf(scale), 1, tolerance)
        const hasRotation = !(areNear(axesOf(rotation), 0, tolerance) && areNear([rotation.w], 1, tolerance))
        const hasPosition = !areNear(axesOf(position), 0, SINGLE_EPSILON)
        return {
          hasScale,
          hasRotation,
          hasPosition,
          ...(hasRotation && { rotation }),
          ...(hasScale && { scale: scale as Exclude<Scale, undefined> }),
          ...(hasPosition && { position }),
        }
      },
    ),
    // A part that is left out is the identity, so it blends with one that is there.
    blendAs(struct({ rotation: turn, scale: factor, position: point })),
  )
}

/** False for a value that is not a number. Such a value is then written, and fails with its path. */
function areNear(values: readonly unknown[], target: number, tolerance: number): boolean {
  return values.every(
    (value) => typeof value === 'number' && Math.abs(Math.fround(value) - target) <= tolerance,
  )
}

function axesOf(vector: Vector3 | undefined): unknown[] {
  return [vector?.x, vector?.y, vector?.z]
}
