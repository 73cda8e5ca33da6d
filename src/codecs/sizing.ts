import { demand, demandInteger } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import type { BitWriter } from '../bits/writer.js'
import { backendOf, LENGTH } from '../core/backend.js'
import type { Codec } from '../core/codec.js'
import { countedExtent, fixedExtent, repetition, type Extent } from '../core/extent.js'
import { checkLength, writeLength } from '../core/length.js'
import { nodeOf } from '../core/make.js'
import type { Description, ListLength, Node } from '../core/node.js'
import { varuint } from './integers.js'
import { knownOptions } from './options.js'

/** A fixed number, a codec for a count in front, or `'rest'` for all that is left of the input or the block. */
export type Length = number | Codec<number> | 'rest'

/** How the length of a list, of bytes or of a string is known. */
export interface LengthOptions {
  /** Default: a `varuint` in front. */
  readonly length?: Length | undefined
  /** More than this is `limit_exceeded`, in both directions. Default: only the call's limits. */
  readonly maxLength?: number | undefined
}

/** @internal */
export function maxLengthOf(options: LengthOptions, caller: string): number {
  const { maxLength = Infinity } = knownOptions(options, caller, ['length', 'maxLength'])
  if (maxLength !== Infinity) demandInteger(caller, 'maxLength', maxLength, 0)
  return maxLength
}

/** @internal The node of a length in front of its content. */
export function prefixOf(length: Codec<number>, caller: string): Node {
  const node = nodeOf(length, caller, 'length')
  demand(node.kind !== 'float' && node.kind !== 'grid', caller, 'length must be a codec of integers')
  return node
}

/** @internal A length that is known before the content is read. */
export function knownLength(
  length: number | Codec<number>,
  maxLength: number,
  caller: string,
): Exclude<ListLength, { rule: 'open' }> {
  if (typeof length !== 'number') return { rule: 'prefix', node: prefixOf(length, caller) }
  demandInteger(caller, 'length', length, 0, maxLength)
  return { rule: 'fixed', count: length }
}

/** @internal The length rule of a run of equal units, such as bytes. */
export interface Sizing {
  readonly extent: Extent
  /** `length` is a number, `'prefix'` or `'rest'`. A `maxLength` is there only if one was given. */
  readonly description: Omit<Description, 'type'>
  readonly writeCount: (writer: BitWriter, count: number) => void
  readonly readCount: (reader: BitReader) => number
}

/** @internal */
export function sizingOf(options: LengthOptions, unitBits: number, caller: string): Sizing {
  const { length = varuint } = options
  const maxLength = maxLengthOf(options, caller)
  const unit = unitBits === 8 ? 'byte' : 'unit'
  const limit = maxLength === Infinity ? {} : { maxLength }
  if (length === 'rest') {
    return {
      extent: { ...repetition(fixedExtent(unitBits), 0, maxLength), greedy: true },
      description: { length, ...limit },
      writeCount: (_, count) => checkLength(count, unit, maxLength),
      readCount: (reader) => checkLength(Math.floor(reader.remainingBits / unitBits), unit, maxLength),
    }
  }
  const known = knownLength(length, maxLength, caller)
  if (known.rule === 'fixed') {
    return {
      extent: fixedExtent(known.count * unitBits),
      description: { length: known.count },
      writeCount: (_, count) => checkLength(count, unit, Infinity, known.count),
      readCount: () => known.count,
    }
  }
  const prefix = known.node
  return {
    extent: countedExtent(prefix, fixedExtent(unitBits), maxLength),
    description: { length: 'prefix', ...limit, parts: { length: prefix } },
    writeCount: (writer, count) =>
      writeLength(backendOf(writer).writerOf(prefix, LENGTH), writer, checkLength(count, unit, maxLength)),
    readCount: (reader) => checkLength(backendOf(reader).readerOf(prefix, LENGTH)(reader), unit, maxLength),
  }
}
