import type { ReadCursor } from '../../bits/reader.js'
import { attempt } from '../../runtime/attempt.js'
import type { Slot } from '../../runtime/backend.js'
import { BitReader } from '../../runtime/bit-reader.js'
import { interpreter } from '../../runtime/interpreter/index.js'
import type { Node } from '../../schema/node.js'
import { endOf, type Trace } from '../model.js'
import { draft, Recorder, type Draft } from '../recorder.js'
import { MAX_DEPTH, originOf } from '../trace.js'
import { ChildList } from './child-list.js'
import type { PageData } from './format.js'
import type { Inner, PageField } from './page-field.js'
import { isUniform } from './readings.js'
import { TreeWriter } from './tree-writer.js'

/** Later items are written as soon as they are read. A short list is written whole, so it can share a shape. */
const ITEMS_KEPT = 8

const PAGE_DEPTH = 256

/** All the fields of a payload, whatever its trace has folded. */
export function pageDataOf(trace: Trace): PageData {
  const origin = originOf(trace)
  if (!origin) return new TreeWriter(trace.bytes).finish(trace)
  const read = (maxDepth: number): [TreeWriter, Trace] => {
    const writer = new TreeWriter(trace.bytes)
    const reader = new BitReader(trace.bytes, origin.options)
    return [writer, new PageRecorder(reader, writer, maxDepth).record(origin.node)]
  }
  let [writer, whole] = read(PAGE_DEPTH)
  // Recording so many levels ran out of stack.
  if (whole.issue?.message !== trace.issue?.message) [writer, whole] = read(MAX_DEPTH)
  return writer.finish(whole)
}

/** Records every field, and hands the items of long lists to the writer instead of keeping them. */
class PageRecorder extends Recorder {
  constructor(
    reader: ReadCursor,
    private readonly writer: TreeWriter,
    maxDepth: number,
  ) {
    super(reader, { foldAfter: Infinity, maxFields: Infinity, maxDepth })
  }

  override within<R>(key: string | number, work: () => R): R {
    const result = super.within(key, work)
    if (!this.visit.keys) ((this.visit.field as PageField).results ??= new Map()).set(key, result)
    return result
  }

  protected override readInto(field: Draft, node: Node, slot: Slot | undefined): unknown {
    const { position: start, mirroredFrom } = this
    const { bigEndian } = this.reader.ambient
    const inner: Inner = { node, bigEndian, mirroredFrom, start, end: start, value: undefined }
    if (mirroredFrom === field.bitOffset) field.mirroredFrom = mirroredFrom
    ;(field as PageField).inner = inner
    inner.value = super.readInto(field, node, slot)
    inner.end = this.position
    return inner.value
  }

  protected override readItem(node: Node): unknown {
    const { field: list, count: index } = this.visit
    if (index < ITEMS_KEPT) return super.readItem(node)
    if (index === ITEMS_KEPT) {
      const written = { list: new ChildList(), count: 0, hasTargets: false, shape: undefined }
      list.children.push(Object.assign(draft('', list.path, '', endOf(list.children.at(-1)!)), { written }))
    }
    const entry = list.children.at(-1)!
    const items = (entry as PageField).written!
    if (items.shape !== undefined) {
      try {
        const value = attempt(interpreter.readerOf(node), this.reader, undefined, interpreter)
        items.list.repeat(items.shape, 1)
        items.count++
        this.visit.count++
        entry.bitLength = this.position - entry.bitOffset
        return value
      } catch {
        // The item where reading stops has a shape of its own, so it is read again below.
      }
    }
    const value = super.readItem(node)
    const place = { bytes: this.bytes, depth: list.path.length, position: endOf(entry), index }
    const shape = this.writer.writeItem(list.children.pop()!, place, items)
    entry.bitLength = place.position - entry.bitOffset
    // Inside `msbFirst`, items differ in where they start in a byte.
    if (index === ITEMS_KEPT && this.mirroredFrom === undefined && isUniform(node)) items.shape = shape
    return value
  }

  /** The viewer has the bytes. */
  protected override rawBetween(): string {
    return ''
  }
}
