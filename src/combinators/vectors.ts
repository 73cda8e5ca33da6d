import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { unchanged } from '../schema/conversions.js'
import type { PlainField } from '../schema/node.js'
import { structNode } from './shape.js'

/** `x` and `y`, each with the given codec. */
export function vec2<T = never, C extends AnyCodec = never>(
  component: Codec<T> | C,
): Codec<{ x: T | Infer<C>; y: T | Infer<C> }> {
  noOptions('vec2', arguments[1])
  return vector(component, 'xy', 'vec2')
}

/**
 * `x`, `y` and `z`, each with the given codec.
 *
 * @example const velocity = vec3(half) // 48 bits
 */
export function vec3<T = never, C extends AnyCodec = never>(
  component: Codec<T> | C,
): Codec<{ x: T | Infer<C>; y: T | Infer<C>; z: T | Infer<C> }> {
  noOptions('vec3', arguments[1])
  return vector(component, 'xyz', 'vec3')
}

/** `x`, `y`, `z` and `w`, each with the given codec. */
export function vec4<T = never, C extends AnyCodec = never>(
  component: Codec<T> | C,
): Codec<{ x: T | Infer<C>; y: T | Infer<C>; z: T | Infer<C>; w: T | Infer<C> }> {
  noOptions('vec4', arguments[1])
  return vector(component, 'xyzw', 'vec4')
}

/**
 * A quaternion as its four components, neither checked nor normalized. It has the bytes of `vec4`, but
 * interpolates as a rotation.
 *
 * @example const rotation = quat(f32) // 128 bits
 */
export function quat(component: Codec<number>): Codec<{ x: number; y: number; z: number; w: number }> {
  noOptions('quat', arguments[1])
  const child = vector(component, 'xyzw', 'quat').node
  return makeCodec(mapNode('quaternion', child, { decode: unchanged, encode: unchanged }))
}

// Built from a list of keys. An object literal `{ x, y, z }` that held codecs would share its hidden class with the
// game's own vectors, and make V8 box their floats.
function vector<V>(component: AnyCodec, axes: string, caller: string): Codec<V> {
  const node = nodeOf(component, caller)
  const fields = Array.from(axes, (key): PlainField => ({ key, node, presence: 'required' }))
  return makeCodec(structNode(fields, caller))
}
