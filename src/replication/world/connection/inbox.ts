import { fail } from '../../../bits/fault.js'
import { BitWriter } from '../../../runtime/bit-writer.js'
import type { Piece } from '../wire/items.js'
import { PIECE_WINDOW } from '../wire/limits.js'

/** What a packet's pieces would complete. Nothing changes until it is accepted. */
export interface Assembly {
  readonly messages: readonly Uint8Array[]
  accept(): void
}

const NOTHING: Assembly = { messages: [], accept() {} }

/** Puts the pieces of the ordered stream back together. */
export class Inbox {
  private nextIndex = 0
  /** Pieces that came before their turn. */
  private readonly early = new Map<number, Piece>()
  /** The start of the next message, in one buffer however small its pieces were. */
  private started: BitWriter | undefined = undefined

  constructor(private readonly maxMessageBytes: number) {}

  /** Throws a `Fault`. */
  assemble(pieces: readonly Piece[]): Assembly {
    if (pieces.length === 0) return NOTHING
    const fresh = this.freshOf(pieces)
    const messages: Uint8Array[] = []
    let parts: Uint8Array[] = []
    let size = this.started?.byteLength ?? 0
    let index = this.nextIndex
    for (let piece; (piece = this.early.get(index) ?? fresh.get(index)); index++) {
      parts.push(piece.bytes)
      size += piece.bytes.length
      if (size > this.maxMessageBytes)
        fail('limit_exceeded', `a message is larger than ${this.maxMessageBytes} bytes`)
      if (!piece.isLast) continue
      messages.push(
        join(messages.length === 0 && this.started ? [this.started.toBytes(), ...parts] : parts, size),
      )
      parts = []
      size = 0
    }
    const accept = (): void => {
      for (; this.nextIndex < index; this.nextIndex++) this.early.delete(this.nextIndex)
      for (const piece of fresh.values()) if (piece.index >= index) this.early.set(piece.index, piece)
      if (messages.length > 0) this.started = undefined
      for (const part of parts) (this.started ??= new BitWriter()).writeBytes(part)
    }
    return { messages, accept }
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
