import { demand } from '../bits/fault.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import type { Engine } from '../runtime/engines.js'
import { CONDITIONAL_STRUCT } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { Field, PlainField, StructNode } from '../schema/node.js'
import {
  checkName,
  fieldOf,
  fieldsOf,
  structNode,
  type Flatten,
  type Shape,
  type ShapeValue,
} from './shape.js'

/**
 * An object, as its fields one after the other in source order, with nothing between them. Other properties
 * of a value are ignored. Integer-like names and `__proto__` are refused.
 *
 * @example const Hit = struct({ target: u16, damage: bits(7), critical: bool }) // 24 bits
 */
export function struct<S extends Shape>(fields: S): Codec<ShapeValue<S>> {
  noOptions('struct', arguments[1])
  return makeCodec(structNode(fieldsOf(fields, 'struct'), 'struct'))
}

/**
 * An array of a fixed length whose items each have their own codec. Another length is `wrong_length`.
 *
 * @example const Cell = tuple([u8, u8])
 */
export function tuple<const Items extends readonly AnyCodec[]>(
  items: Items,
): Codec<{ -readonly [I in keyof Items]: Infer<Items[I]> }> {
  noOptions('tuple', arguments[1])
  demand(Array.isArray(items), 'tuple', 'give an array of codecs')
  const fields = items.map((item, key): PlainField => ({
    key,
    node: nodeOf(item, 'tuple', `item ${key}`),
    presence: 'required',
  }))
  return makeCodec(structNode(fields, 'tuple', { tuple: true }))
}

/**
 * Adds fields after a struct's own, as a subclass extends its base's serializer. The bytes start with the base's.
 *
 * @example const Boss = Enemy.pipe(extend({ phase: bits(2) }))
 */
export function extend<S extends Shape>(
  fields: S,
): <T extends object>(base: Codec<T>) => Codec<Flatten<T & ShapeValue<S>>> {
  noOptions('extend', arguments[1])
  const added = fieldsOf(fields, 'extend')
  return (base) => appendFields(base, added, 'extend')
}

/**
 * Adds a field to a struct, with a codec chosen from the fields before it. `choose` sees them as the reader
 * will, so rounded if their codecs round. It must be pure, and may build a new codec each time.
 *
 * @example
 * const Image = struct({ width: u8, height: u8 }).pipe(
 *   bind('pixels', ({ width, height }) => bytes({ length: width * height })),
 * )
 */
export function bind<T extends object, Name extends string, C extends AnyCodec>(
  name: Name extends keyof T ? never : Name,
  choose: (previous: Readonly<T>) => C,
): (base: Codec<T>) => Codec<Flatten<T & BoundValue<Name, C>>> {
  noOptions('bind', arguments[2])
  checkName(name, 'bind')
  demand(typeof choose === 'function', 'bind', 'give a function from the earlier fields to a codec')
  const field: Field = { key: name, choose: (previous) => fieldOf(name, choose(previous as T), 'bind') }
  return (base) => appendFields(base, [field], 'bind', CONDITIONAL_STRUCT)
}

/** The field is optional if any codec that may be chosen leaves no key. */
export type BoundValue<Name extends string, C extends AnyCodec> = [C] extends [
  { readonly presence: 'filler' },
]
  ? unknown
  : [Extract<C, { readonly presence: string }>] extends [never]
    ? { [K in Name]: Infer<C> }
    : { [K in Name]?: Exclude<Infer<C>, undefined> }

/** @internal */
export function appendFields<T>(
  base: AnyCodec,
  fields: readonly Field[],
  caller: string,
  engine?: Engine<StructNode>,
): Codec<T> {
  const node = nodeOf(base, caller, 'the base')
  demand(
    node.kind === 'struct' && !node.tuple,
    caller,
    'the base must be a struct: add fields before wrapping or converting it',
  )
  return makeCodec(structNode([...node.fields, ...fields], caller, node, engine))
}
