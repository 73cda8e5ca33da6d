import { fail, wrongType } from '../../bits/fault.js'
import { isUint8Array } from '../../bits/input.js'
import { takeBytes, type ReadCursor } from '../../bits/reader.js'
import { decodeText, encodeText } from '../../bits/text/whole.js'
import { putBits } from '../../bits/writer.js'
import { checkLength } from '../../schema/codes.js'
import type { DelimitedNode } from '../../schema/node.js'
import type { ReadStep, WriteStep } from '../backend.js'

// Text or bytes, and then a terminator.

export function delimitedWriter(node: DelimitedNode): WriteStep {
  const { encoding, terminator, unitBits, maxLength } = node
  return (writer, value) => {
    const content = encoding ? encodeText(encoding, value) : value
    if (!isUint8Array(content)) return wrongType('a Uint8Array', value)
    const bits = content.length * 8
    checkLength(bits / unitBits, 'unit', maxLength)
    const start = writer.position
    putBits(writer, content, 0, bits)
    putBits(writer, terminator, 0, terminator.length * 8)
    // Search the written bytes, because the end of the content and the start of the terminator may together form one.
    const found = seek(node, writer.bytes, start, start + bits - unitBits) - start
    if (found === bits) return
    writer.rewind(start)
    fail(
      encoding ? 'invalid_text' : 'invalid_value',
      `the terminator at byte ${found / 8} would end it early`,
    )
  }
}

export function delimitedReader(node: DelimitedNode): ReadStep {
  const { encoding, terminator } = node
  return (reader) => {
    const bits = contentBits(node, reader, seekTerminator(node, reader, reader.position))
    const content = takeBytes(reader, bits / 8)
    reader.position += terminator.length * 8
    return encoding ? decodeText(encoding, content) : content
  }
}

/**
 * Searches from the bit `from`. Gives the position of the terminator, or where the input or the length limit ran out.
 */
export function seekTerminator(node: DelimitedNode, reader: ReadCursor, from: number): number {
  const { terminator, unitBits, maxLength } = node
  const last = Math.min(reader.end - terminator.length * 8, reader.position + maxLength * unitBits)
  return seek(node, reader.bytes, from, last)
}

/** The bits from the reader's position to `stop`, where `seekTerminator` stopped. Fails if it found nothing. */
export function contentBits(node: DelimitedNode, reader: ReadCursor, stop: number): number {
  const bits = stop - reader.position
  checkLength(bits / node.unitBits, 'unit', node.maxLength)
  reader.need(bits + node.terminator.length * 8)
  return bits
}

/**
 * Looks for the terminator at each unit from the bit `from` to the bit `last`. Gives the unit after `last` if it is not
 * found.
 */
function seek(
  { terminator, unitBits }: DelimitedNode,
  bytes: Uint8Array,
  from: number,
  last: number,
): number {
  const shift = from & 7
  const byteAt = (at: number): number =>
    shift === 0 ? bytes[at]! : ((bytes[at]! | (bytes[at + 1]! << 8)) >>> shift) & 255
  let position = from
  for (; position <= last; position += unitBits) {
    const at = (position / 8) >>> 0
    let matched = 0
    while (matched < terminator.length && byteAt(at + matched) === terminator[matched]) matched++
    if (matched === terminator.length) break
  }
  return position
}
