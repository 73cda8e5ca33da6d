import { unsignedNode } from '../codecs/integers.js'
import { literalNode } from '../codecs/tables.js'
import type { AnyCodec, Codec, Infer, OptionalCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf, optionalCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { UnionNode } from '../schema/node.js'

/**
 * A value or `undefined`: one presence bit, then the value. As a struct's field, it leaves no key when absent.
 * `withTag` stores the presence in a wider field, such as a whole byte.
 *
 * @example const Aim = struct({ target: optional(u32) }) // { target?: number }
 */
export function optional<T = never, C extends AnyCodec = never>(
  codec: Codec<T> | C,
): OptionalCodec<T | Infer<C>> {
  return optionalCodec(orAbsent(codec, arguments[1], undefined, 'optional'))
}

/** A value or `null`: one presence bit, then the value. */
export function nullable<T = never, C extends AnyCodec = never>(
  codec: Codec<T> | C,
): Codec<T | Infer<C> | null> {
  return makeCodec(orAbsent(codec, arguments[1], null, 'nullable'))
}

function orAbsent(codec: AnyCodec, extra: unknown, absent: undefined | null, caller: string): UnionNode {
  noOptions(caller, extra)
  const node = nodeOf(codec, caller)
  return runBy(UNION, {
    kind: 'union',
    tag: unsignedNode(1),
    by: { rule: 'absence', absent },
    cases: [
      { name: String(absent), code: 0, node: literalNode(absent) },
      { name: 'present', code: 1, node },
    ],
  })
}
