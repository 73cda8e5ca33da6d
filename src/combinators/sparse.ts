import { demand, demandInteger } from '../bits/fault.js'
import { padding } from '../codecs/fillers.js'
import type { Codec } from '../runtime/codec.js'
import { defaultOf } from '../runtime/definition.js'
import { CONDITIONAL_STRUCT, STRUCT } from '../runtime/kinds.js'
import { makeCodec, presenceOf } from '../runtime/make.js'
import { demandType, knownOptions } from '../runtime/options.js'
import { fieldOf, fieldsOf, structNode, type Shape, type ShapeValue } from './shape.js'

/** Settings for {@link sparse}. */
export interface SparseOptions<T> {
  /** The fields named here get a mask bit, in field order. The others are always written. */
  readonly defaults: { readonly [K in keyof T & string]?: T[K] }
  /** The mask's width. Default: one bit for each default. */
  readonly maskBits?: number | undefined
  /**
   * Refuse a set mask bit that has no field, as `invalid_value`. With `false` such bits are passed over, and are
   * written as zeros. Default: `true`.
   */
  readonly strict?: boolean | undefined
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
  const { maskBits = names.length, strict = true } = knownOptions(options, 'sparse', [
    'defaults',
    'maskBits',
    'strict',
  ])
  demandType('sparse', 'strict', strict, 'boolean')
  demandInteger('sparse', 'maskBits', maskBits, names.length)
  const withDefaults = fieldsOf(fields, 'sparse').map((field) =>
    Object.hasOwn(defaults, field.key)
      ? {
          ...field,
          byDefault: defaultOf(field.node, defaults[field.key], 'sparse', `the default of ${field.key}`),
        }
      : field,
  )
  // Bits that are passed over are the end of the mask, so they are the same as padding in front of the fields.
  const ignoredBits = strict ? 0 : maskBits - names.length
  if (ignoredBits > 0)
    withDefaults.unshift(fieldOf('spare mask bits', padding(ignoredBits, { strict }), 'sparse'))
  const checkedBits = maskBits - ignoredBits
  return makeCodec(
    structNode(
      withDefaults,
      'sparse',
      { maskBits: checkedBits },
      checkedBits > 0 ? CONDITIONAL_STRUCT : STRUCT,
    ),
  )
}
