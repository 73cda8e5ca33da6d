import { demand } from '../bits/fault.js'
import { unsignedNode } from '../codecs/integers.js'
import { literalNode } from '../codecs/tables.js'
import type { AnyCodec, Codec, Infer, OptionalCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf, optionalCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import type { UnionNode } from '../schema/node.js'

/** Settings for {@link optional} and {@link nullable}. */
export interface PresenceOptions {
  /** Holds 1 for a value and 0 for none. Any other is `unknown_tag`. Default: one bit. */
  readonly tag?: Codec<number> | undefined
}

/** What `codecs.map(optional)` passes. It is ignored. */
type MapIndex = number

/**
 * A value or `undefined`: one presence bit, then the value. As a struct's field, it leaves no key when absent.
 *
 * @example const Aim = struct({ target: optional(u32) }) // { target?: number }
 */
export function optional<T = never, C extends AnyCodec = never>(
  codec: Codec<T> | C,
  options?: PresenceOptions | MapIndex,
): OptionalCodec<T | Infer<C>> {
  return optionalCodec(orAbsent(codec, options, undefined, 'optional'))
}

/** A value or `null`: one presence bit, then the value. */
export function nullable<T = never, C extends AnyCodec = never>(
  codec: Codec<T> | C,
  options?: PresenceOptions | MapIndex,
): Codec<T | Infer<C> | null> {
  return makeCodec(orAbsent(codec, options, null, 'nullable'))
}

function orAbsent(
  codec: AnyCodec,
  options: PresenceOptions | MapIndex | undefined,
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
