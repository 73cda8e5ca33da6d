import {
  bind,
  blendAs,
  bool,
  extend,
  f32,
  imap,
  littleEndian,
  presentIf,
  struct,
  u8,
  type Codec,
} from '../../index.js'
import { since } from '../../replication/index.js'
import { checkObject } from '../checks.js'
import { networkGuid } from './integers.js'
import { netQuantize, type Vector } from './packed-vector.js'
import { netQuantizeNormal } from './rotation.js'
import { fName, int32, type FName } from './text.js'

/** `FHitResult`. The flags on the wire say which of the optional fields are there. */
export interface HitResult {
  blockingHit: boolean
  startPenetrating: boolean
  time: number
  location: Vector
  normal: Vector
  /** Absent when it is the same as `location`. */
  impactPoint?: Vector
  /** Absent when it is the same as `normal`. */
  impactNormal?: Vector
  traceStart: Vector
  traceEnd: Vector
  penetrationDepth?: number
  item?: number
  /** A network GUID, like `actor` and `component`. */
  physMaterial: number
  actor: number
  component: number
  bone: FName
  faceIndex?: number
  /** From version 17. */
  elementIndex?: number
}

/**
 * `FHitResult`, the outcome of a trace, with points in whole units. Decoding needs the version. An
 * `elementIndex` before version 17 is `invalid_value`.
 */
export const hitResult: Codec<HitResult> = /* @__PURE__ */ hitResultCodec()

function hitResultCodec(): Codec<HitResult> {
  const float = littleEndian(f32)
  const wire = struct({
    blockingHit: bool,
    startPenetrating: bool,
    noImpactPoint: bool,
    noImpactNormal: bool,
    noItem: bool,
    noFaceIndex: bool,
    noPenetrationDepth: bool,
    noElementIndex: since(17, bool, { default: true }),
    time: float,
    location: netQuantize,
    normal: netQuantizeNormal,
  }).pipe(
    bind('impactPoint', ({ noImpactPoint }) => presentIf(!noImpactPoint, netQuantize)),
    bind('impactNormal', ({ noImpactNormal }) => presentIf(!noImpactNormal, netQuantizeNormal)),
    extend({ traceStart: netQuantize, traceEnd: netQuantize }),
    bind('penetrationDepth', ({ noPenetrationDepth }) => presentIf(!noPenetrationDepth, float)),
    bind('item', ({ noItem }) => presentIf(!noItem, int32)),
    extend({ physMaterial: networkGuid, actor: networkGuid, component: networkGuid, bone: fName }),
    bind('faceIndex', ({ noFaceIndex }) => presentIf(!noFaceIndex, int32)),
    bind('elementIndex', ({ noElementIndex }) => presentIf(!noElementIndex, u8)),
  )
  const codec = wire.pipe(
    imap(
      ({
        noImpactPoint,
        noImpactNormal,
        noItem,
        noFaceIndex,
        noPenetrationDepth,
        noElementIndex,
        ...hit
      }): HitResult => hit,
      (hit) => ({
        ...checkObject(hit),
        noImpactPoint: hit.impactPoint === undefined,
        noImpactNormal: hit.impactNormal === undefined,
        noItem: hit.item === undefined,
        noFaceIndex: hit.faceIndex === undefined,
        noPenetrationDepth: hit.penetrationDepth === undefined,
        noElementIndex: hit.elementIndex === undefined,
      }),
    ),
  )
  // An absent impact point or normal still has a value, so it blends with one that is there.
  return codec.pipe(blendAs(codec.pipe(imap(withoutRepeats, withImpact))))
}

function withImpact(hit: HitResult): HitResult {
  return {
    ...hit,
    impactPoint: hit.impactPoint ?? hit.location,
    impactNormal: hit.impactNormal ?? hit.normal,
  }
}

function withoutRepeats({ impactPoint, impactNormal, ...hit }: HitResult): HitResult {
  return {
    ...hit,
    ...(impactPoint && differ(impactPoint, hit.location) && { impactPoint }),
    ...(impactNormal && differ(impactNormal, hit.normal) && { impactNormal }),
  }
}

function differ(a: Vector, b: Vector): boolean {
  return a.x !== b.x || a.y !== b.y || a.z !== b.z
}
