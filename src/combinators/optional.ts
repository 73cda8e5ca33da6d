import { unsignedNode } from '../codecs/integers.js'
import { literalNode } from '../codecs/tables.js'
import type { Codec, OptionalCodec } from '../core/codec.js'
import { UNION } from '../core/engines.js'
import { makeCodec, nodeOf } from '../core/make.js'
import type { Node, UnionNode } from '../core/node.js'

/**
 * A value or `undefined`: one presence bit, then the value. As a struct's field, it leaves no key when absent.
 *
 * @example const Aim = struct({ target: optional(u32) }) // { target?: number }
 */
export function optional<T>(codec: Codec<T>): OptionalCodec<T> {
  return makeCodec(orAbsent(nodeOf(codec, 'optional'), undefined), { presence: 'optional' as const })
}

/** A value or `null`: one presence bit, then the value. */
export function nullable<T>(codec: Codec<T>): Codec<T | null> {
  return makeCodec(orAbsent(nodeOf(codec, 'nullable'), null))
}

function orAbsent(node: Node, absent: undefined | null): UnionNode {
  return {
    kind: 'union',
    engine: UNION,
    tag: unsignedNode(1),
    by: { rule: 'absence', absent },
    cases: [
      { name: String(absent), code: 0, node: literalNode(absent) },
      { name: 'present', code: 1, node },
    ],
  }
}
