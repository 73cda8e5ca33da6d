import { checkItems, countEmptyItem } from '../../bits/limits.js'
import type { BitReader } from '../../bits/reader.js'
import type { Backend, ReadStep } from '../../runtime/backend.js'
import { engineOf, engines } from '../../runtime/engines.js'
import { buildReader, interpreter } from '../../runtime/interpreter/index.js'
import type { OpenListEngine } from '../../runtime/interpreter/list.js'
import { checkLength } from '../../schema/codes.js'
import { extentOf } from '../../schema/measure.js'
import { isOpen, type ListNode, type Node, type TextNode } from '../../schema/node.js'

/** These are quicker to read again than to remember. */
const NUMBERS: readonly Node['kind'][] = ['int', 'varint', 'float', 'half', 'grid', 'packed']

/** How far the reading of one node got before the input ran out. */
class Progress {
  /** The children that were read whole, and where each ended. */
  readonly done: { readonly value: unknown; readonly end: number }[] = []
  /** How many children this try has asked for. */
  asked = 0
  /** The child in which the input ran out. */
  open: Progress | undefined = undefined
  /** Where a list or a text goes on. */
  resumeAt: number | undefined = undefined
  items: unknown[] | undefined = undefined
}

/**
 * @internal A back end that finds out whether a message is complete, and takes up each try where the last one
 * stopped. Codecs are pure, so every try asks for the same children in the same order: those that were read
 * whole are answered from memory.
 */
export class Scout implements Backend {
  readonly engines = engines
  readonly writerOf = interpreter.writerOf
  private readonly steps = new WeakMap<Node, ReadStep>()
  private current = new Progress()

  constructor(private readonly reader: BitReader) {}

  /** Throws what the codec throws. The reader must be at the start of the message. */
  advance(root: Node): void {
    this.current.asked = 0
    this.reader.backend = this
    this.readerOf(root)(this.reader)
  }

  /** Starts on another message. */
  forget(): void {
    this.current = new Progress()
  }

  readerOf(node: Node): ReadStep {
    if (NUMBERS.includes(node.kind)) return interpreter.readerOf(node)
    let step = this.steps.get(node)
    if (!step) {
      const plain = buildReader(node, this)
      const resuming = this.resuming(node, plain)
      step = (reader) => (reader === this.reader ? this.once(reader, resuming) : plain(reader))
      this.steps.set(node, step)
    }
    return step
  }

  /** Runs a step until it succeeds, and on later tries gives the same result. */
  once(reader: BitReader, step: ReadStep): unknown {
    if (reader !== this.reader) return step(reader)
    const parent = this.current
    const known = parent.done[parent.asked++]
    if (known) {
      reader.position = known.end
      return known.value
    }
    this.current = parent.open ??= new Progress()
    this.current.asked = 0
    try {
      const value = step(reader)
      parent.done.push({ value, end: reader.position })
      parent.open = undefined
      return value
    } finally {
      this.current = parent
    }
  }

  /** Lists and terminated text have any number of parts, too many to go over again even from memory. */
  private resuming(node: Node, plain: ReadStep): ReadStep {
    if (node.kind === 'list') return this.listReader(node)
    if (node.kind !== 'text' || node.length.rule !== 'terminated') return plain
    return (reader) => {
      this.findTerminator(node)
      return plain(reader)
    }
  }

  private listReader(node: ListNode): ReadStep {
    const { item, length, maxLength } = node
    const ending = isOpen(length) && (engineOf(node) as unknown as OpenListEngine).endingOf(node)
    const readItem = this.readerOf(item)
    const readCount = length.rule === 'prefix' && this.readerOf(length.node)
    const { minBits } = extentOf(item)
    return (reader) => {
      const progress = this.current
      const items = (progress.items ??= [])
      const given = readCount ? readCount(reader) : length.rule === 'fixed' ? length.count : 0
      const count = checkLength(given, 'item', maxLength)
      checkItems(reader, count)
      const beforeItems = progress.asked
      reader.position = progress.resumeAt ?? reader.position
      try {
        while (ending ? ending.hasMore(reader, items) : items.length < count) {
          const start = reader.position
          checkItems(reader, checkLength(items.length + 1, 'item', maxLength))
          items.push(readItem(reader))
          if (reader.position === start) countEmptyItem(reader)
          // The items are kept in the list, so they need no places among the children.
          progress.done.length = progress.asked = beforeItems
          progress.resumeAt = reader.position
        }
      } catch (thrown) {
        reader.wanted += Math.max(count - items.length - 1, 0) * minBits
        throw thrown
      }
      return items
    }
  }

  /** Stops early at text that is too long already, for its own reader to refuse. */
  private findTerminator(text: TextNode): void {
    const { reader, current } = this
    const { minBits: unitBits, maxBits } = extentOf(text)
    const start = reader.position
    reader.position = current.resumeAt ?? start
    while (reader.position - start < maxBits && reader.take(unitBits) !== 0)
      current.resumeAt = reader.position
    reader.position = start
  }
}
