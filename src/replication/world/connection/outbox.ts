import { endItems, ITEM_OVERHEAD_BYTES, writeLoose, writePiece, type Piece } from '../wire/items.js'
import { MAX_PIECE_BYTES, PIECE_WINDOW } from '../wire/limits.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import { Queue } from './queue.js'
import type { Parcel } from './sequencer.js'

const MAX_QUEUED_MESSAGES = 16_384
/** Beyond this the oldest is dropped, since the newest is worth more. */
const MAX_LOOSE_MESSAGES = 1024
/** A smaller piece is not worth cutting just to fill a packet. */
const MIN_CUT_BYTES = 8

export interface Letter {
  readonly bytes: Uint8Array
  /** Runs when its last byte is first written. */
  readonly onSent?: (() => void) | undefined
  /** An entity's record, which does not count against the limits on messages. Runs once the peer has read it. */
  readonly onDelivered?: () => void
}

class SentPiece implements Piece, Parcel {
  hasArrived = false

  constructor(
    private readonly outbox: Outbox,
    readonly letter: Letter,
    readonly index: number,
    readonly bytes: Uint8Array,
    readonly isLast: boolean,
  ) {}

  settle(hasArrived: boolean): void {
    this.hasArrived = hasArrived
    this.outbox.settle(this)
  }
}

/** The messages that wait to be sent or acknowledged. */
export class Outbox {
  messageBytes = 0
  recordBytes = 0
  private messageCount = 0
  private readonly loose = new Queue<Letter>()
  private readonly ordered = new Queue<Letter>()
  /** How much of the first ordered letter is already cut into pieces. */
  private cut = 0
  private nextIndex = 0
  /** From the first piece that has not arrived. */
  private readonly window = new Queue<SentPiece>()
  private readonly lost = new Queue<SentPiece>()
  private isLooseFirst = false
  private readonly maxItemBytes: number

  /** Every packet can spare `shareBytes` for items. */
  constructor(
    shareBytes: number,
    private readonly maxQueuedBytes: number,
  ) {
    this.maxItemBytes = Math.min(shareBytes - ITEM_OVERHEAD_BYTES, MAX_PIECE_BYTES)
  }

  get hasItems(): boolean {
    return this.loose.length > 0 || this.lost.length > 0 || this.canCut
  }

  /** Gives whether there was room. An unreliable message too large for one item joins the ordered stream. */
  post(letter: Letter, isReliable: boolean): boolean {
    const { length } = letter.bytes
    if (!isReliable && length <= this.maxItemBytes) {
      if (this.loose.length === MAX_LOOSE_MESSAGES) this.loose.shift()
      this.loose.push(letter)
      return true
    }
    if (this.messageCount === MAX_QUEUED_MESSAGES || this.messageBytes + length > this.maxQueuedBytes)
      return false
    this.messageCount++
    this.messageBytes += length
    this.ordered.push(letter)
    return true
  }

  postRecord(letter: Letter): void {
    this.recordBytes += letter.bytes.length
    this.ordered.push(letter)
  }

  /** The room that the waiting items could use, counted no further than `limit`. */
  wantedBytes(limit: number): number {
    if (this.lost.length > 0) return limit
    const ordered = this.canCut ? sizeOf(this.ordered, limit + this.cut) - this.cut : 0
    return Math.min(ordered + sizeOf(this.loose, limit), limit)
  }

  /** Writes the items that fit before the bit `end`, and gives whether any did. */
  write(out: WordWriter, end: number, parcels: Parcel[]): boolean {
    const start = out.position
    if (this.isLooseFirst) this.writeLoose(out, end)
    this.writePieces(out, end, parcels)
    if (!this.isLooseFirst) this.writeLoose(out, end)
    const hasWritten = out.position > start
    // They take turns, so that neither kind starves the other.
    if (hasWritten) this.isLooseFirst = !this.isLooseFirst
    endItems(out)
    return hasWritten
  }

  settle(piece: SentPiece): void {
    if (!piece.hasArrived) this.lost.push(piece)
    while (this.window.at(0)?.hasArrived) {
      const { letter, isLast } = this.window.shift()
      if (isLast) this.deliver(letter)
    }
  }

  private get canCut(): boolean {
    return this.ordered.length > 0 && this.window.length < PIECE_WINDOW
  }

  private deliver({ bytes, onDelivered }: Letter): void {
    if (onDelivered) {
      this.recordBytes -= bytes.length
      onDelivered()
    } else {
      this.messageBytes -= bytes.length
      this.messageCount--
    }
  }

  private writeLoose(out: WordWriter, end: number): void {
    while (this.loose.length > 0 && this.loose.at(0)!.bytes.length <= roomOf(out, end)) {
      const letter = this.loose.shift()
      writeLoose(out, letter.bytes)
      letter.onSent?.()
    }
  }

  private writePieces(out: WordWriter, end: number, parcels: Parcel[]): void {
    let previous = -1
    for (let piece; (piece = this.takePiece(roomOf(out, end))); previous = piece.index) {
      writePiece(out, piece, previous)
      parcels.push(piece)
    }
  }

  private takePiece(room: number): SentPiece | undefined {
    if (this.lost.length > 0) return this.lost.at(0)!.bytes.length <= room ? this.lost.shift() : undefined
    if (!this.canCut) return undefined
    const letter = this.ordered.at(0)!
    const rest = letter.bytes.length - this.cut
    if (room < Math.min(rest, MIN_CUT_BYTES)) return undefined
    const size = Math.min(rest, room, this.maxItemBytes)
    const bytes = letter.bytes.subarray(this.cut, this.cut + size)
    const piece = new SentPiece(this, letter, this.nextIndex++, bytes, size === rest)
    this.window.push(piece)
    this.cut = piece.isLast ? 0 : this.cut + size
    if (piece.isLast) this.ordered.shift().onSent?.()
    return piece
  }
}

/** The most bytes that the next item may hold. */
function roomOf(out: WordWriter, end: number): number {
  return ((end - out.position) >> 3) - ITEM_OVERHEAD_BYTES
}

function sizeOf(letters: Queue<Letter>, limit: number): number {
  let size = 0
  for (let index = 0; index < letters.length && size < limit; index++) {
    size += letters.at(index)!.bytes.length + ITEM_OVERHEAD_BYTES
  }
  return size
}
