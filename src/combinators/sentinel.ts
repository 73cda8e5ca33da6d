import type { BitCursor } from '../bits/cursor.js'
import { demand, fail, Fault } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import { BitWriter } from '../bits/writer.js'
import { knownOptions } from '../codecs/options.js'
import type { LengthOptions } from '../codecs/sizing.js'
import { writeAside } from '../core/aside.js'
import { backendOf, ITEM } from '../core/backend.js'
import type { AnyCodec, Codec, FillerCodec } from '../core/codec.js'
import { checkFits } from '../core/definition.js'
import { OPEN_LIST } from '../core/engines.js'
import { extentOf, fixedBitsOf, fixedExtent } from '../core/extent.js'
import { interpreter } from '../core/interpreter/index.js'
import { makeCodec, nodeOf, presenceOf } from '../core/make.js'
import type { Node, OpenLength } from '../core/node.js'
import { listNode } from './array.js'
import { lookBack } from './look-back.js'

/** Settings for {@link arrayUntil} and {@link arrayThrough}. */
export type SentinelOptions = Pick<LengthOptions, 'maxLength'>

/**
 * A list with no count: each item, then a terminator that is no part of the value. The terminator is a value
 * of the item's codec, or a filler such as `magic`. An item that would be read as it is `invalid_value`.
 *
 * @example
 * const indexes = arrayUntil(i16, -1)
 * const records = arrayUntil(Record, magic('END'))
 */
export function arrayUntil<T>(
  item: Codec<T>,
  terminator: FillerCodec | NoInfer<T>,
  options: SentinelOptions = {},
): Codec<T[]> {
  const node = nodeOf(item, 'arrayUntil', 'the item')
  const isFiller = terminator != null && presenceOf(terminator as AnyCodec) === 'filler'
  const marker = isFiller ? nodeOf(terminator as AnyCodec, 'arrayUntil') : node
  demand(!isFiller || fixedBitsOf(marker), 'arrayUntil', 'a filler needs a fixed size to be a terminator')
  const value = isFiller ? undefined : checkFits(node, terminator, 'arrayUntil', 'the terminator')
  return openList(node, atTerminator(marker, value), options, 'arrayUntil')
}

/**
 * A list with no count, which ends with the first item that passes a test and includes that item. A list that
 * lacks such an item, or goes on after it, is `invalid_value`.
 *
 * @example const chunks = arrayThrough(Chunk, (chunk) => chunk.type === 'IEND')
 */
export function arrayThrough<T>(
  item: Codec<T>,
  isLast: (item: NoInfer<T>) => boolean,
  options: SentinelOptions = {},
): Codec<T[]> {
  const node = nodeOf(item, 'arrayThrough', 'the item')
  demand(typeof isLast === 'function', 'arrayThrough', 'give a function that knows the last item')
  return openList(node, atLastItem(node, isLast as (item: unknown) => boolean), options, 'arrayThrough')
}

function openList<T>(item: Node, length: OpenLength, options: SentinelOptions, caller: string): Codec<T[]> {
  const { maxLength } = knownOptions(options, caller, ['maxLength'])
  return makeCodec({ ...listNode(item, { maxLength }, caller), engine: OPEN_LIST, length })
}

/** Bits in the order of the wire. */
interface Pattern {
  readonly bytes: Uint8Array
  readonly bits: number
}

function atTerminator(marker: Node, value: unknown): OpenLength {
  const patternFor = patternsOf(marker, value)
  const { bytes, bits } = patternFor(definitionCursor())
  demand(bits > 0, 'arrayUntil', 'the terminator takes no bits')
  return {
    rule: 'open',
    description: { type: 'terminator', bits, bytes: Array.from(bytes) },
    extent: { ...extentOf(marker), exact: true },
    hasMore(reader) {
      const start = reader.position
      if (takePattern(reader, patternFor(reader))) return false
      reader.position = start
      return true
    },
    finish(writer, _, starts) {
      const pattern = patternFor(writer)
      writer.putBits(pattern.bytes, 0, pattern.bits)
      // Bits are compared, not values: an item may round to the terminator, or form it with the next one.
      lookBack(writer, 0, (reader) =>
        starts.forEach((start, index) => {
          reader.position = start
          if (!takePattern(reader, pattern)) return
          throw new Fault('invalid_value', 'would be read as the end of the list', start, [index])
        }),
      )
    },
  }
}

/** A value's bits depend on the byte order and the version, which seldom differ from the last time. */
function patternsOf(marker: Node, value: unknown): (cursor: BitCursor) => Pattern {
  let last: (Pattern & Pick<BitCursor, 'bigEndian' | 'activeVersion'>) | undefined
  return (cursor) => {
    const { bigEndian, activeVersion } = cursor
    if (last?.bigEndian === bigEndian && last.activeVersion === activeVersion) return last
    const pattern = writeAside(marker, value, cursor, (aside) => ({
      bytes: aside.toBytes(),
      bits: aside.position,
    }))
    return (last = { ...pattern, bigEndian, activeVersion })
  }
}

function definitionCursor(): BitCursor {
  return Object.assign(new BitWriter(), { backend: interpreter })
}

/** Moves the reader, whatever the answer. */
function takePattern(reader: BitReader, { bytes, bits }: Pattern): boolean {
  for (let done = 0; done < bits; done += 8) {
    if (reader.take(Math.min(bits - done, 8)) !== bytes[done / 8]) return false
  }
  return true
}

function atLastItem(item: Node, isLast: (item: unknown) => boolean): OpenLength {
  const { exact } = extentOf(item)
  return {
    rule: 'open',
    description: { type: 'lastItem' },
    extent: fixedExtent(0),
    isLast,
    hasMore: (_, items) => items.length === 0 || !isLast(items[items.length - 1]),
    finish(writer, items, starts) {
      // The test must see an item as the reader will, so rounded if its codec rounds.
      const last = exact
        ? items.findIndex((each) => isLast(each))
        : lookBack(writer, starts[0] ?? 0, (reader) =>
            starts.findIndex(() => isLast(backendOf(reader).readerOf(item, ITEM)(reader))),
          )
      if (last < 0) fail('invalid_value', 'the list lacks the item that ends it')
      if (last === items.length - 1) return
      throw new Fault('invalid_value', 'ends the list, but more items follow', starts[last], [last])
    },
  }
}
