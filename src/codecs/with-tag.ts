import { demand } from '../bits/fault.js'
import type { AnyCodec, Codec, Wrapped } from '../runtime/codec.js'
import { checkCodes } from '../runtime/definition.js'
import { engineOf, runBy } from '../runtime/engines.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { prefixOf } from './sizing.js'

/**
 * `bool`, an `optional` or a `nullable`, with its bit stored as the 0 or 1 of `tag`. Another number is `unknown_tag`.
 *
 * @example
 * const bool32 = withTag(bool, u32)
 * const Pet = struct({ name: withTag(optional(string()), u8) })
 */
export function withTag<C extends AnyCodec>(codec: C, tag: Codec<number> | Codec<bigint>): Wrapped<C> {
  noOptions('withTag', arguments[2])
  const node = nodeOf(codec, 'withTag')
  demand(
    (node.kind === 'table' && node.values[1] === true) ||
      (node.kind === 'union' && node.by.rule === 'absence'),
    'withTag',
    'give bool, an optional or a nullable',
  )
  const stored = prefixOf(tag, 'withTag', 'the tag')
  checkCodes(stored, [0, 1], 'withTag')
  return wrapCodec(codec, runBy(engineOf(node), { ...node, tag: stored }))
}
