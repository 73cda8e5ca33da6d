import type { Endian } from '../bits/options.js'
import type { AnyCodec, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { SCOPE } from '../runtime/frames.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import type { Node } from '../schema/node.js'

/**
 * Makes big-endian, at any depth, each integer and float of whole bytes that states no byte order of its own,
 * lengths included. Bit fields (`bits`, `ranged`, `quantized`) have none.
 *
 * @example const Header = bigEndian(struct({ width: u32, gamma: f32 }))
 */
export function bigEndian<C extends AnyCodec>(codec: C): Wrapped<C> {
  noOptions('bigEndian', arguments[1])
  return wrapCodec(codec, inOrder(nodeOf(codec, 'bigEndian'), 'big'))
}

/** Keeps a part little-endian inside `bigEndian`, or on a big-endian reader or writer. */
export function littleEndian<C extends AnyCodec>(codec: C): Wrapped<C> {
  noOptions('littleEndian', arguments[1])
  return wrapCodec(codec, inOrder(nodeOf(codec, 'littleEndian'), 'little'))
}

function inOrder(node: Node, endian: Endian): Node {
  if (node.kind === 'int' || node.kind === 'float' || node.kind === 'half')
    return node.order === 'inherit' ? { ...node, order: endian } : node
  if (node.kind === 'varint') return node
  return runBy(SCOPE, { kind: 'frame', frame: 'byteOrder', endian, child: node })
}
