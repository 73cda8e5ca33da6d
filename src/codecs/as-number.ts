import { demand, fail, wrongType } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { Node } from '../schema/node.js'

/**
 * The bits of a codec of bigints, with numbers as the values. Beyond the safe integers it is `out_of_range`.
 *
 * @example const Entries = array(Entry, { length: asNumber(u64) })
 */
export function asNumber(codec: Codec<bigint>): Codec<number> {
  noOptions('asNumber', arguments[1])
  const node = nodeOf(codec, 'asNumber')
  demand(node.kind !== 'int' && node.kind !== 'varint', 'asNumber', 'the values are numbers already')
  return makeCodec(numberNode(node))
}

/** @internal */
export function numberNode(bigints: Node): Node {
  return mapNode('number', bigints, {
    decode: (value) => checkSafe(Number(value), value),
    encode: (value) =>
      Number.isInteger(value) ? BigInt(checkSafe(value as number, value)) : wrongType('an integer', value),
  })
}

function checkSafe(value: number, exact: unknown): number {
  if (Number.isSafeInteger(value)) return value
  // Printing a very long number in decimal takes far longer than reading it.
  return fail('out_of_range', `${Number.isFinite(value) ? exact : 'the value'} is beyond the safe integers`)
}
