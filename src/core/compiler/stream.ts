import { extentOf } from '../extent.js'
import type { Node } from '../node.js'
import type { Source } from './source.js'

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
  protected run: Piece[] = []

  constructor(
    readonly source: Source,
    readonly variant: Variant,
  ) {
    this.phase = variant.aligned ? 0 : undefined
    if (variant.standalone) source.add('let end = bytes.length * 8, held = 0, carry = 0')
    else {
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

  /** Emits alternatives, each a block behind its head, such as `if (x)` or `case 1:`. */
  branches(arms: readonly (readonly [head: string, emit: () => void])[], tail = ''): void {
    const { phase, run } = this
    const phases = new Set<number | undefined>()
    arms.forEach(([head, emit], index) => {
      this.phase = phase
      this.run = [...run]
      // The closing brace shares a line with the next head, or a semicolon would come before `else`.
      this.source.add(`${index === 0 ? '' : '} '}${head} {`)
      emit()
      this.flush()
      this.source.add(tail)
      phases.add(this.phase)
    })
    this.source.add('}')
    this.phase = phases.size === 1 ? this.phase : undefined
  }

  /** Emits a loop. It keeps a known phase only if the body ends as it began. */
  loop(head: string, emitBody: () => void): void {
    this.flush()
    const { source, phase } = this
    const mark = source.lines.length
    source.add(`${head} {`)
    emitBody()
    this.flush()
    source.add('}')
    if (this.phase === phase) return
    this.phase = undefined
    if (phase === undefined) return
    source.lines.length = mark
    this.loop(head, emitBody)
  }

  /** Emits a call that works on the cursor and covers `node`. Gives the name of its result. */
  call(node: Node, expression: string): string {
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
