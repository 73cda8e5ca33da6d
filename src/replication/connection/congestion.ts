import { Climb } from './climb.js'
import { OverflowDetector } from './overflow.js'
import { Rounds, type Round } from './rounds.js'

/** So many ticks of queue are tolerated on a path with no jitter. */
const QUEUE_TICKS = 3
const MAX_QUEUE_TICKS = 5
/** A packet that the peer has not heard of when it is this many ticks overdue shows a stall. */
const SILENT_TICKS = 40
/** The round trip to assume until one is measured. */
const FIRST_ROUND_TRIP = 32
/** So little in flight harms no path, however long the silence. */
const HARMLESS_BYTES = 2400
/** A limit that has held nothing back for this many ticks is lifted. */
const CALM_TICKS = 128
const MIN_RATE = 20
/** A slow link saves up for this many ticks, or for this many bytes, so that headers do not take most of its rate. */
const BATCH_TICKS = 3
const BATCH_BYTES = 320
/** The allowance piles up to this many ticks' worth beyond that. */
const BURST_TICKS = 2
/** In a tick, as a share of the rate. */
const FIRST_GROWTH = 0.004
const MAX_GROWTH = 0.08
/** What the throughput measured so far still weighs after another round. */
const DECAY = 0.75

/**
 * Finds how many bytes a tick the path carries. There is no limit until the path shows one, by a round trip that
 * keeps rising or by dropping the end of each tick's burst. Other loss is taken to be random, and changes nothing.
 *
 * A limit is a rate, which follows the queue, and a window of bytes in flight, which bounds the queue until it has.
 */
export class Congestion {
  /** How many bytes may be sent now. */
  allowance = Infinity
  /** The peer's acknowledgements have stopped, and so has the sending. */
  isStalled = false
  /** In bytes a tick. */
  private rate = Infinity
  private credit = Infinity
  /** What the path carried when it was last full. */
  private capacity = 0
  private growth = FIRST_GROWTH
  /** The round trip with an empty queue. */
  private baseTrip: number | undefined = undefined
  /** The mean bytes a tick of the packets that the peer has not heard of. */
  private sendingRate = 0
  /** While the queue is too long: the round trip since it last changed, when that was, and the capacity before. */
  private backlog: { trip: number; since: number; capacity: number } | undefined = undefined
  /** Decaying sums over the rounds since the queue was last empty. */
  private readonly busy = { ticks: 0, heardBytes: 0, settledBytes: 0, lostBytes: 0 }
  /** The share of bytes that are lost with an empty queue. */
  private randomLoss = 0
  /** A stall came before the first round trip, so there is no base trip to size a window by. */
  private isDraining = false
  private now = 0
  private heardAt = 0
  private limitedAt = 0
  private readonly climb = new Climb()
  private readonly rounds = new Rounds()
  private readonly overflow = new OverflowDetector()

  spend(bytes: number): void {
    this.credit -= bytes
    this.allowance -= bytes
  }

  /** `age` is that of the oldest packet among the `unheardBytes`. */
  advance(now: number, unheardBytes: number, age: number): void {
    const elapsed = now - this.now
    this.now = now
    if (now - this.limitedAt > CALM_TICKS) this.rate = Infinity
    const { baseTrip = FIRST_ROUND_TRIP, tolerance } = this
    const isOverdue = age > baseTrip + tolerance + SILENT_TICKS
    this.sendingRate = unheardBytes / Math.max(age, 1)
    // After a stall the baselines are gone, and whole states sent with no limit would flood the path.
    if (this.rate === Infinity && isOverdue && unheardBytes > HARMLESS_BYTES) {
      this.cut(this.sendingRate, 1)
      this.isDraining = this.baseTrip === undefined
    }
    this.isDraining &&= unheardBytes > 0
    const { rate } = this
    if (rate === Infinity) this.allowance = this.credit = Infinity
    else {
      const batch = Math.min(rate * BATCH_TICKS, BATCH_BYTES)
      if (this.allowance < batch) this.limitedAt = now
      const window = Math.max(rate, this.capacity) * (baseTrip + 1.5 * tolerance + elapsed)
      this.credit = Math.min(this.credit + rate * elapsed, batch + rate * Math.max(elapsed, BURST_TICKS))
      const allowance = Math.min(this.credit, window - unheardBytes)
      this.allowance = allowance < batch || this.isDraining ? 0 : allowance
    }
    this.isStalled = isOverdue && now - this.heardAt > SILENT_TICKS
  }

  /** The peer has heard of `bytes` more, whether they arrived or not. */
  hear(now: number, bytes: number, trip: number | undefined): void {
    this.heardAt = now
    if (trip !== undefined) {
      this.baseTrip = Math.min(this.baseTrip ?? trip, trip)
      const carried = this.climb.addSample(now, trip, bytes, this.sendingRate)
      if (carried !== undefined && this.rate === Infinity) this.cut(carried, 1)
    }
    const round = this.rounds.hear(now, bytes, trip)
    if (!round) return
    this.account(round)
    if (this.rate < Infinity || this.showsQueue(round)) this.steer(round)
  }

  /** Takes each packet's fate, in order. */
  settle(tick: number, bytes: number, hasArrived: boolean): void {
    this.rounds.settle(bytes, hasArrived)
    const carried = this.overflow.add(tick, bytes, hasArrived, this.rate < Infinity)
    if (carried === undefined) return
    this.cut(Math.min(carried, this.rate), 0.9)
    this.overflow.ignoreUntil(this.now)
  }

  /** The ticks of queue that are not yet a reason to send less. */
  private get tolerance(): number {
    const ticks = QUEUE_TICKS + 4 * this.rounds.jitter
    // On a slow path, packets of different sizes look like jitter, and more so the more is tolerated.
    return this.rate === Infinity ? ticks : Math.min(ticks, MAX_QUEUE_TICKS)
  }

  /** The share of recent bytes that the queue has not dropped. Random losses do not count against it. */
  private get passedShare(): number {
    const { settledBytes, lostBytes } = this.busy
    return (1 - lostBytes / Math.max(settledBytes, 1)) / (1 - this.randomLoss)
  }

  /** The bytes a tick that have lately passed the queue. A small shortfall may be chance. */
  private get throughput(): number {
    const { busy, passedShare } = this
    return (busy.heardBytes / busy.ticks) * (passedShare > 0.75 ? 1 : Math.max(passedShare, 0.02))
  }

  private account(round: Round): void {
    const { busy } = this
    const isEmpty = round.trip - this.baseTrip! < this.tolerance / 4
    for (const key of ['ticks', 'heardBytes', 'settledBytes', 'lostBytes'] as const)
      busy[key] = (isEmpty ? 0 : busy[key] * DECAY) + round[key]
    if (isEmpty && round.settledBytes > 0)
      this.randomLoss += (Math.min(round.lostBytes / round.settledBytes, 0.9) - this.randomLoss) / 16
  }

  private showsQueue({ trip }: Round): boolean {
    const { now, tolerance, climb } = this
    if (climb.addRound(now, trip, tolerance)) return true
    // A queue that is full grows no more, but drops what does not fit.
    const isLong = trip - this.baseTrip! > Math.min(tolerance, 2 * MAX_QUEUE_TICKS)
    if (isLong && this.busy.ticks > 3 * QUEUE_TICKS && this.passedShare < 0.6) return true
    if (climb.isLevel(now)) this.baseTrip = trip
    return false
  }

  private steer({ trip, start, ticks }: Round): void {
    const { tolerance } = this
    const baseTrip = this.baseTrip!
    const queue = trip - baseTrip
    if (queue > tolerance) {
      // Enough below the path's rate to drain the queue in about two round trips.
      const share = Math.max(1 - (queue - tolerance / 2) / Math.max(2 * baseTrip, 16), 0.75)
      this.cut(this.throughput, share)
      return this.watchBacklog(trip)
    }
    this.backlog = undefined
    if (this.rate === Infinity || this.limitedAt < start) return
    this.rate = Math.max(this.rate, this.capacity * 0.9)
    if (queue > tolerance / 2) return
    // The longer it takes to see a queue, the more slowly the rate may grow.
    const most = Math.min(MAX_GROWTH, 12 / (baseTrip + tolerance + ticks) ** 2)
    this.rate *= 1 + Math.min(Math.min(this.growth, most) * ticks, 0.5)
    this.growth = Math.min(this.growth * 1.4, MAX_GROWTH)
  }

  private cut(capacity: number, share: number): void {
    this.capacity = capacity
    this.rate = Math.max(capacity * share, MIN_RATE)
    this.credit = Math.min(this.credit, this.rate)
    this.growth = FIRST_GROWTH
    this.limitedAt = this.now
    this.climb.reset()
  }

  /** A delay that stays the same although less is sent is no queue, but a longer route. */
  private watchBacklog(trip: number): void {
    const { backlog, now, tolerance } = this
    if (!backlog || Math.abs(trip - backlog.trip) > tolerance / 4) {
      this.backlog = { trip, since: now, capacity: this.capacity }
    } else if (now - backlog.since > trip + 6 * tolerance) {
      this.baseTrip = trip
      this.cut(backlog.capacity, 1)
    }
  }
}
