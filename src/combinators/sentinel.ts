import { Ambient } from '../bits/ambient.js'
import type { BitCursor } from '../bits/cursor.js'
import { demand, fail, Fault, isFault } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import { putBits } from '../bits/writer.js'
import type { LengthOptions } from '../codecs/sizing.js'
import { bool } from '../codecs/tables.js'
import { terminatedListEmitters } from '../compiler/kinds/terminated-list.js'
import { bitsOf, type BitString } from '../runtime/aside.js'
import { ITEM } from '../runtime/backend.js'
import type { AnyCodec, Codec, FillerCodec, Infer } from '../runtime/codec.js'
import { checkCodes, checkFits } from '../runtime/definition.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { openListEngine, type Ending } from '../runtime/interpreter/list.js'
import { UNION } from '../runtime/kinds.js'
import { lookBack } from '../runtime/look-back.js'
import { makeCodec, nodeOf, presenceOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { outsideCall } from '../runtime/outside.js'
import { SMALL_BYTES } from '../runtime/shrink.js'
import { draftOf } from '../runtime/space.js'
import { backendOf } from '../runtime/warming.js'
import { childrenOf, hasFreePointer } from '../schema/children.js'
import { extentOf, fixedBitsOf } from '../schema/measure.js'
import type { ListNode, Node, OpenLength } from '../schema/node.js'
import { listNode } from './array.js'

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
  options?: SentinelOptions,
): Codec<T[]>
/** The same for a codec whose type is a union or unknown. */
export function arrayUntil<C extends AnyCodec>(
  item: C,
  terminator: FillerCodec | NoInfer<Infer<C>>,
  options?: SentinelOptions,
): Codec<Infer<C>[]>
export function arrayUntil(item: AnyCodec, terminator: unknown, options: SentinelOptions = {}): AnyCodec {
  const node = nodeOf(item, 'arrayUntil', 'the item')
  const isFiller = terminator != null && presenceOf(terminator as AnyCodec) === 'filler'
  const marker = isFiller ? nodeOf(terminator as AnyCodec, 'arrayUntil') : node
  demand(!isFiller || fixedBitsOf(marker), 'arrayUntil', 'a filler needs a fixed size to be a terminator')
  demand(
    terminator === undefined || !hasFreePointer(marker),
    'arrayUntil',
    'the only terminator that holds a pointer is an absent one',
  )
  const value = isFiller ? undefined : checkFits(node, terminator, 'arrayUntil', 'the terminator')
  demand(
    extentOf(marker).minBits > 0 || takesBits(marker, value),
    'arrayUntil',
    'the terminator takes no bits',
  )
  return openList(TERMINATED_LIST, node, { rule: 'terminator', node: marker, value }, options, 'arrayUntil')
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
  options?: SentinelOptions,
): Codec<T[]>
/** The same for a codec whose type is a union or unknown. */
export function arrayThrough<C extends AnyCodec>(
  item: C,
  isLast: (item: NoInfer<Infer<C>>) => boolean,
  options?: SentinelOptions,
): Codec<Infer<C>[]>
export function arrayThrough(
  item: AnyCodec,
  isLast: (item: never) => boolean,
  options: SentinelOptions = {},
): AnyCodec {
  const node = nodeOf(item, 'arrayThrough', 'the item')
  demand(typeof isLast === 'function', 'arrayThrough', 'give a function that knows the last item')
  const length: OpenLength = { rule: 'lastItem', isLast: isLast as (item: unknown) => boolean }
  return openList(LAST_ITEM_LIST, node, length, options, 'arrayThrough')
}

/** Settings for {@link arrayWhile}. */
export interface ArrayWhileOptions extends SentinelOptions {
  /** The codec of the flag, which is 1 or `true` before an item. Default: `bool`, one bit. */
  readonly flag?: Codec<boolean> | Codec<number> | undefined
}

/**
 * A list with no count: a "more" flag of 1 before each item, and one of 0 at the end. Any other is `unknown_tag`.
 *
 * @example const updates = arrayWhile(EntityUpdate, { flag: u8 })
 */
export function arrayWhile<C extends AnyCodec>(item: C, options: ArrayWhileOptions = {}): Codec<Infer<C>[]> {
  const { flag = bool, maxLength } = knownOptions(options, 'arrayWhile', ['flag', 'maxLength'])
  const given = nodeOf(flag, 'arrayWhile', 'flag')
  const isBoolean = given.kind === 'table' && typeof given.values[0] === 'boolean'
  const [end, more] = isBoolean
    ? [false, true].map((each) => given.codes[given.values.indexOf(each)])
    : [0, 1]
  const tag = isBoolean ? given.tag : given
  checkCodes(tag, [end, more], 'arrayWhile')
  const flagged = runBy(UNION, {
    kind: 'union',
    tag,
    cases: [{ name: 'more', code: more, node: nodeOf(item, 'arrayWhile', 'the item') }],
    by: { rule: 'function', pick: () => 0 },
  })
  const length: OpenLength = { rule: 'terminator', node: tag, value: end }
  return openList(TERMINATED_LIST, flagged, length, { maxLength }, 'arrayWhile')
}

function openList<T>(
  engine: Engine<ListNode>,
  item: Node,
  length: OpenLength,
  options: SentinelOptions,
  caller: string,
): Codec<T[]> {
  const { maxLength } = knownOptions(options, caller, ['maxLength'])
  return makeCodec(runBy(engine, { ...listNode(item, { maxLength }, caller), length }))
}

const TERMINATED_LIST = /* @__PURE__ */ Object.assign(/* @__PURE__ */ openListEngine(atTerminator), {
  emitters: terminatedListEmitters,
})
const LAST_ITEM_LIST = /* @__PURE__ */ openListEngine(atLastItem)

function atTerminator({ length }: ListNode): Ending {
  const { node, value } = length as OpenLength & { rule: 'terminator' }
  const patternFor = patternsOf(node, value)
  return {
    hasMore(reader) {
      const start = reader.position
      if (takePattern(reader, patternAhead(reader, patternFor))) return false
      reader.position = start
      return true
    },
    finish(writer, _, starts) {
      const pattern = patternFor(writer, Infinity)!
      putBits(writer, pattern.bytes, 0, pattern.bits)
      // Until an address space has found the offsets, its pointers hold zeros.
      const draft = draftOf(writer)
      if (draft && !draft.offsets && draft.targets.length > 0) return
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

/** Gives nothing, and stops early, if the bits take more than `maxBytes`. */
type PatternFor = (cursor: BitCursor, maxBytes: number) => BitString | undefined

/** The terminator belongs to the definition, so a call's limits on items and depth do not apply to it. */
const UNCOUNTED = { maxItems: Infinity, maxEmptyItems: Infinity, maxDepth: Infinity }

/** A value's bits depend on the byte order and the version, which seldom differ from the last time. */
function patternsOf(marker: Node, value: unknown): PatternFor {
  const mayVary = usesContext(marker)
  let last: (BitString & Pick<Ambient, 'bigEndian' | 'version'>) | undefined
  return (cursor, maxBytes) => {
    const { ambient } = cursor
    const { bigEndian, version } = ambient
    if (!mayVary && last?.bigEndian === bigEndian && last.version === version) return last
    const isTighter = maxBytes < ambient.maxBytes
    cursor.ambient = new Ambient(ambient, isTighter ? { ...UNCOUNTED, maxBytes } : UNCOUNTED)
    try {
      return (last = { ...bitsOf(marker, value, cursor), bigEndian, version })
    } catch (thrown) {
      if (isTighter && isFault(thrown) && thrown.reason.endsWith('(maxBytes)')) return undefined
      throw thrown
    } finally {
      cursor.ambient = ambient
    }
  }
}

/** Stops writing at the first byte, because the rest may be as long as the input claims. */
function takesBits(marker: Node, value: unknown): boolean {
  const pattern = outsideCall((writer) => patternsOf(marker, value)(writer, 0))
  return pattern?.bits !== 0
}

/** A terminator far longer than the rest of the input is not written out. */
function patternAhead(reader: ReadCursor, patternFor: PatternFor): BitString {
  // Twice the input, so that a stream tries again only a few times.
  const maxBytes = SMALL_BYTES + Math.ceil(reader.remainingBits / 4)
  return patternFor(reader, maxBytes) ?? reader.truncated(maxBytes * 8 + 1)
}

/** Moves the reader, whatever the answer. */
function takePattern(reader: ReadCursor, { bytes, bits }: BitString): boolean {
  for (let done = 0; done < bits; done += 8) {
    if (reader.take(Math.min(bits - done, 8)) !== bytes[done / 8]) return false
  }
  return true
}

function atLastItem({ item, length }: ListNode): Ending {
  const { isLast } = length as OpenLength & { rule: 'lastItem' }
  const { exact } = extentOf(item)
  return {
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

function usesContext(node: Node): boolean {
  return node.kind === 'contextual' || childrenOf(node).some(usesContext)
}
