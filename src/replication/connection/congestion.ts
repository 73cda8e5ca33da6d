import { OverflowDetector } from './overflow.js'

/** A decision rests on at least so many ticks and round trips. The least of those is taken, which hides jitter. */
const ROUND_TICKS = 5
const ROUND_SAMPLES = 3
/** So many ticks of queue are tolerated on a path with no jitter. */
const QUEUE_TICKS = 3
/** Sending pauses when the oldest packet that the peer has not heard of is this many ticks overdue. */
const SILENT_TICKS = 12
/** The round trip to assume until one is measured. */
const FIRST_ROUND_TRIP = 32
/** So little in flight harms no path, however long the silence. */
const HARMLESS_BYTES = 2400
/** A limit that has held nothing back for this many ticks is lifted. */
const CALM_TICKS = 128
const MIN_RATE = 16
/** The allowance that piles up while there is nothing to send: one datagram. */
const BURST_BYTES = 1200
const FIRST_GROWTH = 0.02
const MAX_GROWTH = 0.25

/**
 * Finds how many bytes a tick the path carries. There is no limit until the path shows one, by a round trip that
 * rises or by dropping the end of each tick's burst. Other loss is taken to be random, and changes nothing.
 */
export class Congestion {
  /** Nothing is sent until the peer has heard of all that is in flight. The queue is then known to be empty. */
  isPaused = false
  /** In bytes a tick. */
  private rate = Infinity
  private credit = Infinity
  /** What the path carried when it was last full. */
  private capacity = 0
  private growth = FIRST_GROWTH
  /** The round trip with an empty queue. */
  private baseTrip: number | undefined = undefined
  /** After a pause, the next round trip replaces `baseTrip`, since the route may have changed. */
  private isBaseStale = false
  private jitter = 0
  private lastTrip: number | undefined = undefined
  private round: { start: number; bytes: number; samples: number; leastTrip: number } | undefined = undefined
  /** While the queue is too long: how long it was when it last shrank, and when that was. */
  private backlog: { ticks: number; since: number } | undefined = undefined
  private now = 0
  private limitedAt = 0
  private readonly overflow = new OverflowDetector()

  get allowance(): number {
    return this.isPaused ? 0 : this.credit
  }

  spend(bytes: number): void {
    this.credit -= bytes
  }

  /** `silentTicks` is the age of the oldest packet among the `unheardBytes`. */
  advance(now: number, unheardBytes: number, silentTicks: number): void {
    const elapsed = now - this.now
    this.now = now
    if (this.credit < Math.min(this.rate, BURST_BYTES) / 2) this.limitedAt = now
    if (now - this.limitedAt > CALM_TICKS) this.rate = Infinity
    const { rate } = this
    this.credit =
      rate === Infinity ? rate : Math.min(this.credit + rate * elapsed, Math.max(rate, BURST_BYTES))
    if (this.isPaused && unheardBytes === 0) {
      this.isPaused = false
      this.isBaseStale = true
      this.round = this.lastTrip = undefined
    }
    const patience = (this.baseTrip ?? FIRST_ROUND_TRIP) + 4 * this.jitter + SILENT_TICKS
    this.isPaused ||= unheardBytes > HARMLESS_BYTES && silentTicks > patience
  }

  /** The peer has heard of `bytes` more, whether they arrived or not. */
  hear(now: number, bytes: number, trip: number | undefined): void {
    if (trip !== undefined) this.measure(trip)
    const { round } = this
    if (round) {
      round.bytes += bytes
      round.samples += trip === undefined ? 0 : 1
      round.leastTrip = Math.min(round.leastTrip, trip ?? Infinity)
      if (round.samples < ROUND_SAMPLES || now - round.start < ROUND_TICKS) return
      this.decide(round.leastTrip - this.baseTrip!, round.bytes / (now - round.start), round.start)
    }
    this.round = { start: now, bytes: 0, samples: 0, leastTrip: Infinity }
  }

  /** Takes each packet's fate, in order. */
  settle(tick: number, bytes: number, hasArrived: boolean): void {
    const carried = this.overflow.add(tick, bytes, hasArrived, this.rate < Infinity)
    if (carried === undefined) return
    this.cut(carried, 0.9)
    this.overflow.ignoreUntil(this.now)
  }

  private measure(trip: number): void {
    const { baseTrip = trip, lastTrip = trip } = this
    // From one sample to the next, so that a queue that grows steadily does not count as jitter.
    this.jitter += (Math.min(Math.abs(trip - lastTrip), 2 * this.jitter + 2) - this.jitter) / 16
    this.lastTrip = trip
    // The delay is still there with an empty queue, so it was the route's.
    if (this.isBaseStale && this.backlog && trip - baseTrip > this.backlog.ticks / 2) this.rate = Infinity
    if (this.isBaseStale) this.backlog = undefined
    this.baseTrip = this.isBaseStale ? trip : Math.min(baseTrip, trip)
    this.isBaseStale = false
  }

  private decide(queueTicks: number, throughput: number, roundStart: number): void {
    const baseTrip = this.baseTrip!
    const tolerated = QUEUE_TICKS + 2 * this.jitter
    if (queueTicks > tolerated) {
      // Enough below the path's rate to drain the queue in about two round trips.
      this.cut(throughput, Math.max(1 - (queueTicks - tolerated / 2) / Math.max(2 * baseTrip, 12), 0.5))
      return this.watchBacklog(queueTicks)
    }
    this.backlog = undefined
    if (this.rate === Infinity || this.limitedAt < roundStart) return
    this.rate = Math.max(this.rate, this.capacity * 0.9)
    if (queueTicks > tolerated / 2) return
    this.rate *= 1 + this.growth
    // The longer it takes to see a queue, the more slowly the rate may grow.
    this.growth = Math.min(this.growth * 1.4, MAX_GROWTH, 72 / (baseTrip + ROUND_TICKS) ** 2)
  }

  private cut(capacity: number, share: number): void {
    this.capacity = capacity
    this.rate = Math.max(capacity * share, MIN_RATE)
    this.credit = Math.min(this.credit, this.rate)
    this.growth = FIRST_GROWTH
    this.limitedAt = this.now
  }

  /** A queue that does not shrink although less is sent may be no queue at all, but a longer route. */
  private watchBacklog(ticks: number): void {
    const { backlog, now } = this
    if (!backlog || Math.abs(ticks - backlog.ticks) > 1 + this.jitter) this.backlog = { ticks, since: now }
    else this.isPaused ||= now - backlog.since > 2 * (this.baseTrip! + ticks) + 2 * ROUND_TICKS
  }
}
