import { float32, words } from '../../bits/ieee.js'
import type { Node } from '../node.js'
import { maskOf } from './source.js'
import { Stream, type Piece } from './stream.js'

/** Emits reads. `carry` holds the unread bits of the byte before `at`. No byte past the message is loaded. */
export class Input extends Stream {
  readonly position = '(at * 8 - held)'
  /** The line where the current run began. Its loads go there, once its length is known. */
  private runLine = 0
  /** Bytes loaded since `at` last moved. */
  private loaded = 0

  /** Emits the reading of a node, and gives the name of its value. */
  emit(node: Node): string {
    const inlined = this.emittersOf(node)?.read(this, node)
    return inlined ?? this.call(node, `${this.source.constant(this.backend.readerOf(node))}(cursor)`)
  }

  /** Names the next 0 to 32 bits. All 32 come as a signed word. */
  take(bits: number): string {
    return bits === 0 ? '0' : this.request({ code: this.source.name('code'), bits }).code
  }

  takeFloat32(): string {
    const { source } = this
    return this.request({ code: source.name('code'), bits: 32, float: source.name('float') }).float!
  }

  need(bits: string | number): void {
    if (!this.checked) this.source.failIf(`${this.position} + ${bits} > end`)
  }

  save(): void {
    this.flush()
    this.source.add(`cursor.position = ${this.position}`)
  }

  protected load(): void {
    const { source, phase } = this
    source.add(
      'bytes = cursor.bytes; view = cursor.view; end = cursor.end; at = (cursor.position + 7) / 8 >>> 0',
    )
    if (phase === 0) source.add('held = carry = 0')
    else source.add('held = cursor.position + 7 & 7 ^ 7; carry = held === 0 ? 0 : bytes[at - 1] >>> 8 - held')
  }

  private request(piece: Piece): Piece {
    if (this.run.length === 0) this.runLine = this.source.lines.length
    this.gather(piece)
    return piece
  }

  protected emitRun(run: readonly Piece[], bits: number): void {
    const { source, phase } = this
    const uses = source.lines.splice(this.runLine)
    this.need(bits)
    // Floats on whole bytes are loaded directly, which splits the run into segments of words.
    let segment: Piece[] = []
    let held = phase === undefined ? 0 : -phase & 7
    let offset = phase ?? 0
    for (const piece of run) {
      if (piece.float && phase !== undefined && offset % 8 === 0 && this.variant.hasView) {
        this.extract(segment, held)
        source.add(`const ${piece.float} = view.getFloat32(at + ${this.loaded}, true)`)
        this.loaded += 4
        segment = []
        held = 0
      } else segment.push(piece)
      offset += piece.bits
    }
    this.extract(segment, held)
    this.moveOn()
    source.lines.push(...uses)
  }

  /** With a known phase, the `held` carried bits are simply the first word. */
  private extract(pieces: readonly Piece[], held: number): void {
    const { source } = this
    let missing = pieces.reduce((sum, piece) => sum + piece.bits, 0) - held
    let unread = held > 0 ? 'carry' : '0'
    let left = held
    for (const { code, bits, float } of pieces) {
      let value = unread
      let rest = `${unread} >>> ${bits}`
      if (bits > left) {
        const size = Math.min(missing, 32)
        const word = this.phase === undefined ? this.loadShifted(size) : this.loadBytes(Math.ceil(size / 8))
        value = `(${unread} | ${word} << ${left})`
        rest = `${word} >>> ${bits - left}`
        left += this.phase === undefined ? size : Math.ceil(size / 8) * 8
        missing -= size
      }
      left -= bits
      source.add(`const ${code} = ${value} & ${maskOf(bits)}`)
      unread = left === 0 ? '0' : `(${rest})`
      if (float)
        source.add(`${source.constant(words)}[0] = ${code}; const ${float} = ${source.constant(float32)}[0]`)
    }
    if (this.phase !== undefined) source.add(`held = ${left}; carry = ${unread}`)
  }

  /** Names a word whose lowest `bits` bits come next in the input, at a phase known only at run time. */
  private loadShifted(bits: number): string {
    const { source } = this
    const whole = bits & ~7
    const odd = bits & 7
    let word = '0'
    if (whole > 0) {
      const loaded = this.loadBytes(whole / 8)
      word = source.define('word', `carry | ${loaded} << held`)
      // Two shifts, because shifting by 32 would shift by nothing.
      source.add(`carry = ${loaded} >>> 1 >>> ${whole - 1} - held`)
    }
    if (odd === 0) return word
    this.moveOn()
    source.add(`if (held < ${odd}) { carry |= bytes[at++] << held; held += 8 }`)
    word = source.define('word', `${word} | carry << ${whole}`)
    source.add(`carry >>>= ${odd}; held -= ${odd}`)
    return word
  }

  private loadBytes(count: number): string {
    const terms: string[] = []
    for (let done = 0; done < count;) {
      const size = !this.variant.hasView ? 1 : count === 4 ? 4 : Math.min(count - done, 2)
      const index = `at + ${this.loaded}`
      const part =
        size === 1 ? `bytes[${index}]` : `view.get${size === 4 ? 'Int32' : 'Uint16'}(${index}, true)`
      terms.push(`${part} << ${done * 8}`)
      done += size
      this.loaded += size
    }
    return this.source.define('word', terms.join(' | '))
  }

  private moveOn(): void {
    if (this.loaded > 0) this.source.add(`at += ${this.loaded}`)
    this.loaded = 0
  }
}
