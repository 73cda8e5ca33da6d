import {
  float32,
  float64,
  halfCode,
  halfValue,
  NAN_32,
  NAN_64_HIGH,
  swapBytes,
  words,
} from '../../bits/ieee.js'
import type { ReadCursor } from '../../bits/reader.js'
import { readVarint, writeVarint } from '../../bits/varint.js'
import type { WriteCursor } from '../../bits/writer.js'
import { checkInt, checkNumber, isBigEndian } from '../../schema/codes.js'
import type { ByteOrder, FloatNode, HalfNode, IntNode, VarintNode } from '../../schema/node.js'
import type { ReadStep, WriteStep } from '../backend.js'

const WORD = 2 ** 32

export function intWriter(node: IntNode): WriteStep {
  const { bits, signed, order } = node
  const base = signed ? 0 : node.min
  if (bits <= 32) return (writer, value) => putWord(writer, checkInt(node, value) - base, bits, order)
  return (writer, value) => {
    const code = checkInt(node, value) - base
    putWordPair(writer, code | 0, Math.floor(code / WORD), bits, order)
  }
}

export function intReader(node: IntNode): ReadStep {
  const { bits, signed, order, min } = node
  const spare = 32 - (bits > 32 ? bits - 32 : bits)
  if (bits <= 32) {
    if (signed) return (reader) => (takeWord(reader, bits, order) << spare) >> spare
    return (reader) => checkInt(node, takeWord(reader, bits, order) + min)
  }
  return (reader) => {
    takeWordPair(reader, bits, order)
    const high = signed ? (words[1]! << spare) >> spare : words[1]!
    return checkInt(node, high * WORD + (words[0]! >>> 0) + (signed ? 0 : min))
  }
}

export function varintWriter(node: VarintNode): WriteStep {
  return (writer, value) => writeVarint(writer, checkInt(node, value), node.signed)
}

export function varintReader(node: VarintNode): ReadStep {
  return (reader) => checkInt(node, readVarint(reader, node.signed))
}

export function halfWriter({ order }: HalfNode): WriteStep {
  return (writer, value) => {
    float64[0] = checkNumber(value)
    putWord(writer, halfCode(), 16, order)
  }
}

export function halfReader({ order }: HalfNode): ReadStep {
  return (reader) => halfValue(takeWord(reader, 16, order))
}

export function floatWriter({ bits, order }: FloatNode): WriteStep {
  if (bits === 32) {
    return (writer, value) => {
      const number = checkNumber(value)
      const { position, view } = writer
      if (view && (position & 7) === 0 && position + 32 <= writer.end && number === number) {
        writer.position = position + 32
        return view.setFloat32(position / 8, number, !isBigEndian(order, writer.ambient))
      }
      float32[0] = number
      putWord(writer, value === value ? words[0]! : NAN_32, 32, order)
    }
  }
  return (writer, value) => {
    float64[0] = checkNumber(value)
    if (value === value) putWordPair(writer, words[0]!, words[1]!, 64, order)
    else putWordPair(writer, 0, NAN_64_HIGH, 64, order)
  }
}

export function floatReader({ bits, order }: FloatNode): ReadStep {
  if (bits === 32) {
    return (reader) => {
      const { position, view } = reader
      if (view && (position & 7) === 0 && position + 32 <= reader.end) {
        reader.position = position + 32
        return view.getFloat32(position / 8, !isBigEndian(order, reader.ambient))
      }
      words[0] = takeWord(reader, 32, order)
      return float32[0]
    }
  }
  return (reader) => {
    takeWordPair(reader, 64, order)
    return float64[0]
  }
}

export function putWord(writer: WriteCursor, code: number, bits: number, order: ByteOrder): void {
  writer.put(isBigEndian(order, writer.ambient) ? swapBytes(code, bits) : code, bits)
}

export function takeWord(reader: ReadCursor, bits: number, order: ByteOrder): number {
  const code = reader.take(bits)
  return isBigEndian(order, reader.ambient) ? swapBytes(code, bits) : code
}

export function putWordPair(
  writer: WriteCursor,
  low: number,
  high: number,
  bits: number,
  order: ByteOrder,
): void {
  const highFirst = isBigEndian(order, writer.ambient)
  writer.need(bits)
  if (highFirst) putWord(writer, high, bits - 32, order)
  putWord(writer, low, 32, order)
  if (!highFirst) putWord(writer, high, bits - 32, order)
}

/** Leaves the low and the high word in `words`. */
export function takeWordPair(reader: ReadCursor, bits: number, order: ByteOrder): void {
  const highFirst = isBigEndian(order, reader.ambient)
  reader.need(bits)
  if (highFirst) words[1] = takeWord(reader, bits - 32, order)
  words[0] = takeWord(reader, 32, order)
  if (!highFirst) words[1] = takeWord(reader, bits - 32, order)
}
