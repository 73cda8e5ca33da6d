import type { BitCursor } from '../bits/cursor.js'
import { demandOneOf, tagOf, wrongType } from '../bits/fault.js'
import { asBytes } from '../bits/input.js'
import { markRest } from '../bits/limits.js'
import { takeBytes } from '../bits/reader.js'
import type { AnyCodec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { countReader, countWriter } from '../runtime/interpreter/counts.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { isBigEndian } from '../schema/codes.js'
import { arrayClassOf, type TypedArrays } from '../schema/elements.js'
import { measureRun } from '../schema/measure.js'
import type { TypedArrayNode } from '../schema/node.js'
import { i64, u64 } from './bigints.js'
import type { BufferCodec } from './buffer-codec.js'
import { f32, f64 } from './floats.js'
import { byteOrderOf, i16, i32, i8, u16, u32, u8, type IntegerOptions } from './integers.js'
import { lengthOf, maxLengthOf, type ExtendedLengthOptions } from './sizing.js'

/** Settings for {@link typedArray}. Lengths count elements, and `endian` is theirs alone. */
export interface TypedArrayOptions extends ExtendedLengthOptions, IntegerOptions {}

const ITEMS: Readonly<Record<keyof TypedArrays, AnyCodec>> = {
  u8,
  i8,
  u16,
  i16,
  u32,
  i32,
  u64,
  i64,
  f32,
  f64,
}

/**
 * Many numbers of one type, moved as a block at any bit offset. The bytes are those of an `array` of them, except that
 * a NaN keeps its payload. Decoding copies them. An array of another class is `wrong_type`.
 *
 * @example const heights = typedArray('f32', { length: u32 }) // Float32Array
 */
export function typedArray<Element extends keyof TypedArrays>(
  element: Element,
  options: TypedArrayOptions = {},
): BufferCodec<TypedArrays[Element]> {
  demandOneOf('typedArray', 'the element', element, Object.keys(ITEMS))
  const { endian, ...lengths } = knownOptions(options, 'typedArray', ['length', 'maxLength', 'endian'])
  const maxLength = maxLengthOf(lengths, 'typedArray')
  const length = lengthOf(lengths.length, maxLength, 'typedArray')
  const plain = nodeOf(ITEMS[element], 'typedArray') as TypedArrayNode['item']
  const item = { ...plain, order: byteOrderOf('typedArray', plain.bits, { endian }) }
  return makeCodec(runBy(TYPED_ARRAY, { kind: 'typedArray', element, item, length, maxLength })) as never
}

const TYPED_ARRAY: Engine<TypedArrayNode> = {
  measure: (node) => ({ ...measureRun(node), exact: true }),
  writer(node, backend) {
    const { item, length } = node
    const { name } = arrayClassOf(node.element)
    const writeCount = countWriter(node, 'element', backend)
    return (writer, value) => {
      if (!ArrayBuffer.isView(value) || tagOf(value) !== name)
        return wrongType(`${name.startsWith('I') ? 'an' : 'a'} ${name}`, value)
      const size = value.byteLength
      writeCount(writer, (size * 8) / item.bits)
      writer.need(size * 8)
      const { bytes, position } = writer
      const at = (position / 8) >>> 0
      const partial = bytes[at]!
      bytes.set(asBytes(value), at)
      if (needsSwap(item, writer)) swapBytes(bytes.subarray(at, at + size), item.bits)
      writer.settle(size, partial)
      if (length.rule === 'rest') markRest(writer, item.bits)
    }
  },
  reader({ element, item, length, maxLength }, backend) {
    const Elements = arrayClassOf(element)
    const readCount = countReader(length, maxLength, item.bits, 'element', backend)
    return (reader) => {
      const bytes = takeBytes(reader, (readCount(reader) * item.bits) / 8)
      if (needsSwap(item, reader)) swapBytes(bytes, item.bits)
      if (length.rule === 'rest') markRest(reader, item.bits)
      return new Elements(bytes.buffer)
    }
  },
}

const IS_HOST_BIG_ENDIAN = /* @__PURE__ */ (() => new Uint8Array(Uint16Array.of(1).buffer)[0] === 0)()

/** A typed array holds its elements in the processor's byte order. */
function needsSwap({ bits, order }: TypedArrayNode['item'], cursor: BitCursor): boolean {
  return bits > 8 && isBigEndian(order, cursor.ambient) !== IS_HOST_BIG_ENDIAN
}

/** Turns each element's bytes around. They move as integers, since a float would lose a NaN's payload. */
function swapBytes({ buffer, byteOffset, length }: Uint8Array, bits: number): void {
  const view = new DataView(buffer, byteOffset, length)
  if (bits === 16) for (let at = 0; at < length; at += 2) view.setUint16(at, view.getUint16(at), true)
  else if (bits === 32) for (let at = 0; at < length; at += 4) view.setInt32(at, view.getInt32(at), true)
  else
    for (let at = 0; at < length; at += 8) {
      const first = view.getInt32(at)
      view.setInt32(at, view.getInt32(at + 4), true)
      view.setInt32(at + 4, first, true)
    }
}
