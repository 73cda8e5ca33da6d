export { marshalers, type Marshalers, type MarshalersOptions } from './marshalers.js'
export type { CompressedTransform } from './compressed.js'
export type { Vector2, Vector3, Vector4 } from './math.js'
