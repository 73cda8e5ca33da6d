import { TICK_PARTS, tickOfParts, type InputBatch } from './inputs.js'

/**
 * Inputs are rate-limited by credit, so that a fast clock is no speed cheat. A client earns this many a tick, a little
 * over 1 to allow for clock drift.
 */
const INPUTS_A_TICK = 1.01
/** The most credit that a client can save, to catch up after a delay. It starts with `FIRST_CREDIT`. */
const MAX_CREDIT = 32
const FIRST_CREDIT = 8
const MAX_PER_TICK = 4
/** With no credit left, at most this many inputs wait. A longer backlog would delay every later input for good. */
const MAX_BACKLOG = 4
const MAX_QUEUED = 128
/** A missing input is waited for this many ticks, once a later one is there. */
const GAP_TICKS = 4

export interface QueuedInput {
  readonly input: unknown
  readonly seenAt: number
}

/**
 * The server's buffer of one client's inputs for one entity. It returns each once and in order, on average one a tick.
 */
export class InputQueue {
  /** The sequence number of the last input that was applied or given up. */
  consumed = 0
  private newest = 0
  private readonly waiting = new Map<number, QueuedInput>()
  private credit = FIRST_CREDIT
  private takenInTick = 0
  private gapSince: number | undefined = undefined

  constructor(private now: number) {}

  add({ first, older, seenAt, items }: InputBatch): void {
    // A sequence number that cannot be counted on from is no correct client's.
    if (!Number.isSafeInteger(first + items.length)) return
    this.skipTo(Math.max(first - older - 1, first + items.length - 1 - MAX_QUEUED))
    let seen = seenAt - TICK_PARTS
    items.forEach(({ drift, input }, at) => {
      const sequence = first + at
      seen += TICK_PARTS + drift
      if (sequence <= this.consumed || this.waiting.has(sequence)) return
      this.waiting.set(sequence, { input, seenAt: tickOfParts(seen, this.now) })
      this.newest = Math.max(this.newest, sequence)
    })
  }

  /** The next input, if it is there and due. */
  take(now: number): QueuedInput | undefined {
    const { waiting } = this
    if (now > this.now) {
      this.credit = Math.min(this.credit + (now - this.now) * INPUTS_A_TICK, MAX_CREDIT)
      this.takenInTick = 0
      this.now = now
    }
    if (this.credit < 1) this.skipTo(this.newest - MAX_BACKLOG)
    if (waiting.size === 0 || this.credit < 1 || this.takenInTick === MAX_PER_TICK) return undefined
    if (!waiting.has(this.consumed + 1)) {
      if (now - (this.gapSince ??= now) < GAP_TICKS) return undefined
      this.consumed = Math.min(...waiting.keys()) - 1
    }
    const next = waiting.get(++this.consumed)!
    waiting.delete(this.consumed)
    this.gapSince = undefined
    this.credit--
    this.takenInTick++
    return next
  }

  /** Gives up all that waits. */
  clear(): void {
    this.skipTo(this.newest)
    this.gapSince = undefined
  }

  private skipTo(sequence: number): void {
    if (sequence <= this.consumed) return
    this.consumed = sequence
    for (const each of this.waiting.keys()) if (each <= sequence) this.waiting.delete(each)
    // In a long gap, each new input pushes out the oldest missing one. That must not restart the wait.
    if (this.waiting.size === 0) this.gapSince = undefined
  }
}
