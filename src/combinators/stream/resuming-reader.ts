import { boundValue, type Ambient } from '../../bits/ambient.js'
import { NO_BYTES } from '../../bits/cursor.js'
import { Fault, toFault, toIssue } from '../../bits/fault.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { Backend, ReadStep } from '../../runtime/backend.js'
import { BitReader, type Readable } from '../../runtime/bit-reader.js'
import type { Codec } from '../../runtime/codec.js'
import { left, right, type Either } from '../../runtime/either.js'
import { nodeOf } from '../../runtime/make.js'
import { SPACE } from '../../runtime/space.js'

/** @internal */
export const NEEDS_WHOLE_MESSAGE = 'needs all of its message: wrap that in addressSpace and lengthPrefixed'

/** Steps nest no deeper than this on the call stack. The innermost is then taken up afresh. */
const MAX_NESTING = 64

interface Outcome {
  readonly value: unknown
  readonly fault: Fault | undefined
  readonly end: number
}

/** @internal A step that has begun and not ended: the reader's state at its start, and how far it got. */
export class Progress {
  readonly position: number
  readonly origin: number
  readonly depth: number
  readonly ambient: Ambient
  readonly emptyItems: number
  readonly inflated: number
  readonly reread: number
  readonly journalLength: number
  /** The steps inside it that have ended. */
  readonly done: Outcome[] = []
  /** How many of those this try has asked for. */
  asked = 0
  /** Where a step of many parts goes on, and what it has made of the parts before. */
  resumeAt: number | undefined = undefined
  state: unknown = undefined

  constructor(
    readonly step: ReadStep,
    readonly parent: Progress | undefined,
    reader: BitReader,
  ) {
    this.position = reader.position
    this.origin = reader.origin
    this.depth = reader.depth
    this.ambient = reader.ambient
    this.emptyItems = reader.emptyItems
    this.inflated = reader.inflated
    this.reread = reader.reread
    this.journalLength = reader.ambient.journal?.length ?? 0
  }
}

/**
 * @internal A reader that can stop where the input runs out, and later resume the innermost unfinished step. When that
 * step ends, its parent runs again. Codecs are pure, so the parent asks for the same steps in the same order, and gets
 * their cached results. It resumes only under a back end that has `once`, and is otherwise an ordinary reader.
 */
export class ResumingReader extends BitReader {
  /** The innermost open step. */
  current: Progress | undefined = undefined
  /** The position past which no input will ever come. */
  limit = 0
  /** A `tryRead` has failed, perhaps only because of where the input ended. */
  hasRecovered = false
  /** Why the steps are being unwound. It is a flag because a `custom` codec may catch what is thrown. */
  private interruption: 'input' | 'nesting' | Fault | undefined = undefined
  private nesting = 0

  constructor() {
    super(NO_BYTES)
  }

  /** Makes `step` the outermost one, from the reader's present state. */
  startWith(step: ReadStep): void {
    this.current = new Progress(step, undefined, this)
  }

  /** Whether the outermost step has ended, with a value or a fault. If not, it needs input up to `wanted`. */
  resume(): boolean {
    while (this.current) {
      this.interruption = undefined
      this.restore(this.current)
      this.run(this.current)
      if (this.interruption === 'input') return false
      if (typeof this.interruption === 'object') throw this.interruption
    }
    return true
  }

  /** Runs a step until it ends, and on later tries repeats how it ended. */
  once(step: ReadStep): unknown {
    const parent = this.current!
    if (!this.interruption && parent.asked === parent.done.length) {
      this.current = new Progress(step, parent, this)
      // A recursion that reads nothing must still overflow the stack, or it would never end.
      if (this.nesting >= MAX_NESTING && this.position > parent.position) this.interruption = 'nesting'
      else this.run(this.current)
    }
    if (this.interruption) this.interrupt(this.interruption)
    const { value, fault, end } = parent.done[parent.asked++]!
    this.position = end
    if (fault) throw fault
    return value
  }

  /** Unwinds all steps, even those that catch. If the reason is a fault, `resume` throws it. */
  interrupt(reason: 'input' | 'nesting' | Fault): never {
    this.interruption ??= reason
    throw new Fault('truncated', 'the message is not complete')
  }

  override truncated(bits: number): never {
    if (!this.resumer || this.position + bits > this.limit) return super.truncated(bits)
    if (!this.interruption) this.wanted = this.position + bits
    return this.interrupt('input')
  }

  /** An ordinary `read` would take an interruption for a failure, and undo what has been read. */
  override read<T>(codec: Readable<T>): T {
    const { resumer } = this
    return resumer ? (resumer.readerOf(nodeOf(codec as Codec<T>, 'read'))(this) as T) : super.read(codec)
  }

  override tryRead<T>(codec: Readable<T>): Either<CodecIssue, T> {
    const { position } = this
    if (!this.resumer) {
      const result = super.tryRead(codec)
      this.hasRecovered ||= result._tag === 'Left'
      return result
    }
    try {
      return right(this.read(codec))
    } catch (thrown) {
      if (this.interruption) throw thrown
      this.position = position
      return left(toIssue(toFault(thrown, position)))
    }
  }

  /** A step of its own, so that what it read is undone once, when it ends, and not at each interruption. */
  override peek<T>(codec: Readable<T>): T {
    if (!this.resumer) return super.peek(codec)
    return this.once(() => {
      const value = this.read(codec)
      this.undo(this.current!)
      return value
    }) as T
  }

  /** What lies at an offset of the input would depend on how much has arrived. */
  override readAt<T>(byteOffset: number, codec: Readable<T>): T {
    if (boundValue(this.ambient, SPACE)) return super.readAt(byteOffset, codec)
    return this.fail('invalid_value', `readAt ${NEEDS_WHOLE_MESSAGE}`)
  }

  private get resumer(): Backend | undefined {
    const backend = this.backend as Backend | undefined
    return backend?.once && backend
  }

  private run(progress: Progress): void {
    const { nesting } = this
    let value: unknown
    let fault: Fault | undefined
    progress.asked = 0
    this.nesting++
    try {
      value = progress.step(this)
    } catch (thrown) {
      fault = toFault(thrown, progress.position)
    }
    this.nesting = nesting
    if (this.interruption) return
    if (fault) this.undo(progress)
    this.current = progress.parent
    this.current?.done.push({ value, fault, end: this.position })
  }

  private restore({ position, origin, depth, ambient }: Progress): void {
    this.position = position
    this.origin = origin
    this.depth = depth
    this.ambient = ambient
  }

  private undo(progress: Progress): void {
    const { journal } = progress.ambient
    while (journal && journal.length > progress.journalLength) journal.pop()!()
    this.emptyItems = progress.emptyItems
    this.inflated = progress.inflated
    this.reread = progress.reread
    this.restore(progress)
  }
}
