import type { Ambient } from '../../bits/ambient.js'
import { Fault } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { Backend, ReadStep } from '../../runtime/backend.js'
import { engines } from '../../runtime/engines.js'
import { aroundOf } from '../../runtime/frames.js'
import { buildReader, interpreter } from '../../runtime/interpreter/index.js'
import type { FrameNode } from '../../schema/frames.js'
import { extentOf } from '../../schema/measure.js'
import type { Node } from '../../schema/node.js'
import { resumingDelimited, resumingList, resumingStruct, resumingText } from './many-parts.js'
import type { ResumingReader } from './resuming-reader.js'

/** @internal */
export const TAKES_REST = 'a message cannot take the rest of the input: wrap it in lengthPrefixed'

/** These are quicker to read again than to remember. */
const NUMBERS: readonly Node['kind'][] = ['int', 'varint', 'float', 'half', 'grid', 'packed']
/** These know their size, and wait for all of it before they read their content. */
const BLOCKS: readonly FrameNode['frame'][] = ['lengthPrefixed', 'fixedSize', 'onDemand']

/** @internal A back end that finds where a message ends. Each try resumes where the last one ran out of input. */
export class EndFinder implements Backend {
  readonly engines = engines
  readonly writerOf = interpreter.writerOf
  private readonly steps = new WeakMap<Node, ReadStep>()

  constructor(
    private readonly root: Node,
    private readonly reader: ResumingReader,
    private readonly ambient: Ambient,
  ) {}

  /**
   * The size that the message which `bytes` begin is known to need, or 0 if more input would change nothing.
   * No input will come past `limit` bytes. After a 0, the next call starts a message afresh.
   */
  advance(bytes: Uint8Array, limit: number): number {
    const { reader } = this
    const { emptyItems, inflated, reread } = reader
    reader.open(bytes, this.ambient)
    reader.backend = this
    reader.limit = limit * 8
    if (reader.current) Object.assign(reader, { emptyItems, inflated, reread })
    else reader.startWith(this.readerOf(this.root))
    return reader.resume() ? 0 : Math.ceil(reader.wanted / 8)
  }

  readerOf(node: Node): ReadStep {
    if (NUMBERS.includes(node.kind)) return interpreter.readerOf(node)
    let step = this.steps.get(node)
    if (!step) {
      const resuming = this.resuming(node) as ReadStep
      step = (reader) =>
        reader === this.reader ? this.reader.once(resuming) : interpreter.readerOf(node)(reader)
      this.steps.set(node, step)
    }
    return step
  }

  once(reader: ReadCursor, step: ReadStep): unknown {
    return reader === this.reader ? this.reader.once(step) : step(reader)
  }

  private resuming(node: Node): (reader: ResumingReader) => unknown {
    if (takesRest(node))
      return (reader) => reader.interrupt(new Fault('invalid_value', TAKES_REST, reader.position))
    if (node.kind === 'list') return resumingList(node, this)
    if (node.kind === 'struct') return resumingStruct(node, this)
    if (node.kind === 'frame' && BLOCKS.includes(node.frame)) return this.blockReader(node)
    const read = buildReader(node, this)
    if (node.kind === 'delimited') return resumingDelimited(node, read)
    return node.kind === 'text' && node.length.rule === 'terminated' ? resumingText(node, read) : read
  }

  /** A sized block is read only when all of it has arrived, so running out of bits inside it is a real error. */
  private blockReader(node: FrameNode): ReadStep {
    const { read } = aroundOf(node)
    const readContent: ReadStep = (reader) => {
      reader.backend = interpreter
      try {
        return interpreter.readerOf(node.child)(reader)
      } finally {
        reader.backend = this
      }
    }
    return (reader) => read(reader, readContent)
  }
}

/** Whether the node itself looks for the end of the input. */
function takesRest(node: Node): boolean {
  if (node.kind === 'frame')
    return ['checksummed', 'addressSpace', 'onDemand'].includes(node.frame) && extentOf(node).greedy
  const isRun =
    node.kind === 'list' || node.kind === 'text' || node.kind === 'bytes' || node.kind === 'typedArray'
  return isRun && node.length.rule === 'rest'
}
