/** A round ends after `ROUND_TICKS` if it has `ROUND_SAMPLES` RTT samples, and otherwise after `SPARSE_TICKS`. */
const ROUND_TICKS = 3
const ROUND_SAMPLES = 3
const SPARSE_TICKS = 8

/** The acks of a few ticks, summed up. Congestion control acts once per round, since single samples are noisy. */
export interface Round {
  readonly start: number
  ticks: number
  /** The lowest round-trip time (RTT) of the round, which filters out jitter. */
  rtt: number
  /** The bytes that the acks cover, those of them that are decided as arrived or lost, and those that were lost. */
  ackedBytes: number
  settledBytes: number
  lostBytes: number
}

/** Groups acknowledgements into rounds, and measures the jitter of their round trips. */
export class AckRounds {
  /**
   * The mean fall of the RTT from one sample to the next. Rises are left out, since a queue or a longer route causes
   * them too.
   */
  jitter = 0
  private falls = 0
  private lastRtt = 0
  private round: Round | undefined = undefined
  private samples = 0
  private ackedAt = 0
  private hasRestarted = false

  /** Adds an ack. Returns the round that it ends, if any. */
  addAck(now: number, bytes: number, rtt: number | undefined): Round | undefined {
    const { round } = this
    const isAfterSilence = now - this.ackedAt > SPARSE_TICKS + 4 * this.jitter
    this.ackedAt = now
    if (rtt !== undefined) this.measure(rtt)
    // A round with a stall in it would understate the rate, so it starts again. It does so only once, because on a very
    // slow path every ack follows a silence.
    if (!round || (isAfterSilence && !this.hasRestarted)) {
      this.hasRestarted = round !== undefined
      return this.begin(now)
    }
    round.ackedBytes += bytes
    round.ticks = now - round.start
    if (rtt === undefined) return undefined
    round.rtt = Math.min(round.rtt, rtt)
    const span = ++this.samples < ROUND_SAMPLES ? SPARSE_TICKS : ROUND_TICKS
    if (round.ticks < span + 2 * this.jitter) return undefined
    this.hasRestarted = isAfterSilence
    this.begin(now)
    return round
  }

  settle(bytes: number, hasArrived: boolean): void {
    const { round } = this
    if (!round) return
    round.settledBytes += bytes
    if (!hasArrived) round.lostBytes += bytes
  }

  private begin(start: number): undefined {
    this.round = { start, ticks: 0, rtt: Infinity, ackedBytes: 0, settledBytes: 0, lostBytes: 0 }
    this.samples = 0
  }

  private measure(rtt: number): void {
    // One large fall is a shorter route, or the end of a stall.
    const fall = Math.min(Math.max(this.lastRtt - rtt, 0), 4 * this.jitter + 4)
    this.falls = Math.min(this.falls + 1, 32)
    this.jitter += (fall - this.jitter) / this.falls
    this.lastRtt = rtt
  }
}
