import { Fault, toFault } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'
import { checkLength } from '../../schema/codes.js'
import type {
  BytesNode,
  KnownLength,
  ListNode,
  RestLength,
  TextNode,
  TypedArrayNode,
} from '../../schema/node.js'
import { LENGTH, type Backend, type ReadStep, type WriteStep } from '../backend.js'

// The counts of lists, text and bytes. `unit` names what is counted, for messages.

/** Checks a count against its definition, and writes it if it has a prefix. */
export function countWriter(
  { length, maxLength }: ListNode | TextNode | BytesNode | TypedArrayNode,
  unit: string,
  backend: Backend,
): (writer: WriteCursor, count: number) => void {
  const writePrefix = length.rule === 'prefix' && backend.writerOf(length.node, LENGTH)
  const fixed = length.rule === 'fixed' ? length.count : undefined
  // A terminator is among the units, but does not count against the limit.
  const most = length.rule === 'terminated' ? maxLength + 1 : maxLength
  return (writer, count) => {
    checkLength(count, unit, most, fixed)
    if (writePrefix) writeLength(writePrefix, writer, count)
  }
}

export function countReader(
  length: KnownLength | RestLength,
  maxLength: number,
  unitBits: number,
  unit: string,
  backend: Backend,
): (reader: ReadCursor) => number {
  if (length.rule === 'fixed') return () => length.count
  const read: ReadStep =
    length.rule === 'prefix'
      ? backend.readerOf(length.node, LENGTH)
      : (reader) => Math.floor(reader.remainingBits / unitBits)
  return (reader) => checkLength(read(reader), unit, maxLength)
}

/** Writes a count, and if it does not fit, says that it is the length that does not. */
export function writeLength(step: WriteStep, writer: WriteCursor, count: number, name = 'length'): void {
  try {
    step(writer, count)
  } catch (thrown) {
    const { code, reason } = toFault(thrown)
    throw code === 'out_of_range' ? new Fault(code, `the ${name} ${reason}`) : thrown
  }
}
