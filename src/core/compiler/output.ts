import { NAN_32 } from '../../bits/ieee.js'
import type { Node } from '../node.js'
import { maskOf } from './source.js'
import { Stream, type Piece } from './stream.js'

/** Emits writes. It stores only bytes that belong to the message, so it is safe on the caller's array. */
export class Output extends Stream {
  readonly position = '(at * 8 + held)'
  /** Bytes stored since `at` last moved. */
  private stored = 0

  /** Emits the writing of the value named `value`. */
  emit(node: Node, value: string): void {
    const emitters = this.emittersOf(node)
    if (emitters) emitters.write(this, node, value)
    else this.call(node, `${this.source.constant(this.backend.writerOf(node))}(cursor, ${value})`)
  }

  /** `code` must have no bits set above its width. */
  put(code: string, bits: number, float?: string): void {
    if (bits === 0) return
    this.gather(float ? { code, bits, float } : { code: this.source.define('code', code), bits })
  }

  need(bits: string | number): void {
    if (this.checked) return
    const wanted = `${this.position} + ${bits}`
    if (this.variant.standalone) return this.source.failIf(`${wanted} > end`)
    this.source.add(
      `if (${wanted} > end) { cursor.grow(${wanted}); bytes = cursor.bytes; view = cursor.view; end = cursor.end }`,
    )
  }

  save(): void {
    this.flush()
    if (this.phase !== 0) this.source.add('if (held !== 0) bytes[at] = carry')
    this.source.add(this.variant.standalone ? 'at += held + 7 >> 3' : `cursor.position = ${this.position}`)
  }

  protected load(): void {
    const { source, phase } = this
    source.add('bytes = cursor.bytes; view = cursor.view; end = cursor.end; at = cursor.position / 8 >>> 0')
    if (phase === 0) source.add('held = carry = 0')
    else source.add('held = cursor.position & 7; carry = held === 0 ? 0 : bytes[at] & (1 << held) - 1')
  }

  protected emitRun(run: readonly Piece[], bits: number): void {
    const { source, phase } = this
    this.need(bits)
    // With a known phase, the carried bits are simply the start of the first word.
    let terms = phase ? ['carry'] : []
    let filled = phase ?? 0
    const word = (): string => source.define('word', terms.join(' | ') || '0')
    for (const { code, bits, float } of run) {
      if (float && phase !== undefined && filled % 8 === 0 && this.variant.hasView) {
        if (filled > 0) this.store(word(), filled / 8)
        this.storeFloat(float)
        terms = []
        filled = 0
        continue
      }
      const name = float ? source.define('code', code) : code
      terms.push(`${name} << ${filled}`)
      filled += bits
      if (filled < 32) continue
      this.storeShifted(word(), 4)
      filled -= 32
      terms = filled === 0 ? [] : [`${name} >>> ${bits - filled}`]
    }
    this.finishRun(word(), filled >> 3, filled & 7)
  }

  /** Stores the whole bytes of the run's last word, and carries its odd bits. */
  private finishRun(word: string, whole: number, odd: number): void {
    const { source } = this
    if (whole > 0) this.storeShifted(`(${word} & ${maskOf(whole * 8)})`, whole)
    source.add(`at += ${this.stored}`)
    this.stored = 0
    const oddBits = `${word} >>> ${whole * 8}`
    if (this.phase !== undefined) source.add(`held = ${odd}; carry = ${oddBits}`)
    else if (odd > 0) {
      source.add(`carry |= ${oddBits} << held; held += ${odd}; bytes[at] = carry`)
      source.add('at += held >> 3; carry >>>= held & 8; held &= 7')
    }
  }

  private storeShifted(word: string, count: number): void {
    if (this.phase !== undefined) return this.store(word, count)
    this.store(this.source.define('shifted', `carry | ${word} << held`), count)
    // Two shifts, because shifting by 32 would shift by nothing.
    this.source.add(`carry = ${word} >>> 1 >>> ${count * 8 - 1} - held`)
  }

  private store(word: string, count: number): void {
    for (let done = 0; done < count;) {
      const size = !this.variant.hasView ? 1 : count === 4 ? 4 : Math.min(count - done, 2)
      const index = `at + ${this.stored}`
      const part = `${word} >> ${done * 8}`
      this.source.add(
        size === 1 ? `bytes[${index}] = ${part}` : `view.setInt${size * 8}(${index}, ${part}, true)`,
      )
      done += size
      this.stored += size
    }
  }

  private storeFloat(float: string): void {
    const index = `at + ${this.stored}`
    this.source.add(
      `if (${float} === ${float}) view.setFloat32(${index}, ${float}, true); else view.setInt32(${index}, ${NAN_32}, true)`,
    )
    this.stored += 4
  }
}
