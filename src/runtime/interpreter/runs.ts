import { wrongType } from '../../bits/fault.js'
import { isUint8Array } from '../../bits/input.js'
import { markRest } from '../../bits/limits.js'
import { takeBytes, type ReadCursor } from '../../bits/reader.js'
import { storeShortUtf8 } from '../../bits/text/utf8.js'
import { putBits } from '../../bits/writer.js'
import { extentOf } from '../../schema/measure.js'
import type { BytesNode, TextNode } from '../../schema/node.js'
import { loadText, shortLimitOf, storedText, terminatedUnits, unitOf } from '../../schema/text.js'
import type { Backend, ReadStep, WriteStep } from '../backend.js'
import { countReader, countWriter } from './counts.js'

// Text and bytes: a count, and then that many units.

export function textWriter(node: TextNode, backend: Backend): WriteStep {
  const { measure, encode, unitBytes } = node.encoding
  const writeCount = countWriter(node, unitOf(node.encoding), backend)
  const shortLimit = shortLimitOf(node)
  return (writer, value) => {
    // Check the room before building the padding, since its length may have come from the input.
    if (node.pad) writer.need(extentOf(node).minBits)
    const text = storedText(node, value)
    let count = 0
    const isShort = text.length <= shortLimit && writer.position + text.length * 24 + 8 <= writer.end
    if (!isShort) {
      const units = measure(text)
      writeCount(writer, units)
      count = units * unitBytes
      writer.need(count * 8)
    }
    const { bytes, position } = writer
    const at = (position / 8) >>> 0
    const partial = bytes[at]!
    if (isShort) count = storeShortUtf8(text, bytes, at)
    else encode(text, bytes, at, count)
    writer.settle(count, partial)
    if (node.length.rule === 'rest') markRest(writer, unitBytes * 8)
  }
}

export function textReader(node: TextNode, backend: Backend): ReadStep {
  const { encoding, length, maxLength } = node
  const unitBits = encoding.unitBytes * 8
  const readCount: (reader: ReadCursor) => number =
    length.rule === 'terminated'
      ? (reader) => findTerminator(node, reader)
      : countReader(length, maxLength, unitBits, unitOf(encoding), backend)
  return (reader) => {
    const units = readCount(reader)
    const { position } = reader
    reader.need(units * unitBits)
    reader.position += units * unitBits
    if (length.rule === 'rest') markRest(reader, unitBits)
    return loadText(node, reader.bytes, position, units)
  }
}

/** Gives the units up to and including the NUL. If the input ends first, the reader is left at the cut. */
export function findTerminator(node: TextNode, reader: ReadCursor): number {
  const unitBits = node.encoding.unitBytes * 8
  const units = terminatedUnits(node, reader.bytes, reader.position, reader.end)
  if (units * unitBits <= reader.remainingBits) return units
  reader.position += (units - 1) * unitBits
  return reader.truncated(unitBits)
}

export function bytesWriter(node: BytesNode, backend: Backend): WriteStep {
  const writeCount = countWriter(node, 'byte', backend)
  return (writer, value) => {
    if (!isUint8Array(value)) return wrongType('a Uint8Array', value)
    writeCount(writer, value.length)
    putBits(writer, value, 0, value.length * 8)
    if (node.length.rule === 'rest') markRest(writer, 8)
  }
}

export function bytesReader({ length, maxLength }: BytesNode, backend: Backend): ReadStep {
  const readCount = countReader(length, maxLength, 8, 'byte', backend)
  return (reader) => {
    const value = takeBytes(reader, readCount(reader))
    if (length.rule === 'rest') markRest(reader, 8)
    return value
  }
}
