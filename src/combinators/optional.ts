import { demand } from '../bits/fault.js'
import { unsignedNode } from '../codecs/integers.js'
import { literalNode } from '../codecs/tables.js'
import type { AnyCodec, Codec, OptionalCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf, optionalCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import type { UnionNode } from '../schema/node.js'

/**
 * A value or `undefined`: one presence bit, then the value. As a struct's field, it leaves no key when absent.
 *
 * @example const Aim = struct({ target: optional(u32) }) // { target?: number }
 */
export function optional<T>(codec: Codec<T>): OptionalCodec<T> {
  return optionalCodec(orAbsent(codec, arguments[1], undefined, 'optional'))
}

/** A value or `null`: one presence bit, then the value. */
export function nullable<T>(codec: Codec<T>): Codec<T | null> {
  return makeCodec(orAbsent(codec, arguments[1], null, 'nullable'))
}

/**
 * The signatures above leave `{ tag }` out, and `withTag` is its typed form: with an overload, `pipe(optional)` would
 * lose its type. Whatever is no object is passed over, such as the index that `map` gives.
 */
function orAbsent(
  codec: AnyCodec,
  options: { readonly tag?: AnyCodec },
  absent: undefined | null,
  caller: string,
): UnionNode {
  const node = nodeOf(codec, caller)
  const given = options && typeof options === 'object' && knownOptions(options, caller, ['tag']).tag
  const tag = given ? nodeOf(given, caller, 'tag') : unsignedNode(1)
  const holdsBoth = (tag.kind === 'int' || tag.kind === 'varint') && tag.min <= 0 && tag.max > 0
  demand(holdsBoth, caller, 'tag must be a plain integer that holds 0 and 1')
  return runBy(UNION, {
    kind: 'union',
    tag,
    by: { rule: 'absence', absent },
    cases: [
      { name: String(absent), code: 0, node: literalNode(absent) },
      { name: 'present', code: 1, node },
    ],
  })
}
