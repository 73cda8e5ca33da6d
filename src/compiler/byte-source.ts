import type { Node } from '../schema/node.js'
import { ByteAccess, overflowOf, type Piece } from './byte-access.js'
import type { Source } from './emitters.js'
import { floatValue } from './floats.js'
import {
  add,
  and,
  call,
  cond,
  constant,
  div,
  gt,
  item,
  lowBits,
  lt,
  member,
  method,
  mul,
  or,
  sar,
  shl,
  shr,
  sub,
  type Expression,
} from './form.js'

/** Emits reads. `carry` holds the unread bits of the byte before `at`. No byte past the message is loaded. */
export class ByteSource extends ByteAccess implements Source {
  readonly position = sub(mul('at', 8), 'held')
  /** The statement at which the current run began. Its loads go there, once its length is known. */
  private runStart = 0

  emit(node: Node): Expression {
    const inlined = this.emittersOf(node)?.read(this, node)
    return inlined ?? this.callStep(node, call(this.host.readerOf(node), 'cursor'))
  }

  take(bits: number): Expression {
    return bits === 0 ? 0 : this.request({ code: this.code.name('code'), bits }).code
  }

  takeFloat32(): Expression {
    const { code } = this
    return this.request({ code: code.name('code'), bits: 32, float: code.name('float') }).float!
  }

  /** Passes over `count` bytes. Flush first. */
  skipBytes(count: Expression): void {
    this.code.increase('at', count)
    this.loadCarry()
  }

  need(bits: Expression): void {
    if (!this.checked) this.code.failIf(gt(add(this.position, bits), 'end'))
  }

  protected load(): void {
    const position = add(member('cursor', 'position'), 7)
    this.loadBuffer()
    this.code.assign('at', shr(div(position, 8), 0))
    this.code.assign('held', this.phase === 0 ? 0 : sub(7, and(position, 7)))
    this.loadCarry()
  }

  private loadCarry(): void {
    const unread = cond('held', sar(item('bytes', sub('at', 1)), sub(8, 'held')), 0)
    this.code.assign('carry', this.phase === 0 ? 0 : unread)
  }

  private request(piece: Piece): Piece {
    if (this.run.length === 0) this.runStart = this.code.block.length
    this.gather(piece)
    return piece
  }

  protected emitRun(run: readonly Piece[], bits: number): void {
    const { code, phase } = this
    const uses = code.block.splice(this.runStart)
    this.need(bits)
    // Floats on whole bytes are loaded directly, which splits the run into segments of words.
    let segment: Piece[] = []
    let held = phase === undefined ? 0 : -phase & 7
    let offset = phase ?? 0
    for (const piece of run) {
      if (piece.float && phase !== undefined && offset % 8 === 0 && this.variant.hasView) {
        this.extract(segment, held)
        this.eachAccess(4, (index) =>
          code.add(['const', piece.float as string, method('view', 'getFloat32', index, constant(true))]),
        )
        segment = []
        held = 0
      } else segment.push(piece)
      offset += piece.bits
    }
    this.extract(segment, held)
    this.moveOn()
    code.block.push(...uses)
  }

  /** With a known phase, the `held` carried bits are simply the first word. */
  private extract(pieces: readonly Piece[], held: number): void {
    const { code } = this
    const isShifted = this.phase === undefined
    let missing = pieces.reduce((sum, piece) => sum + piece.bits, 0) - held
    let unread: Expression = held > 0 ? 'carry' : 0
    let left = held
    for (const { code: name, bits, float } of pieces) {
      let value: Expression = unread
      let rest = shr(unread, bits)
      if (bits > left) {
        const size = Math.min(missing, 32)
        const word = isShifted ? this.loadShifted(size) : this.loadWord(Math.ceil(size / 8))
        value = or(unread, shl(word, left))
        rest = shr(word, bits - left)
        left += isShifted ? size : Math.ceil(size / 8) * 8
        missing -= size
      }
      left -= bits
      code.add(['const', name, lowBits(value, bits)])
      unread = left === 0 ? 0 : rest
      if (float) code.add(['const', float as string, floatValue(code, name)])
    }
    if (isShifted) return
    code.assign('held', left)
    code.assign('carry', unread)
  }

  /** A word whose lowest `bits` bits come next in the input, at a phase known only at run time. */
  private loadShifted(bits: number): Expression {
    const { code } = this
    const whole = bits & ~7
    const odd = bits & 7
    let word: Expression = 0
    if (whole > 0) {
      const loaded = this.loadWord(whole / 8)
      word = code.define('word', or('carry', shl(loaded, 'held')))
      code.assign('carry', overflowOf(loaded, whole))
    }
    if (odd === 0) return word
    this.moveOn()
    code.when(lt('held', odd), () => {
      code.assign('carry', or('carry', shl(item('bytes', 'at'), 'held')))
      code.increase('at', 1)
      code.increase('held', 8)
    })
    word = code.define('word', or(word, shl('carry', whole)))
    code.assign('carry', sar('carry', odd))
    code.increase('held', -odd)
    return word
  }

  private loadWord(count: number): Expression {
    const terms: Expression[] = []
    this.eachAccess(count, (index, size, shift) => {
      const getter = size === 4 ? 'getInt32' : 'getUint16'
      terms.push(
        shl(size === 1 ? item('bytes', index) : method('view', getter, index, constant(true)), shift),
      )
    })
    return this.code.define('word', or(...terms))
  }
}
