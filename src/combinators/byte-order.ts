import type { Endian } from '../bits/options.js'
import type { AnyCodec, Wrapped } from '../core/codec.js'
import { FRAME } from '../core/engines.js'
import { nodeOf, wrapCodec } from '../core/make.js'
import type { Node } from '../core/node.js'

/**
 * Makes big-endian, at any depth, each integer and float of whole bytes that states no byte order of its own,
 * lengths included. Bit fields (`bits`, `ranged`, `quantized`) have none.
 *
 * @example const Header = bigEndian(struct({ width: u32, gamma: f32 }))
 */
export function bigEndian<C extends AnyCodec>(codec: C): Wrapped<C> {
  return wrapCodec(codec, inOrder(nodeOf(codec, 'bigEndian'), 'big'))
}

/** Keeps a part little-endian inside `bigEndian`, or on a big-endian reader or writer. */
export function littleEndian<C extends AnyCodec>(codec: C): Wrapped<C> {
  return wrapCodec(codec, inOrder(nodeOf(codec, 'littleEndian'), 'little'))
}

function inOrder(node: Node, endian: Endian): Node {
  if (node.kind === 'int' || node.kind === 'float')
    return node.order === 'inherit' ? { ...node, order: endian } : node
  const isBig = endian === 'big'
  return {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'byteOrder', endian },
    child: node,
    extent: (child) => child,
    write(writer, value, writeChild) {
      const outer = writer.bigEndian
      writer.bigEndian = isBig
      writeChild(writer, value)
      writer.bigEndian = outer
    },
    read(reader, readChild) {
      const outer = reader.bigEndian
      reader.bigEndian = isBig
      const value = readChild(reader)
      reader.bigEndian = outer
      return value
    },
  }
}
