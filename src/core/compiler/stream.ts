import type { Backend } from '../backend.js'
import { engineOf, type Emitters } from '../engines.js'
import { extentOf } from '../extent.js'
import { hasChildren, type Node } from '../node.js'
import { Source } from './source.js'

/** What a generated function may assume about the cursor. Each combination is compiled when first met. */
export interface Variant {
  /** Both the position and its block start on a whole byte. */
  readonly aligned: boolean
  readonly hasView: boolean
  readonly bigEndian: boolean
  /** The function is handed `bytes` and `at` for a whole message, and the cursor only lends its defaults. */
  readonly standalone?: boolean
}

/** Up to 32 bits of a run. `float` names the same bits as a float32, for direct access on a whole byte. */
export interface Piece {
  readonly code: string
  readonly bits: number
  readonly float?: string
}

/** A longer run would hold more values than there are registers. */
const MAX_RUN_BITS = 512

/** JIT compilers stop optimizing very long functions, so past this many lines the rest is called, not inlined. */
const MAX_INLINED_LINES = 900

/**
 * The generated code's place in the bytes: the byte `at`, and `held` bits of a partial byte in `carry`.
 * Neighbouring fixed fields gather into a run, which is moved as whole words behind one bounds check.
 */
export abstract class Stream {
  /** The bit offset within a byte, when it is known at compile time. */
  phase: number | undefined
  /** The bounds of what is being emitted were checked in advance. */
  checked = false
  /** The code moves or counts on the cursor, so it cannot stand alone. */
  changesCursor = false
  run: Piece[] = []

  readonly source = new Source()

  constructor(
    readonly variant: Variant,
    protected readonly backend: Backend,
  ) {
    const { source } = this
    this.phase = variant.aligned ? 0 : undefined
    if (variant.standalone) {
      source.add('let end = bytes.length * 8, held = 0, carry = 0')
      source.failIf('at >>> 0 !== at || at * 8 > end')
    } else {
      source.add('let bytes, view, end, at, held, carry')
      this.load()
    }
  }

  /** An expression for the position in bits. Flush first. */
  abstract readonly position: string
  /** Emits a check that this many more bits fit. Flush first. */
  abstract need(bits: string | number): void
  /** Hands the position over to the cursor. */
  abstract save(): void
  /** Takes the position over from the cursor. */
  protected abstract load(): void
  protected abstract emitRun(run: readonly Piece[], bits: number): void

  protected gather(piece: Piece): void {
    this.run.push(piece)
    if (bitsOf(this.run) >= MAX_RUN_BITS) this.flush()
  }

  flush(): void {
    const { run } = this
    if (run.length === 0) return
    this.run = []
    this.emitRun(run, bitsOf(run))
    this.advance(bitsOf(run))
  }

  /** What inlines a node here, or `undefined` if it is to be called. */
  protected emittersOf(node: Node): Emitters<Node> | undefined {
    return this.source.lines.length > MAX_INLINED_LINES && hasChildren(node)
      ? undefined
      : engineOf(node).emitters
  }

  /** Emits a call that works on the cursor and covers `node`. Gives the name of its result. */
  protected call(node: Node, expression: string): string {
    this.changesCursor = true
    this.save()
    const result = this.source.define('result', expression)
    const { minBits, maxBits, wholeBytes } = extentOf(node)
    if (minBits === maxBits) this.advance(minBits)
    else if (node.kind === 'custom' && node.aligns && this.variant.aligned) this.phase = 0
    else if (!wholeBytes) this.phase = undefined
    this.load()
    return result
  }

  private advance(bits: number): void {
    if (this.phase !== undefined) this.phase = (this.phase + bits) % 8
  }
}

function bitsOf(run: readonly Piece[]): number {
  return run.reduce((sum, piece) => sum + piece.bits, 0)
}
