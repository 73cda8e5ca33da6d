import { fail, Fault, toFault } from '../../bits/fault.js'
import { WordWriter } from '../../bits/word-writer.js'
import type { Item, Piece } from './items.js'
import { PIECE_WINDOW } from './limits.js'

/** The receiving half of an ordered channel, which puts the pieces back together. */
export class OrderedReceiver {
  private nextIndex = 0
  /** Pieces that came before their turn. */
  private readonly early = new Map<number, Piece>()
  /** The start of the next message, in one buffer however small its pieces were. */
  private started: WordWriter | undefined = undefined
  /** Why what is stored can never be read. Without this, each repeat of a small packet would have it all read again. */
  private refusal: Fault | undefined = undefined

  constructor(private readonly maxMessageBytes: number) {}

  /**
   * Has `read` read each message that these pieces complete, and gives the function that accepts them. Until that
   * runs, they can be given again. Throws a `Fault`.
   */
  assemble(pieces: readonly Piece[], read: (message: Item) => void): () => void {
    const { refusal, early, started } = this
    if (refusal) throw new Fault(refusal.code, refusal.reason, refusal.bitOffset, [...refusal.path])
    const fresh = this.freshOf(pieces)
    let parts: Uint8Array[] = []
    let size = (started?.position ?? 0) / 8
    let index = this.nextIndex
    let continues = started !== undefined
    let usesStored = continues
    try {
      for (let piece; (piece = early.get(index) ?? fresh.get(index)); index++) {
        usesStored ||= early.has(index)
        parts.push(piece.bytes)
        size += piece.bytes.length
        if (size > this.maxMessageBytes)
          fail('limit_exceeded', `a message is larger than ${this.maxMessageBytes} bytes`)
        if (!piece.isLast) continue
        read({ bytes: join(continues ? [started!.written(), ...parts] : parts, size), tick: piece.tick })
        continues = false
        parts = []
        size = 0
      }
    } catch (thrown) {
      if (usesStored) this.refusal = toFault(thrown)
      throw thrown
    }
    return () => {
      for (; this.nextIndex < index; this.nextIndex++) early.delete(this.nextIndex)
      for (const piece of fresh.values()) if (piece.index >= index) early.set(piece.index, piece)
      if (!continues) this.started = undefined
      for (const part of parts) (this.started ??= new WordWriter()).putBytes(part, 0, part.length * 8)
    }
  }

  private freshOf(pieces: readonly Piece[]): Map<number, Piece> {
    const fresh = new Map<number, Piece>()
    for (const piece of pieces) {
      if (piece.index >= this.nextIndex + PIECE_WINDOW) {
        fail('protocol_violation', `piece ${piece.index} is too far ahead of piece ${this.nextIndex}`)
      }
      if (piece.index >= this.nextIndex) fresh.set(piece.index, piece)
    }
    return fresh
  }
}

function join(parts: readonly Uint8Array[], size: number): Uint8Array {
  if (parts.length === 1) return parts[0]!
  const whole = new Uint8Array(size)
  let at = 0
  for (const part of parts) {
    whole.set(part, at)
    at += part.length
  }
  return whole
}
