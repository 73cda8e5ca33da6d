import { WRITING, type Ambient } from '../../bits/ambient.js'
import { toFault } from '../../bits/fault.js'
import { borrowWriter, returnWriter } from '../../bits/pool.js'
import { directWriting, TOO_LARGE } from '../../compiler/routines.js'
import { isCompiling } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { linked, ScratchMemory, type WriteToScratch } from '../../runtime/direct.js'
import { runBy } from '../../runtime/engines.js'
import { fallBack } from '../../runtime/fallback.js'
import { Job } from '../../runtime/job.js'
import { STRUCT } from '../../runtime/kinds.js'
import type { WriteJob } from '../../runtime/message.js'
import { extentOf, fixedBitsOf } from '../../schema/measure.js'
import type { StructNode } from '../../schema/node.js'
import type { ComponentField } from './definition.js'
import type { UpdateLayout } from './layout.js'
import { unroll, type Unrolled } from './unrolled.js'
import { inWords } from './word-aligned.js'

/** In place of a size: the snapshot has a word that holds it, in front of the field's own. */
export const VARIABLE = -1

const memory = /* @__PURE__ */ new ScratchMemory()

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
  private direct: WriteToScratch | false | undefined = undefined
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
    this.node = runBy(STRUCT, { kind: 'struct', tuple: false, maskBits: 0, fields: parts })
    this.job = new Job((backend) => backend.writerOf(this.node))
  }

  /** Generated code for the work on this format's snapshots, where there can be some. */
  get unrolled(): Unrolled | false {
    return isCompiling() && (this.generated ??= this.generate())
  }

  /** Gives scratch memory that starts with the snapshot, until another codec runs. Throws a `Fault`. */
  take(value: unknown, ambient: Ambient): DataView {
    if (ambient === WRITING && !memory.isBusy && isCompiling()) {
      try {
        this.direct ??=
          extentOf(this.node).maxBits < 4000 &&
          linked<WriteToScratch>(directWriting(this.node, ambient, compiler, memory))
        if (this.direct && memory.write(this.direct, value) !== TOO_LARGE) return memory.view
      } catch (thrown) {
        return fallBack(thrown, () => this.takeWithCursor(value, ambient))
      }
    }
    return this.takeWithCursor(value, ambient)
  }

  private takeWithCursor(value: unknown, ambient: Ambient): DataView {
    const scratch = borrowWriter()
    try {
      scratch.open(0, ambient)
      this.job.run(scratch, value)
      return scratch.view!
    } catch (thrown) {
      // A place in a snapshot is none in any message.
      throw Object.assign(toFault(thrown), { bitOffset: 0 })
    } finally {
      returnWriter(scratch)
    }
  }

  private generate(): Unrolled | false {
    const fields = Array.from(this.sizes, (size, index) => ({
      bit: this.maskBits[index]!,
      size: size === VARIABLE ? undefined : size,
    }))
    return unroll(this.layout, fields)
  }
}
