import { countEmptyItem } from '../../bits/limits.js'
import { extentOf } from '../../schema/measure.js'
import type { KnownLength, ListNode } from '../../schema/node.js'
import type { ByteAccess } from '../byte-access.js'
import type { ByteSource } from '../byte-source.js'
import type { ByteEmitters } from '../emitters.js'
import { emitLoop } from '../flow.js'
import {
  allOf,
  call,
  cond,
  constant,
  eq,
  gt,
  item,
  le,
  lt,
  member,
  mul,
  ne,
  not,
  type Expression,
} from '../form.js'

/** Lists up to this long are allocated whole. Longer ones, and those in a recursion, grow as they are read. */
const MAX_PREALLOCATED_ITEMS = 65536

/** For a fixed length or a prefix. */
export const listEmitters: ByteEmitters<ListNode> = {
  write(sink, node, value) {
    const { code } = sink
    const length = node.length as KnownLength
    code.failIf(not(call(Array.isArray, value)))
    const count = code.define('count', member(value, 'length'))
    code.failIf(length.rule === 'fixed' ? ne(count, length.count) : gt(count, node.maxLength))
    if (length.rule === 'prefix') sink.emit(length.node, count)
    checkRoom(sink, node, count)
    emitItems(sink, node, count, (index) => sink.emit(node.item, code.define('item', item(value, index))))
  },
  read(source, node) {
    const { code } = source
    const count = readCount(source, node.length as KnownLength, node.maxLength)
    checkRoom(source, node, count)
    const isSafe = allOf(
      le(count, MAX_PREALLOCATED_ITEMS),
      source.ambient ? 1 : not(member('cursor', 'depth')),
    )
    const whole = cond(isSafe, ['new', constant(Array), count], ['array'])
    const items = code.define('items', extentOf(node.item).minBits > 0 ? whole : ['array'])
    emitItems(source, node, count, (index) => code.assign(item(items, index), source.emit(node.item)))
    return items
  },
}

/** Gives a count that has been checked against its definition, and flushes. */
export function readCount(source: ByteSource, length: KnownLength, maxLength: number): Expression {
  const count = length.rule === 'fixed' ? length.count : source.emit(length.node)
  source.flush()
  source.code.failIf(not(call(Number.isInteger, count)), lt(count, 0), gt(count, maxLength))
  return count
}

/** Emits the checks that come before anything is allocated for a list. */
function checkRoom(access: ByteAccess, node: ListNode, count: Expression): void {
  access.flush()
  access.code.failIf(not(le(count, access.setting('maxItems'))))
  access.need(mul(count, extentOf(node.item).minBits))
}

/** Emits the loop over a list's `count` items, whose bounds are checked once if their size is fixed. */
function emitItems(
  access: ByteAccess,
  node: ListNode,
  count: Expression,
  emitItem: (index: string) => void,
): void {
  const { code, checked, position } = access
  const { minBits, maxBits } = extentOf(node.item)
  const index = code.variable('index')
  access.needsCursor ||= minBits === 0
  access.checked ||= minBits === maxBits
  emitLoop(access, lt(index, count), () => {
    const start = minBits === 0 && code.define('start', position)
    emitItem(index)
    access.flush()
    if (start) code.when(eq(position, start), () => code.run(call(countEmptyItem, 'cursor')))
    code.increase(index, 1)
  })
  access.checked = checked
}
