import { demand, demandInteger } from '../bits/fault.js'
import { bool } from '../codecs/tables.js'
import type { Codec } from '../runtime/codec.js'
import { makeCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { array } from './array.js'
import { checkName, fieldOf, structNode } from './shape.js'

/**
 * Named booleans, one bit each, the first name in the lowest bit.
 *
 * @example const Buttons = flags(['jump', 'fire', 'use']) // 3 bits
 */
export function flags<const Name extends string>(names: readonly Name[]): Codec<{ [K in Name]: boolean }> {
  noOptions('flags', arguments[1])
  demand(Array.isArray(names), 'flags', 'give an array of names')
  for (const name of names) checkName(name, 'flags')
  return makeCodec(
    structNode(
      names.map((name) => fieldOf(name, bool, 'flags')),
      'flags',
    ),
  )
}

/**
 * So many booleans, one bit each. Another count is `wrong_length`. For a count that varies, use `array(bool)`.
 *
 * @example const unlocked = bitSet(200)
 */
export function bitSet(length: number): Codec<boolean[]> {
  noOptions('bitSet', arguments[1])
  demandInteger('bitSet', 'the length', length, 0)
  return array(bool, { length })
}
