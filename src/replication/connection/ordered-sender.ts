import { ITEM_OVERHEAD_BYTES, type ChannelId, type Item, type ItemWriter, type Piece } from './items.js'
import { PIECE_WINDOW } from './limits.js'
import { Queue } from './queue.js'
import type { Carried } from './sequencer.js'

/** A smaller piece is not worth cutting just to fill a packet. */
const MIN_CUT_BYTES = 8

/** A message or a large record on its way out. */
export interface Outgoing extends Item {
  /** After this tick it is dropped, unless it has started to leave. */
  readonly expiresAt?: number | undefined
  /** Runs when its last byte is first written. */
  readonly onSent?: (() => void) | undefined
  /** Runs once the peer has it, and all before it. */
  readonly onDelivered?: (() => void) | undefined
}

interface SentPiece extends Piece {
  readonly whole: Outgoing
  hasArrived: boolean
  /** Counts the times that it was queued to be sent again, so that only the latest sending's loss repeats it. */
  repeats: number
}

/** The sending half of an ordered channel. It cuts what it is given into pieces, and repeats those that are lost. */
export class OrderedSender {
  /** The bytes and the count of all that is not delivered yet. */
  bytes = 0
  count = 0
  private readonly waiting = new Queue<Outgoing>()
  /** How much of the first that waits is already cut into pieces. */
  private cut = 0
  private nextIndex = 0
  /** From the first piece that has not arrived. */
  private readonly window = new Queue<SentPiece>()
  private readonly lost = new Queue<SentPiece>()

  constructor(
    private readonly channel: ChannelId,
    private readonly maxPieceBytes: number,
  ) {}

  get hasPieces(): boolean {
    return this.lost.length > 0 || this.canCut
  }

  post(outgoing: Outgoing): void {
    this.bytes += outgoing.bytes.length
    this.count++
    this.waiting.push(outgoing)
  }

  /** Drops those that fail the test and have not started to leave. */
  retain(keeps: (outgoing: Outgoing) => boolean): void {
    this.waiting.retain((outgoing, index) => {
      if ((index === 0 && this.cut > 0) || keeps(outgoing)) return true
      this.bytes -= outgoing.bytes.length
      this.count--
      return false
    })
  }

  /** The room that the waiting pieces could use, counted no further than `limit`. */
  wantedBytes(limit: number): number {
    if (this.lost.length > 0) return limit
    return this.canCut ? sizeOfItems(this.waiting, limit + this.cut) - this.cut : 0
  }

  /** Writes the pieces that fit before the bit `end`. The first may run on to `firstEnd`. */
  write(items: ItemWriter, end: number, firstEnd: number, carried: Carried[]): void {
    let previous = -1
    for (
      let piece;
      (piece = this.take(items.roomBefore(previous < 0 ? firstEnd : end)));
      previous = piece.index
    ) {
      items.piece(this.channel, piece, previous)
      carried.push(this.sendingOf(piece))
    }
  }

  private get canCut(): boolean {
    return this.waiting.length > 0 && this.window.length < PIECE_WINDOW
  }

  private take(room: number): SentPiece | undefined {
    const { lost, cut } = this
    while (lost.at(0)?.hasArrived) lost.shift()
    if (lost.length > 0) return lost.at(0)!.bytes.length <= room ? lost.shift() : undefined
    if (!this.canCut) return undefined
    const whole = this.waiting.at(0)!
    const rest = whole.bytes.length - cut
    if (room < Math.min(rest, MIN_CUT_BYTES, this.maxPieceBytes)) return undefined
    const size = Math.min(rest, room, this.maxPieceBytes)
    const bytes = size === whole.bytes.length ? whole.bytes : whole.bytes.subarray(cut, cut + size)
    const isLast = size === rest
    const piece = {
      bytes,
      tick: whole.tick,
      index: this.nextIndex++,
      isLast,
      whole,
      hasArrived: false,
      repeats: 0,
    }
    this.window.push(piece)
    this.cut = isLast ? 0 : cut + size
    if (isLast) this.waiting.shift().onSent?.()
    return piece
  }

  private sendingOf(piece: SentPiece): Carried {
    const { repeats } = piece
    const retry = (): void => {
      if (piece.hasArrived || piece.repeats !== repeats) return
      piece.repeats++
      this.lost.push(piece)
    }
    return { retry, settle: (hasArrived) => (hasArrived ? this.arrive(piece) : retry()) }
  }

  private arrive(piece: SentPiece): void {
    piece.hasArrived = true
    while (this.window.at(0)?.hasArrived) {
      const { whole, isLast } = this.window.shift()
      if (!isLast) continue
      this.bytes -= whole.bytes.length
      this.count--
      whole.onDelivered?.()
    }
  }
}

/** The room that these would take in a packet, counted no further than `limit`. */
export function sizeOfItems(items: Queue<Item>, limit: number): number {
  let size = 0
  for (let index = 0; index < items.length && size < limit; index++) {
    size += items.at(index)!.bytes.length + ITEM_OVERHEAD_BYTES
  }
  return size
}
