import { within } from '../../bits/fault.js'
import { checkItems, countEmptyItem } from '../../bits/limits.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { WriteCursor } from '../../bits/writer.js'
import { checkArray, checkLength } from '../../schema/codes.js'
import { extentOf, measureRun } from '../../schema/measure.js'
import type { KnownLength, ListNode } from '../../schema/node.js'
import { ITEM, type Backend, type ReadStep } from '../backend.js'
import type { Engine } from '../engines.js'
import { countReader, countWriter } from './counts.js'

/** `starts` is given the position of each item. */
export function listWriter(
  node: ListNode,
  backend: Backend,
): (writer: WriteCursor, value: unknown, starts?: number[]) => void {
  const writeItem = backend.writerOf(node.item, ITEM)
  const writeCount = countWriter(node, 'item', backend)
  const fixed = node.length.rule === 'fixed' ? node.length.count : undefined
  return (writer, value, starts) => {
    const items = checkArray(value)
    const count = items.length
    checkItems(writer, checkLength(count, 'item', node.maxLength, fixed))
    writeCount(writer, count)
    let index = 0
    let start = 0
    try {
      for (; index < count; index++) {
        start = writer.position
        starts?.push(start)
        writeItem(writer, items[index])
        if (writer.position === start) countEmptyItem(writer)
      }
    } catch (thrown) {
      throw within(thrown, index, start)
    }
  }
}

/** For a fixed length or a prefix. */
export function listReader({ item, length, maxLength }: ListNode, backend: Backend): ReadStep {
  const readItem = backend.readerOf(item, ITEM)
  const { minBits } = extentOf(item)
  const readCount = countReader(length as KnownLength, maxLength, minBits, 'item', backend)
  return (reader) => {
    const count = readCount(reader)
    checkItems(reader, count)
    // The list grows only as items are really read, so a false count costs no memory. Reading on, rather
    // than refusing the count, names the item at which the input was cut.
    const items: unknown[] = []
    try {
      while (items.length < count) appendItem(reader, readItem, items)
    } catch (thrown) {
      reader.wanted += (count - items.length - 1) * minBits
      throw thrown
    }
    return items
  }
}

function appendItem(reader: ReadCursor, readItem: ReadStep, items: unknown[]): void {
  const start = reader.position
  try {
    const value = readItem(reader)
    if (reader.position === start) countEmptyItem(reader)
    items.push(value)
  } catch (thrown) {
    throw within(thrown, items.length, start)
  }
}

/** How a list with no count shows where it ends. */
export interface Ending {
  /** Consumes the end marker when it answers no. `lastStart` is the position of the item before. */
  readonly hasMore: (reader: ReadCursor, items: readonly unknown[], lastStart?: number) => boolean
  /** Writes the end marker, and fails if a reader would stop elsewhere. `starts` are the items' positions. */
  readonly finish: (writer: WriteCursor, items: readonly unknown[], starts: readonly number[]) => void
}

export interface OpenListEngine extends Engine<ListNode> {
  readonly endingOf: (node: ListNode) => Ending
}

export function openListEngine(endingOf: (node: ListNode) => Ending): OpenListEngine {
  return {
    endingOf,
    measure: measureRun,
    writer(node, backend) {
      const { finish } = endingOf(node)
      const writeItems = listWriter(node, backend)
      return (writer, value) => {
        const starts: number[] = []
        writeItems(writer, value, starts)
        finish(writer, value as unknown[], starts)
      }
    },
    reader(node, backend) {
      const { hasMore } = endingOf(node)
      const readItem = backend.readerOf(node.item, ITEM)
      return (reader) => {
        const items: unknown[] = []
        let start: number | undefined
        while (hasMore(reader, items, start)) {
          start = reader.position
          checkItems(reader, checkLength(items.length + 1, 'item', node.maxLength))
          appendItem(reader, readItem, items)
        }
        return items
      }
    },
  }
}
