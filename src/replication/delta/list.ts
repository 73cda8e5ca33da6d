import type { BitCursor } from '../../bits/cursor.js'
import { counted, fail, within } from '../../bits/fault.js'
import { checkItems } from '../../bits/limits.js'
import { writeAside } from '../../runtime/aside.js'
import { checkArray, checkLength } from '../../schema/codes.js'
import type { ListNode } from '../../schema/node.js'
import { CHANGE, END, INSERT, JUMP, readCount, readDistance, writeDistance, writeEdit } from './edits.js'
import { matcherOf } from './matching.js'
import { knownUnchanged } from './unchanged.js'
import { takeBack, type DeltaRead, type DeltaSteps, type DeltaWrite, type Walk } from './walk.js'

export function listSteps(node: ListNode, walk: Walk): DeltaSteps {
  return { write: editWriter(node, walk), read: editReader(node, walk) }
}

function editWriter(node: ListNode, walk: Walk): DeltaWrite {
  const match = matcherOf(node, walk.isChecked)
  const isUnchanged = knownUnchanged(node.item, walk.backend)
  const writeChange = walk.change(node.item).write
  const writeItem = walk.backend.writerOf(node.item)
  return (writer, baseline, target) => {
    const after = checkArray(target)
    const before = checkArray(baseline)
    checkCount(node, after.length, before.length, writer)
    const sourceOf = match(before, after, writer)
    const listStart = writer.position
    let start = listStart
    let next = 0
    let kept = 0
    const jumpTo = (source: number): void => {
      if (source === next) return
      writeEdit(writer, JUMP, kept)
      writeDistance(writer, source - next)
      next = source
      kept = 0
    }
    let index = 0
    try {
      for (; index < after.length; index++) {
        const item = after[index]
        const source = sourceOf(index)
        if (source !== undefined) jumpTo(source)
        start = writer.position
        if (source === undefined) {
          writeEdit(writer, INSERT, kept)
          writeItem(writer, item)
          kept = 0
        } else if (isUnchanged(before[next++], item, writer)) kept++
        else {
          const { restLimit } = writer
          writeEdit(writer, CHANGE, kept)
          if (writeChange(writer, before[source], item)) kept = 0
          else {
            takeBack(writer, start, restLimit)
            kept++
          }
        }
      }
    } catch (thrown) {
      throw within(thrown, index, start)
    }
    jumpTo(before.length)
    const changed = writer.position > listStart
    writeEdit(writer, END, kept)
    return changed
  }
}

function editReader(node: ListNode, walk: Walk): DeltaRead {
  const readChange = walk.change(node.item).read
  const readItem = walk.backend.readerOf(node.item)
  const keep = walk.keep(node.item)
  return (reader, baseline) => {
    const before = checkArray(baseline)
    const items: unknown[] = []
    // Without this, a few bytes could repeat a long baseline many times over.
    const used = new Uint8Array(before.length)
    let next = 0
    const beyond = (): never =>
      fail('out_of_range', `an edit goes outside the baseline's ${counted(before.length, 'item')}`)
    const take = (): unknown => {
      if (next >= before.length) beyond()
      if (used[next]) fail('invalid_value', `the baseline's item ${next} is used twice`)
      used[next] = 1
      return before[next++]
    }
    let start = 0
    try {
      for (let kind; kind !== END;) {
        start = reader.position
        kind = reader.take(2)
        let kept = kind === END ? before.length - next : readCount(reader)
        for (; kept > 0; kept--) items.push(keep(reader, take()))
        if (kind === CHANGE) items.push(readChange(reader, take()))
        else if (kind === INSERT) items.push(readItem(reader))
        else if (kind === JUMP) next += readDistance(reader)
        if (next < 0 || next > before.length) beyond()
        checkItems(reader, checkLength(items.length, 'item', node.maxLength))
      }
    } catch (thrown) {
      throw within(thrown, items.length, start)
    }
    checkCount(node, items.length, before.length, reader)
    return items
  }
}

/** No count is sent, but the list must still be one that the codec could write. */
function checkCount({ length, maxLength }: ListNode, count: number, before: number, cursor: BitCursor): void {
  checkItems(
    cursor,
    checkLength(count, 'item', maxLength, length.rule === 'fixed' ? length.count : undefined),
  )
  if (length.rule === 'prefix' && count !== before) writeAside(length.node, count, cursor, () => undefined)
}
