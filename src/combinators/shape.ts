import { demand, show } from '../bits/fault.js'
import type { AnyCodec, Infer, OptionalCodec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { STRUCT } from '../runtime/kinds.js'
import { nodeOf, presenceOf } from '../runtime/make.js'
import { isCodec } from '../runtime/options.js'
import { extentOf } from '../schema/measure.js'
import { isDependent, type Field, type PlainField, type StructNode } from '../schema/node.js'

/** Codecs by name, in wire order. */
export interface Shape {
  readonly [name: string]: AnyCodec
}

/** Makes an intersection hover as one plain object. */
export type Flatten<T> = { [K in keyof T]: T[K] } & {}

// The first half fixes the order of the keys, and the second makes the required ones required.
type KeysOf<S> = {
  -readonly [K in keyof S as S[K] extends { readonly presence: 'filler' } ? never : K]?: unknown
} & {
  -readonly [K in keyof S as S[K] extends { readonly presence: string } ? never : K]: unknown
}

type FieldValue<C> = C extends { readonly presence: 'optional' } & OptionalCodec<infer T>
  ? T
  : C extends AnyCodec
    ? Infer<C>
    : never

type ValuesAt<S, Keys> = { [K in keyof Keys]: FieldValue<S[K & keyof S]> } & {}

/** The value of a struct with these fields. */
export type ShapeValue<S> = ValuesAt<S, KeysOf<S>>

/** @internal An object's entries in source order. Refuses names that JavaScript would move or swallow. */
export function entriesOf<V>(named: Readonly<Record<string, V>>, caller: string): [string, V][] {
  const isObject = typeof named === 'object' && named !== null && !Array.isArray(named)
  demand(isObject, caller, `expected an object of names, got ${show(named)}`)
  // In a literal, `__proto__: codec` sets the prototype and makes no property.
  if (Object.getPrototypeOf(named)?.decodeOrThrow) checkName('__proto__', caller)
  demand(!isCodec(named), caller, 'expected an object of names, got a codec')
  const entries = Object.entries(named)
  for (const [name] of entries) checkName(name, caller)
  return entries
}

/** @internal */
export function checkName(name: string, caller: string): void {
  demand(typeof name === 'string', caller, `a name must be a string, got ${show(name)}`)
  demand(name !== '__proto__', caller, '__proto__ cannot be a name')
  demand(
    String(Number(name) >>> 0) !== name,
    caller,
    `${show(name)} cannot be a name: JavaScript reorders integer keys`,
  )
}

/** @internal */
export function fieldOf(key: string, codec: AnyCodec, caller: string): PlainField {
  const node = nodeOf(codec, caller, key)
  const presence = presenceOf(codec)
  const isInherited = presence === 'optional' && key in Object.prototype
  demand(!isInherited, caller, `${key} cannot be optional: every object inherits one`)
  return { key, node, presence }
}

/** @internal */
export function fieldsOf(shape: Shape, caller: string): PlainField[] {
  return entriesOf(shape, caller).map(([key, codec]) => fieldOf(key, codec, caller))
}

/**
 * @internal A struct's node. Refuses fields that a reader could not tell apart. A caller that adds a mask or a
 * dependent field passes the engine for it.
 */
export function structNode(
  fields: readonly Field[],
  caller: string,
  { tuple = false, maskBits = 0 }: Partial<StructNode> = {},
  engine: Engine<StructNode> = STRUCT,
): StructNode {
  const keys = new Set<string | number>()
  let greedy: Field | undefined
  for (const field of fields) {
    demand(!keys.has(field.key), caller, `there is already a field named ${field.key}`)
    keys.add(field.key)
    const extent = isDependent(field) ? field.known?.extent : extentOf(field.node)
    if (greedy && extent?.maxBits !== 0) {
      demand(false, caller, `${field.key} cannot follow ${greedy.key}, which takes the rest of the input`)
    }
    if (extent?.greedy) greedy = field
  }
  return runBy(engine, { kind: 'struct', tuple, maskBits, fields })
}
