import { demand, demandInteger } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { defaultOf } from '../runtime/definition.js'
import { CONDITIONAL_STRUCT, STRUCT } from '../runtime/kinds.js'
import { makeCodec, presenceOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { fieldsOf, structNode, type Shape, type ShapeValue } from './shape.js'

/** Settings for {@link sparse}. */
export interface SparseOptions<T> {
  /** The fields named here get a mask bit, in field order. The others are always written. */
  readonly defaults: { readonly [K in keyof T & string]?: T[K] }
  /** The mask's width. A set bit with no field is `invalid_value`. Default: one bit for each default. */
  readonly maskBits?: number | undefined
}

/**
 * A struct that leaves out the fields that are at their default, behind a presence mask. A field is at its
 * default when it would write the same bits, so −0 keeps its sign.
 *
 * @example const Offset = sparse({ x: f32, y: f32 }, { defaults: { x: 0, y: 0 }, maskBits: 8 })
 */
export function sparse<S extends Shape>(
  fields: S,
  options: SparseOptions<NoInfer<ShapeValue<S>>>,
): Codec<ShapeValue<S>> {
  const defaults = options?.defaults as Readonly<Record<string, unknown>> | undefined
  demand(typeof defaults === 'object' && defaults !== null, 'sparse', 'give the defaults, as { defaults }')
  const names = Object.keys(defaults)
  for (const name of names)
    demand(
      Object.hasOwn(fields, name) && presenceOf(fields[name]!) !== 'filler',
      'sparse',
      `${name} has a default but is no field`,
    )
  const { maskBits = names.length } = knownOptions(options, 'sparse', ['defaults', 'maskBits'])
  demandInteger('sparse', 'maskBits', maskBits, names.length)
  const withDefaults = fieldsOf(fields, 'sparse').map((field) =>
    Object.hasOwn(defaults, field.key)
      ? {
          ...field,
          byDefault: defaultOf(field.node, defaults[field.key], 'sparse', `the default of ${field.key}`),
        }
      : field,
  )
  return makeCodec(
    structNode(withDefaults, 'sparse', { maskBits }, maskBits > 0 ? CONDITIONAL_STRUCT : STRUCT),
  )
}
