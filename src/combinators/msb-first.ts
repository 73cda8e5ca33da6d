import { inByteOrder } from '../bits/ambient.js'
import { runUnder } from '../bits/cursor.js'
import { demand, toFault } from '../bits/fault.js'
import { overwrite } from '../bits/writer.js'
import { withReader } from '../runtime/aside.js'
import type { AnyCodec, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { bytesAt } from '../runtime/look-back.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { childrenOf } from '../schema/children.js'
import type { MsbFirstNode } from '../schema/frames.js'
import { forEachWidth, partWidths, piecesOf, type Widths } from '../schema/lanes.js'
import { fixedBitsOf, measureChild } from '../schema/measure.js'
import type { Node } from '../schema/node.js'

/**
 * Bit fields as network protocols and media formats draw them: the first field in the highest bits of the
 * first byte, and each field from its highest bit down. The codec must have a fixed size of whole bytes.
 *
 * @example const Start = msbFirst(struct({ version: bits(4), headerWords: bits(4) })) // 0x45 is 4 and 5
 */
export function msbFirst<C extends AnyCodec>(codec: C): Wrapped<C> {
  noOptions('msbFirst', arguments[1])
  const child = nodeOf(codec, 'msbFirst')
  const bits = fixedBitsOf(child)
  demand(
    bits !== undefined,
    'msbFirst',
    'the codec must have a fixed size: choose among such codecs with bind',
  )
  demand(bits % 8 === 0, 'msbFirst', `${bits} bits are not whole bytes: add padding(${8 - (bits % 8)})`)
  if (!widthsOf(child))
    demand(false, 'msbFirst', `cannot tell where the fields of a ${opaquePartOf(child)} part lie`)
  return wrapCodec(codec, runBy(MSB_FIRST, { kind: 'frame', frame: 'msbFirst', child }))
}

/** The child works on bits in the usual order, with every field at its true offset. Only the wire differs. */
const MSB_FIRST = /* @__PURE__ */ frameEngine<MsbFirstNode>(measureChild, ({ child }) => {
  const bits = fixedBitsOf(child)!
  const widths = widthsOf(child)!
  return {
    write(writer, value, writeChild) {
      const { position } = writer
      runUnder(writer, inByteOrder(writer.ambient, 'little'), writeChild, value)
      overwrite(writer, position, reorder(bytesAt(writer, position, bits / 8), widths, 'toWire'), bits)
    },
    read(reader, readChild) {
      const start = reader.position
      reader.skip(bits)
      try {
        return withReader(reorder(bytesAt(reader, start, bits / 8), widths, 'fromWire'), reader, (aside) =>
          runUnder(aside, inByteOrder(reader.ambient, 'little'), readChild),
        )
      } catch (thrown) {
        const fault = toFault(thrown, 0)
        fault.bitOffset! += start
        throw fault
      }
    },
  }
})

/** Reverses the bits of each field, and of each byte of the wire. */
function reorder(source: Uint8Array, widths: Widths, direction: 'toWire' | 'fromWire'): Uint8Array {
  const target = new Uint8Array(source.length)
  const sourceFlip = direction === 'toWire' ? 0 : 7
  let start = 0
  forEachWidth(widths, (width) => {
    for (let bit = 0; bit < width; bit++) {
      const from = (start + bit) ^ sourceFlip
      const to = (start + width - 1 - bit) ^ sourceFlip ^ 7
      target[to >>> 3]! |= ((source[from >>> 3]! >>> (from & 7)) & 1) << (to & 7)
    }
    start += width
  })
  return target
}

/** The runs of bits that each hold one number, in a node of a fixed size. */
function widthsOf(node: Node): Widths | undefined {
  return partWidths(node, undefined, (leaf, bits) => {
    switch (leaf.kind) {
      case 'int':
      case 'float':
      case 'half':
      case 'bigint':
        return leaf.order === 'big' ? piecesOf(bits, 8) : [bits]
      case 'typedArray':
        if (leaf.length.rule !== 'fixed') return undefined
        return piecesOf(bits, leaf.item.order === 'big' ? 8 : leaf.item.bits)
      case 'grid':
      case 'padding':
      case 'align':
        return [bits]
      case 'varint':
      case 'text':
      case 'bigVarint':
      case 'bytes':
      case 'delimited':
      case 'charArray':
      case 'magic':
      case 'lengthSlot':
      case 'detachedLength':
        return piecesOf(bits, 8)
      case 'kept':
      case 'custom':
        return undefined
    }
  })
}

/** Names the innermost part that hides its fields. */
function opaquePartOf(node: Node): string {
  const inner = childrenOf(node).find((child) => !widthsOf(child))
  if (node.kind === 'frame') return node.frame
  return inner && node.kind !== 'union' && node.kind !== 'select' ? opaquePartOf(inner) : node.kind
}
