import type { Ambient } from '../bits/ambient.js'
import { extentOf } from '../schema/measure.js'
import type { Node } from '../schema/node.js'
import { Builder } from './builder.js'
import type { Emitters, Host } from './emitters.js'
import { add, constant, member, shr, sub, type Expression } from './form.js'

/** What a generated function may assume. Each combination is compiled when it is first met. */
export interface Variant {
  /** Both the position and its block start on a whole byte. */
  readonly aligned: boolean
  /** The variable `view` is a `DataView` of `bytes`. */
  readonly hasView: boolean
  readonly bigEndian: boolean
  /** For a direct function, which has no cursor: the ambient state, known at compile time. */
  readonly ambient?: Ambient
}

/** Up to 32 bits of a run. A float32 on a whole byte is moved as `float`, and otherwise as `code`. */
export interface Piece {
  readonly code: string
  readonly bits: number
  readonly float?: Expression
}

/** A longer run would hold more values than there are registers. */
const MAX_RUN_BITS = 512

/** JIT compilers stop optimizing very long functions, so past this many statements the rest is called. */
const MAX_INLINED_STATEMENTS = 1200

/**
 * The generated code's place in `bytes`: the index `at`, and `held` bits of a partial byte in `carry`. `end` is in
 * bits. Neighbouring fixed fields gather into a run, which is moved as whole words behind one bounds check.
 */
export abstract class ByteAccess {
  readonly code = new Builder()
  /** The bit offset within a byte, when it is known at compile time. */
  phase: number | undefined
  /** The bounds of what is being emitted were checked in advance. */
  checked = false
  /** The code moves or counts on the cursor, so it cannot be a direct function. */
  needsCursor = false
  run: Piece[] = []
  bigEndian: boolean
  /** The ambient state here, in a direct function. */
  ambient: Ambient | undefined
  /** The bytes that the current run has moved, which `at` does not count yet. */
  protected moved = 0

  /** A direct function declares `bytes`, `view`, `at` and `end` itself. */
  constructor(
    readonly variant: Variant,
    protected readonly host: Host,
  ) {
    const { aligned, bigEndian, ambient } = variant
    this.phase = aligned ? 0 : undefined
    this.bigEndian = bigEndian
    this.ambient = ambient
    for (const name of ['held', 'carry', ...(ambient ? [] : ['bytes', 'view', 'at', 'end'])])
      this.code.add(['let', name, 0])
    if (!ambient) this.load()
  }

  /** The position in bits. Flush first. */
  abstract readonly position: Expression
  /** Emits a check that this many more bits fit. Flush first. */
  abstract need(bits: Expression): void
  /** Takes the position over from the cursor. */
  protected abstract load(): void
  protected abstract emitRun(run: readonly Piece[], bits: number): void

  /** The cursor, for a conversion to read the ambient state from. Its position is not kept up to date. */
  get cursor(): Expression {
    return this.ambient ? constant(this.host.cursorUnder(this.ambient)) : 'cursor'
  }

  setting(name: 'version' | 'maxItems'): Expression {
    return this.ambient ? constant(this.ambient[name]) : member(member('cursor', 'ambient'), name)
  }

  flush(): void {
    const { run } = this
    if (run.length === 0) return
    this.run = []
    this.emitRun(run, bitsOf(run))
    this.advance(bitsOf(run))
  }

  /** Hands the position over to the cursor. */
  save(): void {
    this.flush()
    this.code.assign(member('cursor', 'position'), this.position)
  }

  protected gather(piece: Piece): void {
    this.run.push(piece)
    if (bitsOf(this.run) >= MAX_RUN_BITS) this.flush()
  }

  /** What inlines a node here, or `undefined` if it is to be called. */
  protected emittersOf(node: Node): Emitters<Node> | undefined {
    const isFull = this.code.size > MAX_INLINED_STATEMENTS && node.extent.maxBits > 64
    return isFull ? undefined : this.host.emittersOf(node, !!this.ambient)
  }

  /** Emits a call that works on the cursor and covers `node`. Gives its result. */
  protected callStep(node: Node, step: Expression): Expression {
    this.needsCursor = true
    this.save()
    const result = this.code.define('result', step)
    const { minBits, maxBits, wholeBytes } = extentOf(node)
    if (minBits === maxBits) this.advance(minBits)
    else if (node.kind === 'align' && node.bits % 8 === 0 && this.variant.aligned) this.phase = 0
    else if (!wholeBytes) this.phase = undefined
    this.load()
    return result
  }

  protected loadBuffer(): void {
    for (const name of ['bytes', 'view', 'end']) this.code.assign(name, member('cursor', name))
  }

  /** Splits `count` bytes, at most 4, into the fewest loads or stores. `shift` is a part's bit offset in the word. */
  protected eachAccess(
    count: number,
    access: (index: Expression, size: number, shift: number) => void,
  ): void {
    for (let done = 0; done < count;) {
      const size = !this.variant.hasView ? 1 : count === 4 ? 4 : Math.min(count - done, 2)
      access(add('at', this.moved), size, done * 8)
      done += size
      this.moved += size
    }
  }

  protected moveOn(): void {
    if (this.moved > 0) this.code.increase('at', this.moved)
    this.moved = 0
  }

  private advance(bits: number): void {
    if (this.phase !== undefined) this.phase = (this.phase + bits) % 8
  }
}

function bitsOf(run: readonly Piece[]): number {
  return run.reduce((sum, piece) => sum + piece.bits, 0)
}

/** The top `held` bits of the `bits` in `word`, which shifting it up by `held` pushes out. */
export function overflowOf(word: Expression, bits: number): Expression {
  // Two shifts, because shifting by 32 would shift by nothing.
  return shr(word, 1, sub(bits - 1, 'held'))
}
