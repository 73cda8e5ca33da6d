import { within } from '../../bits/fault.js'
import { checkItems, countEmptyItem } from '../../bits/limits.js'
import type { Backend, ReadStep } from '../../runtime/backend.js'
import { engineOf } from '../../runtime/engines.js'
import { readMask } from '../../runtime/interpreter/conditional.js'
import { contentBits, seekTerminator } from '../../runtime/interpreter/delimited.js'
import type { OpenListEngine } from '../../runtime/interpreter/list.js'
import type { Fields } from '../../runtime/interpreter/struct.js'
import { checkLength } from '../../schema/codes.js'
import { extentOf } from '../../schema/measure.js'
import {
  hasKey,
  isDependent,
  isOpen,
  type DelimitedNode,
  type ListNode,
  type StructNode,
  type TextNode,
} from '../../schema/node.js'
import type { ResumingReader } from './resuming-reader.js'

// Steps for lists, structs and terminated text, which have too many parts to replay on each retry. They resume at the
// part in which the input ran out.

type ResumingStep = (reader: ResumingReader) => unknown

/** @internal */
export function resumingList(node: ListNode, backend: Backend): ResumingStep {
  const { item, length, maxLength } = node
  const ending = isOpen(length) && (engineOf(node) as unknown as OpenListEngine).endingOf(node)
  const readItem = backend.readerOf(item)
  const readCount = length.rule === 'prefix' && backend.readerOf(length.node)
  const { minBits } = extentOf(item)
  return (reader) => {
    const { items, count } = stateOf(reader, () => {
      const given = readCount ? readCount(reader) : length.rule === 'fixed' ? length.count : 0
      return { items: [] as unknown[], count: checkLength(given, 'item', maxLength) }
    })
    checkItems(reader, count)
    while (ending ? ending.hasMore(reader, items) : items.length < count) {
      const start = reader.position
      const claimed = (count - items.length - 1) * minBits
      if (start + claimed > reader.limit) reader.truncated(claimed)
      checkItems(reader, checkLength(items.length + 1, 'item', maxLength))
      items.push(readPart(reader, items.length, () => readItem(reader)))
      if (reader.position === start) countEmptyItem(reader)
    }
    return items
  }
}

/** @internal */
export function resumingStruct(node: StructNode, backend: Backend): ResumingStep {
  const { fields, maskBits, tuple } = node
  return (reader) => {
    const state = stateOf(reader, () => ({
      present: maskBits > 0 ? readMask(reader, node) : undefined,
      result: (tuple ? [] : {}) as Fields,
      index: 0,
    }))
    const { present, result } = state
    for (; state.index < fields.length; state.index++) {
      const given = fields[state.index]!
      readPart(reader, given.key, () => {
        const field = isDependent(given) ? given.choose(result) : given
        const isLeftOut = present?.[state.index] === false
        const item = isLeftOut ? field.byDefault!.create(reader) : backend.readerOf(field.node)(reader)
        if (hasKey(field, item)) result[field.key] = item
      })
    }
    return result
  }
}

/** @internal Looks for the terminator first. Stops early at text that is too long already, for `read` to refuse. */
export function resumingText(node: TextNode, read: ReadStep): ResumingStep {
  const { minBits: unitBits, maxBits } = extentOf(node)
  return (reader) => {
    const progress = reader.current!
    const start = reader.position
    reader.position = progress.resumeAt ?? start
    while (reader.position - start < maxBits && reader.take(unitBits) !== 0)
      progress.resumeAt = reader.position
    reader.position = start
    return read(reader)
  }
}

/** @internal Looks for the terminator first, from where the last try stopped. */
export function resumingDelimited(node: DelimitedNode, read: ReadStep): ResumingStep {
  return (reader) => {
    const progress = reader.current!
    progress.resumeAt = seekTerminator(node, reader, progress.resumeAt ?? reader.position)
    contentBits(node, reader, progress.resumeAt)
    return read(reader)
  }
}

/** Runs `begin` on the first try that gets past it. Later tries get its result, and skip the parts read since. */
function stateOf<S>(reader: ResumingReader, begin: () => S): S {
  const progress = reader.current!
  if (progress.resumeAt !== undefined) reader.position = progress.resumeAt
  else {
    progress.state = begin()
    settle(reader)
  }
  return progress.state as S
}

function readPart<T>(reader: ResumingReader, key: string | number, read: () => T): T {
  const start = reader.position
  try {
    const value = read()
    settle(reader)
    return value
  } catch (thrown) {
    throw within(thrown, key, start)
  }
}

/** What has been read so far is in the step's state, and no later try asks for it. */
function settle(reader: ResumingReader): void {
  const progress = reader.current!
  progress.done.length = progress.asked = 0
  progress.resumeAt = reader.position
}
