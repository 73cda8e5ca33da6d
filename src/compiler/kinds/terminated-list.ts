import { nodesIn } from '../../schema/children.js'
import type { ListNode, Node } from '../../schema/node.js'
import type { ByteAccess } from '../byte-access.js'
import type { ByteEmitters } from '../emitters.js'
import { emitLoop } from '../flow.js'
import {
  add,
  allOf,
  call,
  eq,
  gt,
  item,
  le,
  lowBits,
  lt,
  member,
  method,
  ne,
  not,
  or,
  shl,
  shr,
  type Expression,
} from '../form.js'

/** For a list that ends at one magic byte, where the first byte of an item tells it from the end. */
export const terminatedListEmitters: ByteEmitters<ListNode> = {
  // A pointer holds zeros until its address space has found the offsets, which may look like the end.
  inlines: (node) =>
    endByteOf(node) !== undefined && node.item.extent.minBits >= 8 && !nodesIn(node).some(isPointer),
  write(sink, node, value) {
    const { code } = sink
    const endByte = endByteOf(node)!
    code.failIf(not(call(Array.isArray, value)))
    const count = code.define('count', member(value, 'length'))
    checkCount(sink, node, count)
    const index = code.variable('index')
    emitLoop(sink, lt(index, count), () => {
      const [at, held] = [code.define('start', 'at'), code.define('shift', 'held')]
      sink.emit(node.item, code.define('item', item(value, index)))
      sink.close()
      const window = or(item('bytes', at), shl(item('bytes', add(at, 1)), 8))
      code.failIf(eq(lowBits(shr(window, held), 8), endByte))
      code.increase(index, 1)
    })
    sink.put(endByte, 8)
  },
  read(source, node) {
    const { code } = source
    const items = code.define('items', ['array'])
    const nextByte = lowBits(or('carry', shl(item('bytes', 'at'), 'held')), 8)
    emitLoop(source, allOf(le(add(source.position, 8), 'end'), ne(nextByte, endByteOf(node)!)), () => {
      checkCount(source, node, add(member(items, 'length'), 1))
      code.run(method(items, 'push', source.emit(node.item)))
    })
    // The end byte, unless the input has run out.
    source.take(8)
    return items
  },
}

function endByteOf({ length }: ListNode): number | undefined {
  const marker = length.rule === 'terminator' ? length.node : undefined
  return marker?.kind === 'magic' && marker.bytes.length === 1 ? marker.bytes[0] : undefined
}

function isPointer(node: Node): boolean {
  return node.kind === 'frame' && node.frame === 'pointer'
}

function checkCount(access: ByteAccess, { maxLength }: ListNode, count: Expression): void {
  access.code.failIf(gt(count, maxLength), not(le(count, access.setting('maxItems'))))
}
