import { under, type Ambient } from '../../bits/ambient.js'
import { toFault } from '../../bits/fault.js'
import type { ReferenceResolver } from '../../bits/options.js'
import { borrowWriter, returnWriter } from '../../bits/pool.js'
import { directWriting, TOO_LARGE } from '../../compiler/routines.js'
import { isCompiling } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { linked, ScratchMemory, type WriteToScratch } from '../../runtime/direct.js'
import { runBy } from '../../runtime/engines.js'
import { fallBack, unlessRefused } from '../../runtime/fallback.js'
import { Job } from '../../runtime/job.js'
import { STRUCT } from '../../runtime/kinds.js'
import type { WriteJob } from '../../runtime/message.js'
import type { StructNode } from '../../schema/node.js'
import type { ComponentField } from './definition.js'
import type { UpdateLayout } from './layout.js'
import { unroll, type Fields, type Unrolled } from './unrolled.js'
import { inWords, snapshotBitsOf } from './word-aligned.js'

/** In place of a size: the snapshot has a word that holds it, in front of the field's own. */
export const VARIABLE = -1

const memory = /* @__PURE__ */ new ScratchMemory()

/** The reference resolver of the sender that is writing to `memory`. */
let resolver: ReferenceResolver | undefined

/** What direct functions are compiled with, so that senders with different resolvers can share them. */
const FORWARDING: ReferenceResolver = {
  idOf: (target) => resolver?.idOf?.(target),
  resolve: (id) => resolver?.resolve?.(id),
}

/**
 * Turns some of a value's fields into a snapshot: their wire bits, each field starting on a 32-bit word. So the
 * codecs run once, and comparing and sending are both loops over words.
 */
export class SnapshotFormat {
  /** For each field of the snapshot, its place in the mask. */
  readonly maskBits: Int32Array
  /** For each field of the snapshot, its size in bits. */
  readonly sizes: Int32Array
  readonly node: StructNode
  readonly directAmbient: Ambient
  private readonly job: WriteJob<unknown>
  /** The last snapshot fitted in `memory`, so the next one is tried there. */
  private isSmall = true
  private direct: WriteToScratch | false | undefined = undefined
  private generated: Unrolled | false | undefined = undefined

  constructor(
    readonly layout: UpdateLayout,
    ambient: Ambient,
    includes: (field: ComponentField) => boolean,
  ) {
    const { fields, absent } = layout
    const included = fields.filter(includes)
    this.maskBits = Int32Array.from(included, (field) => fields.indexOf(field))
    this.sizes = Int32Array.from(included, (field) => snapshotBitsOf(field) ?? VARIABLE)
    // An absent field takes no bits, but may refuse to lose its value.
    const parts = [...included.flatMap((field) => inWords(field, layout)), ...absent.filter(includes)]
    this.node = runBy(STRUCT, { kind: 'struct', tuple: false, maskBits: 0, fields: parts })
    this.job = new Job((backend) => backend.writerOf(this.node))
    this.directAmbient = under(ambient, { references: FORWARDING })
  }

  /** Generated code for the work on this format's snapshots, where there can be some. */
  get unrolled(): Unrolled | false {
    return isCompiling() && (this.generated ??= this.generate())
  }

  /** What that code is made from. */
  get fields(): Fields {
    return Array.from(this.sizes, (size, index) => ({
      bit: this.maskBits[index]!,
      size: size === VARIABLE ? undefined : size,
    }))
  }

  /** Gives scratch memory that starts with the snapshot, until another codec runs. Throws a `Fault`. */
  take(value: unknown, ambient: Ambient): DataView {
    if (this.isSmall && !memory.isBusy && isCompiling()) {
      try {
        this.direct ??= linked<WriteToScratch>(directWriting(this.node, this.directAmbient, compiler, memory))
        resolver = ambient.references
        const size = this.direct ? memory.write(this.direct, value) : TOO_LARGE
        resolver = undefined
        if (size !== TOO_LARGE) return memory.view
      } catch (thrown) {
        return this.takeAgain(thrown, value, ambient)
      }
    }
    return this.takeWithCursor(value, ambient)
  }

  /** Apart from `take`, so that it allocates no closure. */
  private takeAgain(thrown: unknown, value: unknown, ambient: Ambient): DataView {
    resolver = undefined
    return fallBack(thrown, () => this.takeWithCursor(value, ambient))
  }

  private takeWithCursor(value: unknown, ambient: Ambient): DataView {
    const scratch = borrowWriter()
    try {
      scratch.open(0, ambient)
      this.job.run(scratch, value)
      this.isSmall = scratch.byteLength <= memory.bytes.length
      return scratch.view!
    } catch (thrown) {
      // An offset in the snapshot means nothing to the caller.
      throw Object.assign(toFault(thrown), { bitOffset: 0 })
    } finally {
      returnWriter(scratch)
    }
  }

  private generate(): Unrolled | false {
    return unlessRefused(() => unroll(this.layout, this.fields)) ?? false
  }
}
