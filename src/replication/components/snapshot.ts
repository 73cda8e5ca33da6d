import { toFault } from '../../bits/fault.js'
import type { CodecOptions } from '../../bits/options.js'
import type { BitWriter } from '../../bits/writer.js'
import { padding } from '../../codecs/fillers.js'
import { writeBlock } from '../../combinators/block.js'
import { isCompiling } from '../../core/choice.js'
import { compiler, warming } from '../../core/compiler/index.js'
import { FRAME } from '../../core/engines.js'
import { fixedBitsOf, UNKNOWN_EXTENT } from '../../core/extent.js'
import { Job } from '../../core/job.js'
import type { WriteJob } from '../../core/message.js'
import type { FrameNode, Node, PlainField, StructNode, WriteStep } from '../../core/node.js'
import type { ComponentField } from './definition.js'
import { wordsFor, type UpdateLayout } from './layout.js'
import { unroll, type Unrolled } from './unrolled.js'

/** In place of a size: the snapshot has a word that holds it, in front of the field's own. */
export const VARIABLE = -1

/** Engines stop optimizing very long functions. */
const MAX_UNROLLED_BITS = 160 * 32

/**
 * Turns some of a value's fields into a snapshot: their wire bits, each field starting on a 32-bit word. So the
 * codecs run once, and comparing and sending are both loops over words.
 */
export class SnapshotFormat {
  /** For each field of the snapshot, its place in the mask. */
  readonly maskBits: Int32Array
  /** For each field of the snapshot, its size in bits. */
  readonly sizes: Int32Array
  private readonly node: StructNode
  private readonly job: WriteJob<unknown>
  private compiled: WriteStep | undefined = undefined
  private generated: Unrolled | false | undefined = undefined

  constructor(
    readonly layout: UpdateLayout,
    includes: (field: ComponentField) => boolean,
  ) {
    const { fields, absent } = layout
    const included = fields.filter(includes)
    this.maskBits = Int32Array.from(included, (field) => fields.indexOf(field))
    this.sizes = Int32Array.from(included, ({ node }) => fixedBitsOf(node) ?? VARIABLE)
    // An absent field takes no bits, but may refuse to lose its value.
    const parts = [...included.flatMap(inWords), ...absent.filter(includes)]
    this.node = { kind: 'struct', tuple: false, maskBits: 0, fields: parts }
    this.job = new Job((backend) => backend.writerOf(this.node))
  }

  /** Generated code for the work on this format's snapshots, where there can be some. */
  get unrolled(): Unrolled | false {
    return isCompiling() && (this.generated ??= this.generate())
  }

  /** Writes at the start of a pooled writer, and gives the count of words. Throws a `Fault`. */
  take(value: unknown, scratch: BitWriter, options: CodecOptions): number {
    if (isCompiling()) {
      // A scratch writer needs no putting back after a failure, which is most of what a job costs.
      scratch.open(0, options)
      scratch.backend = warming
      try {
        ;(this.compiled ??= compiler.writerOf(this.node))(scratch, value)
        return scratch.position >>> 5
      } catch {
        // The job says why.
      }
    }
    scratch.open(0, options)
    try {
      this.job.run(scratch, value)
    } catch (thrown) {
      // A place in a snapshot is none in any message.
      throw Object.assign(toFault(thrown), { bitOffset: 0 })
    }
    return scratch.position >>> 5
  }

  private generate(): Unrolled | false {
    const fields = Array.from(this.sizes, (size, index) => [this.maskBits[index]!, size] as const)
    return (fixedBitsOf(this.node) ?? Infinity) <= MAX_UNROLLED_BITS && unroll(this.layout, fields)
  }
}

function inWords(field: ComponentField): PlainField[] {
  const bits = fixedBitsOf(field.node)
  if (bits === undefined) return [{ ...field, node: sized(field.node) }]
  return [field, { key: field.key, node: padding(wordsFor(bits) * 32 - bits).node, presence: 'filler' }]
}

function sized(child: Node): FrameNode {
  return {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'snapshotField' },
    child,
    extent: () => ({ ...UNKNOWN_EXTENT, wholeBytes: true }),
    write(writer, value, writeChild) {
      const start = writer.position
      writer.put(0, 32)
      const bits = writeBlock(writer, value, writeChild, 1)
      writer.putZeros(writer.gapTo(32))
      writer.view!.setUint32(start / 8, bits, true)
    },
    read: (reader) => reader.fail('invalid_value', 'a snapshot is copied, never decoded'),
  }
}
