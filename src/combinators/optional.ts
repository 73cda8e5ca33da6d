import { unsignedNode } from '../codecs/integers.js'
import { literalNode } from '../codecs/tables.js'
import type { Codec, OptionalCodec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf, optionalCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { Node, UnionNode } from '../schema/node.js'

/**
 * A value or `undefined`: one presence bit, then the value. As a struct's field, it leaves no key when absent.
 *
 * @example const Aim = struct({ target: optional(u32) }) // { target?: number }
 */
export function optional<T>(codec: Codec<T>): OptionalCodec<T> {
  noOptions('optional', arguments[1])
  return optionalCodec(orAbsent(nodeOf(codec, 'optional'), undefined))
}

/** A value or `null`: one presence bit, then the value. */
export function nullable<T>(codec: Codec<T>): Codec<T | null> {
  noOptions('nullable', arguments[1])
  return makeCodec(orAbsent(nodeOf(codec, 'nullable'), null))
}

function orAbsent(node: Node, absent: undefined | null): UnionNode {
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
