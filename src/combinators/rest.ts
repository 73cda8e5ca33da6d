import { wrongType } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import { markRest } from '../bits/limits.js'
import type { ReadCursor } from '../bits/reader.js'
import { loadBytes } from '../bits/runs.js'
import { putBits, type WriteCursor } from '../bits/writer.js'
import { bytes } from '../codecs/bytes.js'
import { custom } from '../codecs/custom.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { mapNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { unchanged } from '../schema/conversions.js'
import type { Node } from '../schema/node.js'
import { structNode } from './shape.js'

/** The value of {@link withRest}. */
export interface WithRest<T> {
  /** What the codec reads. */
  value: T
  /** All the bits that follow the value in its block, if there are any but padding. */
  rest?: Uint8Array
}

/**
 * A value and whatever it leaves unread of its block, which is written back after it. So a tool that knows an older
 * layout can edit a newer file and lose nothing.
 *
 * @example const Section = lengthPrefixed(withRest(Inventory), { length: u32 }) // { value, rest? }
 */
export function withRest<C extends AnyCodec>(codec: C): Codec<WithRest<Infer<C>>> {
  noOptions('withRest', arguments[1])
  return makeCodec(
    structNode(
      [
        { key: 'value', node: nodeOf(codec, 'withRest'), presence: 'required' },
        { key: 'rest', node: restNode(), presence: 'optional' },
      ],
      'withRest',
    ),
  )
}

/** Not `bytes`, which would drop the last few bits after a value that ends inside a byte. */
function restNode(): Node {
  const { node } = custom({
    name: 'rest',
    read: readRest,
    write: writeRest,
    examples: [undefined],
    json: bytes() as Codec<Uint8Array | undefined>,
  })
  // Bytes that start inside a byte may come back with the block's padding.
  const rest = mapNode('normalized', node, { decode: unchanged, encode: unchanged })
  return { ...rest, extent: { ...rest.extent, greedy: true } }
}

function readRest(reader: ReadCursor): Uint8Array | undefined {
  const bits = reader.remainingBits
  const whole = Math.floor(bits / 8)
  const rest = loadBytes(reader.bytes, reader.skip(whole * 8), whole, new Uint8Array(Math.ceil(bits / 8)))
  if (bits % 8 > 0) rest[whole] = reader.take(bits % 8)
  markRest(reader, 8)
  return whole > 0 || rest[0] ? rest : undefined
}

function writeRest(writer: WriteCursor, rest: Uint8Array | undefined): void {
  if (rest !== undefined && !isUint8Array(rest)) wrongType('a Uint8Array', rest)
  if (rest?.length) {
    // The last byte may have been read only up to the block's end.
    const gap = writer.gapTo(8)
    const isPartial = gap > 0 && rest.at(-1)! >>> gap === 0
    putBits(writer, rest, 0, rest.length * 8 - (isPartial ? 8 - gap : 0))
  }
  markRest(writer, 8)
}
