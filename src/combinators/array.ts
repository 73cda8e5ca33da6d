import { demand, fail } from '../bits/fault.js'
import { markRest } from '../bits/limits.js'
import { lengthOf, maxLengthOf, type ExtendedLengthOptions } from '../codecs/sizing.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { openListEngine } from '../runtime/interpreter/list.js'
import { LIST } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { extentOf } from '../schema/measure.js'
import type { ListNode, Node } from '../schema/node.js'

/**
 * A list: its length, then each item. Another count than a fixed `length` is `wrong_length`.
 *
 * @example const inventory = array(u16, { length: u8, maxLength: 40 })
 */
export function array<T = never, C extends AnyCodec = never>(
  item: Codec<T> | C,
  options: ExtendedLengthOptions = {},
): Codec<(T | Infer<C>)[]> {
  return makeCodec(listNode(nodeOf(item, 'array', 'the item'), options, 'array'))
}

/** @internal */
export function listNode(item: Node, options: ExtendedLengthOptions, caller: string): ListNode {
  const maxLength = maxLengthOf(options, caller)
  const { minBits, maxBits, greedy } = extentOf(item)
  demand(!greedy, caller, 'an item cannot take the rest of the input: wrap it in lengthPrefixed')
  const length = lengthOf(options.length, maxLength, caller)
  const isRest = length.rule === 'rest'
  demand(!isRest || minBits >= 8 || maxBits === Infinity, caller, `with 'rest', ${TOO_SMALL}`)
  return runBy(isRest ? REST_LIST : LIST, { kind: 'list', item, length, maxLength })
}

const TOO_SMALL = 'an item of less than 8 bits could not be told from the padding of the last byte'

const REST_LIST = /* @__PURE__ */ openListEngine(() => ({
  hasMore(reader, _, lastStart = -Infinity) {
    if (reader.remainingBits >= 8) return true
    if (reader.position - lastStart < 8) fail('invalid_value', TOO_SMALL)
    markRest(reader, 8)
    return false
  },
  finish(writer, _, starts) {
    if (writer.position - (starts.at(-1) ?? -Infinity) < 8) fail('invalid_value', TOO_SMALL)
    markRest(writer, 8)
  },
}))
