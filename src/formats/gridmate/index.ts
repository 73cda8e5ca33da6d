export {
  marshalers,
  type LumberyardMarshalers,
  type LumberyardMarshalersOptions,
  type Marshalers,
  type MarshalersOptions,
} from './marshalers.js'
export type { CompressedTransform, LumberyardTransform } from './transform.js'
export type { Vector2, Vector3, Vector4 } from './math.js'
