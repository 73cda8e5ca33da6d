import { swapBytes } from '../../bits/ieee.js'
import { isBigEndian } from '../../schema/codes.js'
import type { ByteOrder } from '../../schema/node.js'
import type { Sink, Source } from '../emitters.js'
import { call, type Expression } from '../form.js'

// A code of up to 64 bits, as a low word and perhaps a high one, in either byte order.

export function putWords(sink: Sink, bits: number, order: ByteOrder, ...words: Expression[]): void {
  const isBig = isBigEndian(order, sink)
  // Store both in variables first: a put may end the run, and its floats use the same scratch words.
  const pieces = words.map((word, index) => [sink.code.define('word', word), widthOf(bits, index)] as const)
  for (const [word, width] of isBig ? pieces.reverse() : pieces)
    sink.put(isBig ? call(swapBytes, word, width) : word, width)
}

export function takeWords(
  source: Source,
  bits: number,
  order: ByteOrder,
): [low: Expression, high?: Expression] {
  const isBig = isBigEndian(order, source)
  const take = (index: number): Expression => {
    const word = source.take(widthOf(bits, index))
    return isBig ? call(swapBytes, word, widthOf(bits, index)) : word
  }
  if (bits <= 32) return [take(0)]
  const first = take(isBig ? 1 : 0)
  return isBig ? [take(0), first] : [first, take(1)]
}

function widthOf(bits: number, index: number): number {
  return Math.min(bits - index * 32, 32)
}
