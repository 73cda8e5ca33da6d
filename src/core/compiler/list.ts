import { checkItems, countEmptyItem } from '../../bits/limits.js'
import { extentOf } from '../extent.js'
import type { ListNode } from '../node.js'
import { loop } from './flow.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import type { Stream } from './stream.js'

/** Lists up to this long are allocated whole. Longer ones, and those in a recursion, grow as they are read. */
const MAX_PREALLOCATED_ITEMS = 65536

export function writeList(out: Output, node: ListNode, value: string): void {
  const { source } = out
  const { length } = node
  source.failIf(`!Array.isArray(${value})`)
  const count = source.define('count', `${value}.length`)
  if (length.rule === 'fixed') source.failIf(`${count} !== ${length.count}`)
  if (length.rule === 'prefix') out.emit(length.node, count)
  checkCount(out, node, count)
  emitItems(out, node, count, (index) => out.emit(node.item, source.define('item', `${value}[${index}]`)))
}

export function readList(input: Input, node: ListNode): string {
  const { source } = input
  const { length, item } = node
  const count =
    length.rule === 'prefix' ? input.emit(length.node) : String(length.rule === 'fixed' && length.count)
  checkCount(input, node, count)
  const whole = `${count} <= ${MAX_PREALLOCATED_ITEMS} && cursor.depth === 0 ? new Array(${count}) : []`
  const items = source.define('items', extentOf(item).minBits > 0 ? whole : '[]')
  emitItems(input, node, count, (index) => source.add(`${items}[${index}] = ${input.emit(item)}`))
  return items
}

/** Emits the loop over a list's `count` items, whose bounds are checked once if their size is fixed. */
function emitItems(
  stream: Stream,
  { item }: ListNode,
  count: string,
  emitItem: (index: string) => void,
): void {
  const { source, checked } = stream
  const { minBits, maxBits } = extentOf(item)
  const index = source.name('index')
  stream.changesCursor ||= minBits === 0
  stream.checked ||= minBits === maxBits
  loop(stream, `for (let ${index} = 0; ${index} < ${count}; ${index}++)`, () => {
    const start = minBits === 0 ? source.define('start', stream.position) : undefined
    emitItem(index)
    stream.flush()
    if (start) source.add(`if (${stream.position} === ${start}) ${source.constant(countEmptyItem)}(cursor)`)
  })
  stream.checked = checked
}

/** Emits the checks on a list's count, before anything is allocated for it. */
function checkCount(stream: Stream, { item, maxLength }: ListNode, count: string): void {
  const { source } = stream
  stream.flush()
  source.failIf(`!Number.isInteger(${count}) || ${count} < 0 || ${count} > ${maxLength}`)
  source.add(`${source.constant(checkItems)}(cursor, ${count})`)
  stream.need(`${count} * ${extentOf(item).minBits}`)
}
