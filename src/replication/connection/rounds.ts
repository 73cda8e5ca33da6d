/** A round has at least so many ticks and round trips, or else `SPARSE_TICKS` and one round trip. */
const ROUND_TICKS = 3
const ROUND_SAMPLES = 3
const SPARSE_TICKS = 8

/** What the acknowledgements of a few ticks say about the path. */
export interface Round {
  readonly start: number
  ticks: number
  /** The least round trip, which hides jitter. */
  trip: number
  /** The bytes that the peer has heard of, those whose fate it has reported, and those of them that were lost. */
  heardBytes: number
  settledBytes: number
  lostBytes: number
}

/** Groups acknowledgements into rounds, and measures the jitter of their round trips. */
export class Rounds {
  /** The mean fall of the round trip from one sample to the next. A growing queue and a longer route add nothing. */
  jitter = 0
  private falls = 0
  private lastTrip = 0
  private round: Round | undefined = undefined
  private samples = 0
  private heardAt = 0
  private hasRestarted = false

  /** Gives the round that this acknowledgement ends, if any. */
  hear(now: number, bytes: number, trip: number | undefined): Round | undefined {
    const { round } = this
    const isAfterSilence = now - this.heardAt > SPARSE_TICKS + 4 * this.jitter
    this.heardAt = now
    if (trip !== undefined) this.measure(trip)
    // A stall says nothing about the rate. But on a very slow path every packet follows a silence.
    if (!round || (isAfterSilence && !this.hasRestarted)) {
      this.hasRestarted = round !== undefined
      return this.begin(now)
    }
    round.heardBytes += bytes
    round.ticks = now - round.start
    if (trip === undefined) return undefined
    round.trip = Math.min(round.trip, trip)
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
    this.round = { start, ticks: 0, trip: Infinity, heardBytes: 0, settledBytes: 0, lostBytes: 0 }
    this.samples = 0
  }

  private measure(trip: number): void {
    // One large fall is a shorter route, or the end of a stall.
    const fall = Math.min(Math.max(this.lastTrip - trip, 0), 4 * this.jitter + 4)
    this.falls = Math.min(this.falls + 1, 32)
    this.jitter += (fall - this.jitter) / this.falls
    this.lastTrip = trip
  }
}
