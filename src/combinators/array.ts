import { demand, fail } from '../bits/fault.js'
import { varuint } from '../codecs/integers.js'
import { knownLength, maxLengthOf, type LengthOptions } from '../codecs/sizing.js'
import type { Codec } from '../core/codec.js'
import { COUNTED_LIST, OPEN_LIST } from '../core/engines.js'
import { extentOf, fixedExtent } from '../core/extent.js'
import { makeCodec, nodeOf } from '../core/make.js'
import type { ListNode, Node, OpenLength } from '../core/node.js'

/**
 * A list: its length, then each item. Another count than a fixed `length` is `wrong_length`.
 *
 * @example const inventory = array(u16, { length: u8, maxLength: 40 })
 */
export function array<T>(item: Codec<T>, options: LengthOptions = {}): Codec<T[]> {
  return makeCodec(listNode(nodeOf(item, 'array', 'the item'), options, 'array'))
}

/** @internal */
export function listNode(item: Node, options: LengthOptions, caller: string): ListNode {
  const { length = varuint } = options
  const maxLength = maxLengthOf(options, caller)
  const { minBits, maxBits, greedy } = extentOf(item)
  demand(!greedy, caller, 'an item cannot take the rest of the input: wrap it in lengthPrefixed')
  if (length !== 'rest')
    return {
      kind: 'list',
      engine: COUNTED_LIST,
      item,
      length: knownLength(length, maxLength, caller),
      maxLength,
    }
  demand(minBits >= 8 || maxBits === Infinity, caller, `with 'rest', ${TOO_SMALL}`)
  return { kind: 'list', engine: OPEN_LIST, item, length: toTheEnd(), maxLength }
}

const TOO_SMALL = 'an item of less than 8 bits could not be told from the padding of the last byte'

function toTheEnd(): OpenLength {
  return {
    rule: 'open',
    description: { type: 'rest' },
    extent: { ...fixedExtent(0), greedy: true },
    hasMore: (reader) => reader.remainingBits >= 8,
    finish(writer, _, starts) {
      if (writer.position - (starts.at(-1) ?? -Infinity) < 8) fail('invalid_value', TOO_SMALL)
    },
  }
}
