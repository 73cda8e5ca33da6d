import { demand, demandInteger } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { engineOf } from '../runtime/engines.js'
import { nodeOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import type { KnownLength, Node, RestLength } from '../schema/node.js'
import { varuint } from './integers.js'

/** A fixed number, a codec for a count in front, or `'rest'` for all that is left of the input or the block. */
export type Length = number | Codec<number> | 'rest'

/** How the length of a list, of bytes or of a string is known. */
export interface LengthOptions {
  /** Default: a `varuint` in front. */
  readonly length?: Length | undefined
  /** More than this is `limit_exceeded`, in both directions. Default: only the call's limits. */
  readonly maxLength?: number | undefined
}

/** {@link LengthOptions} whose count may also be stored as a bigint, as by `u64`. */
export interface ExtendedLengthOptions extends Omit<LengthOptions, 'length'> {
  /** Default: a `varuint` in front. A count beyond the safe integers is `out_of_range`. */
  readonly length?: Length | Codec<bigint> | undefined
}

/** @internal */
export function maxLengthOf(options: ExtendedLengthOptions, caller: string): number {
  const { maxLength = Infinity } = knownOptions(options, caller, ['length', 'maxLength'])
  if (maxLength !== Infinity) demandInteger(caller, 'maxLength', maxLength, 0)
  return maxLength
}

/** @internal The node of a length in front of its content. */
export function prefixOf(length: Codec<number> | Codec<bigint>, caller: string, name = 'length'): Node {
  const node = countOf(length, caller, name)
  const isReal = node.kind === 'float' || node.kind === 'half' || node.kind === 'grid'
  demand(!isReal, caller, `${name} must be a codec of integers`)
  return node
}

/** @internal The node of a codec that is to hold counts or ids. */
export function countOf(codec: Codec<number> | Codec<bigint>, caller: string, name: string): Node {
  const node = nodeOf(codec, caller, name)
  let core = node
  while (core.kind === 'frame' || (core.kind === 'map' && core.conversion === 'refinement')) core = core.child
  // False only if the kind of node rules out integers.
  const mayBeInteger =
    core.kind === 'table' ? core.values.some(Number.isInteger) : !NEVER_INTEGERS.includes(core.kind)
  demand(mayBeInteger, caller, `${name} must be a codec of integers`)
  return engineOf(core).asCount?.(node) ?? node
}

const NEVER_INTEGERS: readonly Node['kind'][] = [
  'packed',
  'text',
  'bytes',
  'delimited',
  'charArray',
  'typedArray',
  'struct',
  'list',
  'lengthSlot',
]

/** @internal */
export function lengthOf(
  length: Length | Codec<bigint> = varuint,
  maxLength: number,
  caller: string,
): KnownLength | RestLength {
  if (length === 'rest') return { rule: 'rest' }
  if (typeof length !== 'number') return { rule: 'prefix', node: prefixOf(length, caller) }
  demandInteger(caller, 'length', length, 0, maxLength)
  return { rule: 'fixed', count: length }
}
