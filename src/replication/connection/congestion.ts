import { RttTrend } from './rtt-trend.js'
import { OverflowDetector } from './overflow.js'
import { AckRounds, type Round } from './ack-rounds.js'

/** The queueing delay, in ticks, that is tolerated on a path with no jitter. */
const QUEUE_TICKS = 3
const MAX_QUEUE_TICKS = 5
/** The link has stalled once an ack is this many ticks overdue. */
const SILENT_TICKS = 40
/** The round trip to assume until one is measured. */
const FIRST_ROUND_TRIP = 32
/** With no more than this in flight, a stall sets no rate limit. */
const HARMLESS_BYTES = 2400
/** A limit that has held nothing back for this many ticks is lifted. */
const CALM_TICKS = 128
const MIN_RATE = 20
/**
 * A slow link collects credit for this many ticks, or up to this many bytes, so that headers do not take most of its
 * rate.
 */
const BATCH_TICKS = 3
const BATCH_BYTES = 320
/** Unused credit is capped at one batch plus this many ticks of the rate. */
const BURST_TICKS = 2
/** The rate's growth per tick, as a share of the rate. */
const FIRST_GROWTH = 0.004
const MAX_GROWTH = 0.08
/** The weight that earlier throughput keeps with each new round of acks. */
const DECAY = 0.75

/**
 * Congestion control for an unreliable link. It sends without limit until the path shows congestion: the round-trip
 * time (RTT) keeps rising, or the end of each tick's burst is dropped. Other loss counts as random and changes nothing.
 *
 * There are then two limits. The rate follows the measured throughput, and a window of bytes in flight bounds the queue
 * while the rate catches up.
 */
export class Congestion {
  /** How many bytes may be sent now. */
  allowance = Infinity
  /** The peer's acknowledgements have stopped, and so has the sending. */
  isStalled = false
  /** In bytes a tick. */
  private rate = Infinity
  private credit = Infinity
  /** The bytes per tick that the path delivered when it was last congested. */
  private capacity = 0
  private growth = FIRST_GROWTH
  /** The round trip with an empty queue. */
  private baseRtt: number | undefined = undefined
  /** The mean bytes per tick at which the unacknowledged packets were sent. */
  private sendingRate = 0
  /** Set while the queue is too long: the RTT, since when it has been steady, and the capacity at that time. */
  private backlog: { rtt: number; since: number; capacity: number } | undefined = undefined
  /** Decaying sums over the rounds since the queue was last empty. */
  private readonly busy = { ticks: 0, ackedBytes: 0, settledBytes: 0, lostBytes: 0 }
  /** The share of bytes that are lost with an empty queue. */
  private randomLoss = 0
  /** A stall came before the first RTT sample, so the window has no size. Nothing is sent until the path is empty. */
  private isDraining = false
  private now = 0
  private ackedAt = 0
  private limitedAt = 0
  private readonly trend = new RttTrend()
  private readonly rounds = new AckRounds()
  private readonly overflow = new OverflowDetector()

  spend(bytes: number): void {
    this.credit -= bytes
    this.allowance -= bytes
  }

  /** Starts a tick. `age` is that of the oldest unacknowledged packet. */
  advance(now: number, unackedBytes: number, age: number): void {
    const elapsed = now - this.now
    this.now = now
    if (now - this.limitedAt > CALM_TICKS) this.rate = Infinity
    const { baseRtt = FIRST_ROUND_TRIP, tolerance } = this
    const isOverdue = age > baseRtt + tolerance + SILENT_TICKS
    this.sendingRate = unackedBytes / Math.max(age, 1)
    // After a stall the baselines are gone, and whole states sent with no limit would flood the path.
    if (this.rate === Infinity && isOverdue && unackedBytes > HARMLESS_BYTES) {
      this.cutRate(this.sendingRate, 1)
      this.isDraining = this.baseRtt === undefined
    }
    this.isDraining &&= unackedBytes > 0
    const { rate } = this
    if (rate === Infinity) this.allowance = this.credit = Infinity
    else {
      const batch = Math.min(rate * BATCH_TICKS, BATCH_BYTES)
      if (this.allowance < batch) this.limitedAt = now
      const window = Math.max(rate, this.capacity) * (baseRtt + 1.5 * tolerance + elapsed)
      this.credit = Math.min(this.credit + rate * elapsed, batch + rate * Math.max(elapsed, BURST_TICKS))
      const allowance = Math.min(this.credit, window - unackedBytes)
      this.allowance = allowance < batch || this.isDraining ? 0 : allowance
    }
    this.isStalled = isOverdue && now - this.ackedAt > SILENT_TICKS
  }

  /** An ack has covered `bytes` more, whether they arrived or were lost. */
  addAck(now: number, bytes: number, rtt: number | undefined): void {
    this.ackedAt = now
    if (rtt !== undefined) {
      this.baseRtt = Math.min(this.baseRtt ?? rtt, rtt)
      const deliveredRate = this.trend.addSample(now, rtt, bytes, this.sendingRate)
      if (deliveredRate !== undefined && this.rate === Infinity) this.cutRate(deliveredRate, 1)
    }
    const round = this.rounds.addAck(now, bytes, rtt)
    if (!round) return
    this.addToTotals(round)
    if (this.rate < Infinity || this.showsQueue(round)) this.adjustRate(round)
  }

  /** Called for each packet, in order, once it is known to have arrived or been lost. */
  settle(tick: number, bytes: number, hasArrived: boolean): void {
    this.rounds.settle(bytes, hasArrived)
    const deliveredRate = this.overflow.add(tick, bytes, hasArrived, this.rate < Infinity)
    if (deliveredRate === undefined) return
    this.cutRate(Math.min(deliveredRate, this.rate), 0.9)
    this.overflow.ignoreUntil(this.now)
  }

  /** The queueing delay, in ticks, above which the rate is cut. */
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

  /** The bytes per tick that the path has lately delivered. Loss under a quarter may be random, and is not deducted. */
  private get throughput(): number {
    const { busy, passedShare } = this
    return (busy.ackedBytes / busy.ticks) * (passedShare > 0.75 ? 1 : Math.max(passedShare, 0.02))
  }

  private addToTotals(round: Round): void {
    const { busy } = this
    const isEmpty = round.rtt - this.baseRtt! < this.tolerance / 4
    for (const key of ['ticks', 'ackedBytes', 'settledBytes', 'lostBytes'] as const)
      busy[key] = (isEmpty ? 0 : busy[key] * DECAY) + round[key]
    if (isEmpty && round.settledBytes > 0)
      this.randomLoss += (Math.min(round.lostBytes / round.settledBytes, 0.9) - this.randomLoss) / 16
  }

  private showsQueue({ rtt }: Round): boolean {
    const { now, tolerance, trend } = this
    if (trend.addRound(now, rtt, tolerance)) return true
    // A queue that is full grows no more, but drops what does not fit.
    const isLong = rtt - this.baseRtt! > Math.min(tolerance, 2 * MAX_QUEUE_TICKS)
    if (isLong && this.busy.ticks > 3 * QUEUE_TICKS && this.passedShare < 0.6) return true
    if (trend.isLevel(now)) this.baseRtt = rtt
    return false
  }

  private adjustRate({ rtt, start, ticks }: Round): void {
    const { tolerance } = this
    const baseRtt = this.baseRtt!
    const queue = rtt - baseRtt
    if (queue > tolerance) {
      // Enough below the path's rate to drain the queue in about two round trips.
      const share = Math.max(1 - (queue - tolerance / 2) / Math.max(2 * baseRtt, 16), 0.75)
      this.cutRate(this.throughput, share)
      return this.watchBacklog(rtt)
    }
    this.backlog = undefined
    if (this.rate === Infinity || this.limitedAt < start) return
    this.rate = Math.max(this.rate, this.capacity * 0.9)
    if (queue > tolerance / 2) return
    // The longer it takes to see a queue, the more slowly the rate may grow.
    const most = Math.min(MAX_GROWTH, 12 / (baseRtt + tolerance + ticks) ** 2)
    this.rate *= 1 + Math.min(Math.min(this.growth, most) * ticks, 0.5)
    this.growth = Math.min(this.growth * 1.4, MAX_GROWTH)
  }

  private cutRate(capacity: number, share: number): void {
    this.capacity = capacity
    this.rate = Math.max(capacity * share, MIN_RATE)
    this.credit = Math.min(this.credit, this.rate)
    this.growth = FIRST_GROWTH
    this.limitedAt = this.now
    this.trend.reset()
  }

  /** A delay that stays the same although less is sent is a longer route, and becomes the new base RTT. */
  private watchBacklog(rtt: number): void {
    const { backlog, now, tolerance } = this
    if (!backlog || Math.abs(rtt - backlog.rtt) > tolerance / 4) {
      this.backlog = { rtt, since: now, capacity: this.capacity }
    } else if (now - backlog.since > rtt + 6 * tolerance) {
      this.baseRtt = rtt
      this.cutRate(backlog.capacity, 1)
    }
  }
}
