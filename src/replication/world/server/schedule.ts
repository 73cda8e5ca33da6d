import { countBits, grown } from '../masks.js'
import type { PriorityAccumulator } from './priority-accumulator.js'
import type { View } from './view.js'

/**
 * A round chosen by priority takes this share of the records that are expected to fit, so that a wrong estimate costs
 * little.
 */
const FIRST_SHARE = 0.8
const LATER_SHARE = 0.25
const MIN_ROUND = 4
/** The period shortens only once it is this many ticks too long, so that it does not waver. */
const PERIOD_SLACK = 1.25
/** Spare room goes to the same chunks for this many ticks, which keeps their records evenly spaced. */
const SPARE_TICKS = 64

/**
 * Decides which of a link's waiting entities to send. It works in rounds: all that is `due` is sent, in order and over
 * as many ticks as it takes, before a new round starts. So nothing starves, whether the limit is a budget, congestion
 * or a full socket.
 *
 * A round takes all waiting entities if they fit. If not, and priorities differ, it takes those with the highest
 * scores. Otherwise the chunks take turns, each once every `period` ticks. Links with the same period then send the
 * same deltas, and can share them.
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
  private now = 0
  /** How many records are expected to fit in this tick. `undefined` until the tick's first packet. */
  private expected: number | undefined = undefined
  /** How many rounds have started in this tick. */
  private rounds = 0
  /** Each chunk has its turn once in this many ticks. 1 if everything fits. */
  private period = 1
  /** The round only fills spare room, so it ends with the tick. */
  private isSpare = false
  private sentCount = 0
  private lastSentCount = Infinity
  private wasPrompt = true

  constructor(
    private readonly view: View,
    private readonly priorities: PriorityAccumulator | undefined,
  ) {}

  get isCaughtUp(): boolean {
    return this.isDone && !this.hasHeld
  }

  /** A round of all that waits starts at `firstChunk`. */
  beginTick(now: number, firstChunk: number): void {
    const { visible, hasDirty, chunkCount } = this.view
    if (this.due.length < visible.length) {
      this.due = grown(this.due, visible.length)
      this.held = new Int32Array(visible.length)
    }
    if (this.hasHeld) this.held.fill(0)
    // Only a tick that began with a backlog shows how much the socket takes.
    if (this.sentCount > 0 && !this.wasPrompt) this.lastSentCount = this.sentCount
    this.wasPrompt = this.view.isPrompt
    // A round that goes on may have gained chunks.
    this.chunksLeft = this.chunksLeft > 0 && !this.isSpare ? chunkCount : 0
    this.hasHeld = this.isSpare = false
    this.expected = undefined
    this.sentCount = this.rounds = 0
    this.now = now
    this.firstChunk = firstChunk
    this.isDone = !hasDirty
  }

  /** Call before each packet, with how many records the link's limits leave room for. */
  prepare(room: number): void {
    if (this.expected !== undefined || this.isDone) return
    const { isPrompt } = this.view
    // A link that has fallen behind with no known limit is held up by its socket.
    this.expected = room < Infinity || isPrompt ? room : this.lastSentCount
    if (isPrompt) this.period = 1
    if (this.expected === Infinity) return
    if (this.priorities) this.priorities.accrue()
    else if (!isPrompt) this.schedulePeriod(this.expected)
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

  /** All that was due from the current chunk up to this one has been sent. */
  skipTo(chunk: number): void {
    this.chunksLeft -= chunk - this.chunk
    this.chunk = chunk === this.view.chunkCount ? 0 : chunk
  }

  noteSent(chunk: number, mask: number): void {
    this.view.dirty[chunk]! &= ~mask
    this.due[chunk]! &= ~mask
    this.sentCount += countBits(mask)
    this.priorities?.noteSent(chunk, mask)
  }

  hold(chunk: number, mask: number): void {
    this.due[chunk]! &= ~mask
    this.held[chunk]! |= mask
    this.hasHeld = true
  }

  /** Updates the period, and makes the chunks due whose turn it is. They follow what is left of the last round. */
  private schedulePeriod(expected: number): void {
    const { due, now } = this
    const { dirty, chunkCount } = this.view
    let waiting = 0
    for (let chunk = 0; chunk < chunkCount; chunk++) waiting += countBits(dirty[chunk]!)
    const needed = waiting / Math.max(expected, 1)
    if (needed > this.period || needed < this.period - PERIOD_SLACK) this.period = Math.ceil(needed)
    const { period } = this
    if (period <= 1) return
    if (this.chunksLeft === 0) {
      due.fill(0)
      this.chunk = 0
    }
    // A chunk that is partly sent finishes first, or its last entities might never get their turn.
    for (let chunk = now % period; chunk < chunkCount; chunk += period) due[chunk] ||= dirty[chunk]!
    this.chunksLeft = chunkCount
  }

  private startRound(): boolean {
    const { due, held, priorities, period, expected = Infinity } = this
    const { dirty, chunkCount } = this.view
    let waiting = 0
    for (let chunk = 0; chunk < chunkCount; chunk++)
      waiting |= due[chunk] = this.hasHeld ? dirty[chunk]! & ~held[chunk]! : dirty[chunk]!
    if (waiting === 0) return false
    this.chunk = this.firstChunk
    this.chunksLeft = chunkCount
    if (priorities && expected < Infinity) {
      // Rounds grow with what has been sent, in case the guess was far too low.
      const count =
        this.rounds > 0 ? Math.max(expected, this.sentCount) * LATER_SHARE : expected * FIRST_SHARE
      priorities.select(due, held, Math.max(Math.ceil(count), MIN_ROUND))
    } else if (period > 1) this.fillSpareRoom()
    this.rounds++
    return true
  }

  /** Spare room goes first to the chunks that are half way between two turns. */
  private fillSpareRoom(): void {
    const { due, period, now } = this
    const { chunkCount } = this.view
    this.isSpare = true
    this.chunk = (Math.floor(now / SPARE_TICKS) * period) % chunkCount
    if (this.rounds > 0) return
    const phase = (now + (period >> 1)) % period
    for (let chunk = 0; chunk < chunkCount; chunk++) if (chunk % period !== phase) due[chunk] = 0
  }
}
