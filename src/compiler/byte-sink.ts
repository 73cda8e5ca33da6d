import { NAN_32 } from '../bits/ieee.js'
import { shiftBytes } from '../bits/runs.js'
import type { Node } from '../schema/node.js'
import { ByteAccess, overflowOf, type Piece } from './byte-access.js'
import type { Sink } from './emitters.js'
import { float32Code } from './floats.js'
import {
  add,
  and,
  call,
  cond,
  constant,
  div,
  eq,
  gt,
  item,
  lowBits,
  member,
  method,
  mul,
  ne,
  or,
  sar,
  shl,
  shr,
  sub,
  type Expression,
  type Statement,
} from './form.js'

/** Emits writes. It stores only bytes that belong to the message, so it is safe on the caller's array. */
export class ByteSink extends ByteAccess implements Sink {
  readonly position = add(mul('at', 8), 'held')
  /** What a direct function does when it runs out of room. */
  whenFull: Statement = ['fail']

  emit(node: Node, value: Expression): void {
    const emitters = this.emittersOf(node)
    if (emitters) emitters.write(this, node, value)
    else this.callStep(node, call(this.host.writerOf(node), 'cursor', value))
  }

  put(code: Expression, bits: number): void {
    if (bits > 0) this.gather({ code: this.code.define('code', code), bits })
  }

  putFloat32(float: Expression): void {
    this.gather({ code: '', bits: 32, float })
  }

  /** Advances past `count` bytes that have been stored from `at` on. Flush before storing them. */
  settle(count: Expression): void {
    if (this.phase !== 0) this.code.assign('carry', call(shiftBytes, 'bytes', 'at', count, 'held', 'carry'))
    this.code.increase('at', count)
  }

  need(bits: Expression): void {
    if (this.checked) return
    const wanted = add(this.position, bits)
    this.code.when(gt(wanted, 'end'), () => {
      if (this.ambient) return this.code.add(this.whenFull)
      this.code.run(method('cursor', 'grow', wanted))
      this.loadBuffer()
    })
  }

  /** Stores the last, partial byte. Gives the index after it. */
  close(): Expression {
    this.flush()
    if (this.phase !== 0) this.code.when(ne('held', 0), () => this.code.assign(item('bytes', 'at'), 'carry'))
    return add('at', sar(add('held', 7), 3))
  }

  override save(): void {
    this.close()
    super.save()
  }

  /** Starts at the bit `position` of `bytes`, behind the bits that are there already. */
  seek(position: Expression): void {
    const { code, phase } = this
    code.assign('at', shr(div(position, 8), 0))
    code.assign('held', phase ?? and(position, 7))
    code.assign('carry', phase === 0 ? 0 : cond('held', and(item('bytes', 'at'), sub(shl(1, 'held'), 1)), 0))
  }

  protected load(): void {
    this.loadBuffer()
    this.seek(member('cursor', 'position'))
  }

  protected emitRun(run: readonly Piece[], bits: number): void {
    const { code, phase } = this
    this.need(bits)
    // With a known phase, the carried bits are simply the start of the first word.
    let terms: Expression[] = phase ? ['carry'] : []
    let filled = phase ?? 0
    const word = (): string => code.define('word', or(0, ...terms))
    for (const { code: given, bits, float } of run) {
      if (float && phase !== undefined && filled % 8 === 0 && this.variant.hasView) {
        if (filled > 0) this.store(word(), filled / 8)
        this.storeFloat(float)
        terms = []
        filled = 0
        continue
      }
      const piece = float ? code.define('code', float32Code(code, float)) : given
      terms.push(shl(piece, filled))
      filled += bits
      if (filled < 32) continue
      this.store(word(), 4)
      filled -= 32
      terms = filled === 0 ? [] : [shr(piece, bits - filled)]
    }
    this.finishRun(word(), filled >> 3, filled & 7)
  }

  /** Stores the whole bytes of the run's last word, and carries its odd bits. */
  private finishRun(word: string, whole: number, odd: number): void {
    const { code } = this
    if (whole > 0) this.store(lowBits(word, whole * 8), whole)
    this.moveOn()
    const oddBits = shr(word, whole * 8)
    if (this.phase !== undefined) {
      code.assign('held', odd)
      code.assign('carry', oddBits)
    } else if (odd > 0) {
      code.assign('carry', or('carry', shl(oddBits, 'held')))
      code.increase('held', odd)
      code.assign(item('bytes', 'at'), 'carry')
      code.increase('at', sar('held', 3))
      code.assign('carry', sar('carry', and('held', 8)))
      code.assign('held', and('held', 7))
    }
  }

  /** Stores `count` bytes. At a phase known only at run time, they go behind the carried bits. */
  private store(word: Expression, count: number): void {
    const { code } = this
    const isShifted = this.phase === undefined
    const stored = isShifted ? code.define('shifted', or('carry', shl(word, 'held'))) : word
    this.eachAccess(count, (index, size, shift) => {
      if (size === 1) code.assign(item('bytes', index), sar(stored, shift))
      else code.run(method('view', `setInt${size * 8}`, index, sar(stored, shift), constant(true)))
    })
    if (isShifted) code.assign('carry', overflowOf(word, count * 8))
  }

  private storeFloat(float: Expression): void {
    this.eachAccess(4, (index) => {
      const set = (name: string, value: Expression) => (): void =>
        this.code.run(method('view', name, index, value, constant(true)))
      this.code.when(eq(float, float), set('setFloat32', float), set('setInt32', NAN_32))
    })
  }
}
