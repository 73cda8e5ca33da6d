import { within } from '../../bits/fault.js'
import { checkItems, countEmptyItem } from '../../bits/limits.js'
import type { BitReader } from '../../bits/reader.js'
import { ITEM, LENGTH, type Backend } from '../backend.js'
import { checkArray } from '../codes.js'
import { extentOf } from '../extent.js'
import { checkLength, writeLength } from '../length.js'
import type { ListNode, ReadStep, WriteStep } from '../node.js'

export function listWriter({ item, length, maxLength }: ListNode, backend: Backend): WriteStep {
  const writeItem = backend.writerOf(item, ITEM)
  const writeCount = length.rule === 'prefix' ? backend.writerOf(length.node, LENGTH) : undefined
  const fixed = length.rule === 'fixed' ? length.count : undefined
  return (writer, value) => {
    const items = checkArray(value)
    const count = checkLength(items.length, 'item', maxLength, fixed)
    checkItems(writer, count)
    if (writeCount) writeLength(writeCount, writer, count)
    const starts: number[] | undefined = length.rule === 'open' ? [] : undefined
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
    if (length.rule === 'open') length.finish(writer, items, starts!)
  }
}

export function listReader({ item, length, maxLength }: ListNode, backend: Backend): ReadStep {
  const readItem = backend.readerOf(item, ITEM)
  const append = (reader: BitReader, items: unknown[]): void => {
    const start = reader.position
    try {
      const value = readItem(reader)
      if (reader.position === start) countEmptyItem(reader)
      items.push(value)
    } catch (thrown) {
      throw within(thrown, items.length, start)
    }
  }
  if (length.rule === 'open') {
    return (reader) => {
      const items: unknown[] = []
      while (length.hasMore(reader, items)) {
        checkItems(reader, checkLength(items.length + 1, 'item', maxLength))
        append(reader, items)
      }
      return items
    }
  }
  const readCount = length.rule === 'fixed' ? () => length.count : backend.readerOf(length.node, LENGTH)
  const { minBits } = extentOf(item)
  return (reader) => {
    const count = checkLength(readCount(reader), 'item', maxLength)
    checkItems(reader, count)
    // The list grows only as items are really read, so a false count costs no memory. Reading on, rather
    // than refusing the count, names the item at which the input was cut.
    const items: unknown[] = []
    try {
      while (items.length < count) append(reader, items)
    } catch (thrown) {
      reader.wanted += (count - items.length - 1) * minBits
      throw thrown
    }
    return items
  }
}
