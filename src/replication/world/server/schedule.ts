import { countBits, lengthened } from '../masks.js'
import type { Urgency } from './urgency.js'
import type { View } from './view.js'

/** A ranked round takes this share of the records that are expected to fit, so that a wrong guess costs little. */
const FIRST_SHARE = 0.8
const LATER_SHARE = 0.25
const MIN_ROUND = 4

/**
 * The order in which a link sends its waiting entities. It works in rounds: all that is `due` goes, in the order of the
 * numbers and over as many ticks as that takes, before anything else. So nothing starves, whatever limits the link: a
 * budget, the path or a full socket. A round takes all that waits, or where priorities differ, the most urgent.
 */
export class Schedule {
  /** By chunk. */
  due = new Int32Array(0)
  /** There is nothing more to send in this tick. */
  isDone = true
  /** These cannot be sent before the next tick. */
  private held = new Int32Array(0)
  private hasHeld = false
  /** The chunk that the round has got to, and how many it has still to visit. */
  private chunk = 0
  private chunksLeft = 0
  private firstChunk = 0
  /** How many records are expected to fit in this tick. `undefined` until the tick's first packet. */
  private expected: number | undefined = undefined
  private hasRanked = false
  private sentCount = 0
  private lastSentCount = 0

  constructor(
    private readonly view: View,
    private readonly urgency: Urgency | undefined,
  ) {}

  get isCaughtUp(): boolean {
    return this.isDone && !this.hasHeld
  }

  /** A new round starts at `firstChunk`. */
  beginTick(firstChunk: number): void {
    const { visible, hasDirty } = this.view
    if (this.due.length < visible.length) {
      this.due = lengthened(this.due, visible.length)
      this.held = new Int32Array(visible.length)
    }
    if (this.hasHeld) this.held.fill(0)
    if (this.sentCount > 0) this.lastSentCount = this.sentCount
    // The round goes on, and its chunks may have grown in number.
    if (this.chunksLeft > 0) this.chunksLeft = this.view.chunkCount
    this.hasHeld = this.hasRanked = false
    this.expected = undefined
    this.sentCount = 0
    this.firstChunk = firstChunk
    this.isDone = !hasDirty
  }

  /** Call before each packet, with how many records the link's limits leave room for. */
  prepare(room: number): void {
    if (this.expected !== undefined || this.isDone) return
    // A link that has fallen behind with no known limit is held up by its socket.
    this.expected = room < Infinity || this.view.isPrompt ? room : this.lastSentCount
    if (this.expected < Infinity) this.urgency?.accrue()
  }

  /** The next chunk in which something is due, or −1. */
  nextChunk(): number {
    const { dirty, chunkCount } = this.view
    while (this.chunksLeft > 0 || this.startRound()) {
      const { chunk } = this
      if ((this.due[chunk]! &= dirty[chunk]!) !== 0) return chunk
      this.chunk = chunk + 1 === chunkCount ? 0 : chunk + 1
      this.chunksLeft--
    }
    this.isDone = true
    return -1
  }

  noteSent(chunk: number, mask: number): void {
    this.view.dirty[chunk]! &= ~mask
    this.sentCount += countBits(mask)
    this.urgency?.noteSent(chunk, mask)
  }

  hold(chunk: number, mask: number): void {
    this.due[chunk]! &= ~mask
    this.held[chunk]! |= mask
    this.hasHeld = true
  }

  private startRound(): boolean {
    const { due, held, urgency, expected = Infinity } = this
    const { dirty, chunkCount } = this.view
    let waiting = 0
    for (let chunk = 0; chunk < chunkCount; chunk++) waiting |= due[chunk] = dirty[chunk]! & ~held[chunk]!
    if (waiting === 0) return false
    if (urgency && expected < Infinity) {
      // Rounds grow with what has been sent, in case the guess was far too low.
      const count = this.hasRanked ? Math.max(expected, this.sentCount) * LATER_SHARE : expected * FIRST_SHARE
      urgency.select(due, held, Math.max(Math.ceil(count), MIN_ROUND))
      this.hasRanked = true
    }
    this.chunk = this.firstChunk
    this.chunksLeft = chunkCount
    return true
  }
}
