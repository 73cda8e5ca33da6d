import { demand, toFault } from '../bits/fault.js'
import { borrowReader, returnReader } from '../bits/pool.js'
import type { AnyCodec, Wrapped } from '../core/codec.js'
import { FRAME } from '../core/engines.js'
import { fixedBitsOf } from '../core/extent.js'
import { nodeOf, wrapCodec } from '../core/make.js'
import type { CustomNode, Node, PlainField } from '../core/node.js'
import { bytesAt } from './look-back.js'

/**
 * Bit fields as network protocols and media formats draw them: the first field in the highest bits of the
 * first byte, and each field from its highest bit down. The codec must have a fixed size of whole bytes.
 *
 * @example const Start = msbFirst(struct({ version: bits(4), headerWords: bits(4) })) // 0x45 is 4 and 5
 */
export function msbFirst<C extends AnyCodec>(codec: C): Wrapped<C> {
  const child = nodeOf(codec, 'msbFirst')
  const bits = fixedBitsOf(child)
  demand(
    bits !== undefined,
    'msbFirst',
    'the codec must have a fixed size: choose among such codecs with bind',
  )
  demand(bits % 8 === 0, 'msbFirst', `${bits} bits are not whole bytes: add padding(${8 - (bits % 8)})`)
  const widths = widthsOf(child)
  // The child works on bits in the usual order, with every field at its true offset. Only the wire differs.
  return wrapCodec(codec, {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'msbFirst' },
    child,
    extent: (extent) => extent,
    write(writer, value, writeChild) {
      const { position, bigEndian } = writer
      writer.bigEndian = false
      writeChild(writer, value)
      writer.bigEndian = bigEndian
      writer.overwrite(position, reorder(bytesAt(writer, position, bits / 8), widths, 'toWire'), bits)
    },
    read(reader, readChild) {
      const start = reader.position
      reader.skipBits(bits)
      const aside = borrowReader()
      try {
        aside.open(reorder(bytesAt(reader, start, bits / 8), widths, 'fromWire'), reader.options)
        aside.follow(reader)
        aside.bigEndian = false
        return readChild(aside)
      } catch (thrown) {
        const fault = toFault(thrown, 0)
        fault.bitOffset! += start
        throw fault
      } finally {
        returnReader(aside)
      }
    },
  })
}

/** Turns each field around, and each byte of the wire. */
function reorder(
  source: Uint8Array,
  widths: readonly number[],
  direction: 'toWire' | 'fromWire',
): Uint8Array {
  const target = new Uint8Array(source.length)
  const sourceFlip = direction === 'toWire' ? 0 : 7
  let start = 0
  for (const width of widths) {
    for (let bit = 0; bit < width; bit++) {
      const from = (start + bit) ^ sourceFlip
      const to = (start + width - 1 - bit) ^ sourceFlip ^ 7
      target[to >>> 3]! |= ((source[from >>> 3]! >>> (from & 7)) & 1) << (to & 7)
    }
    start += width
  }
  return target
}

/** The runs of bits that each hold one number, in a node of a fixed size. */
function widthsOf(node: Node): readonly number[] {
  const bits = fixedBitsOf(node)!
  if (bits === 0) return []
  switch (node.kind) {
    case 'int':
    case 'float':
      return node.order === 'big' ? byteWidths(bits) : [bits]
    case 'grid':
      return [bits]
    case 'packed':
      return node.widths
    case 'table':
      return widthsOf(node.tag)
    case 'map':
      return widthsOf(node.child)
    case 'struct':
      if (node.maskBits > 0) break
      return (node.fields as readonly PlainField[]).flatMap((field) => widthsOf(field.node))
    case 'list': {
      if (node.length.rule !== 'fixed') break
      const item = widthsOf(node.item)
      return Array.from({ length: node.length.count }, () => item).flat()
    }
    case 'custom':
      if (node.description.type === 'custom') break
      return builtInWidths(node, bits)
  }
  const name = 'description' in node ? node.description.type : node.kind
  demand(false, 'msbFirst', `cannot tell where the fields of a ${name} part lie`)
}

function builtInWidths({ description }: CustomNode, bits: number): readonly number[] {
  const isOneNumber =
    description.type === 'padding' || (description.type === 'bigint' && description.order !== 'big')
  return isOneNumber ? [bits] : byteWidths(bits)
}

function byteWidths(bits: number): readonly number[] {
  return Array.from({ length: bits / 8 }, () => 8)
}
