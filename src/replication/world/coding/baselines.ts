/**
 * The three earlier states that a delta is predicted from, newest first: base, prior and earlier. Each is a row's
 * offset in `cells`. A missing prior equals base, and a missing earlier equals prior.
 */
export class Baselines {
  base = 0
  prior = 0
  earlier = 0
  /** The extrapolation factor (now − base) / (base − prior), in ticks, with 8 fraction bits. */
  pace = 0
  /** The same factor one state back: (base − prior) / (prior − earlier). 0 if there is no earlier state. */
  priorPace = 0
  /** The expected ratio of this prediction's error to the previous one's, with 8 fraction bits. */
  errorGain = 0
  private ages = 0

  /**
   * Takes the ticks before the record's tick: 1 <= baseAge < priorAge < earlierAge <= 64, or 0 for a row that is
   * missing. With no prior, `baseAge` does not matter.
   */
  setAges(baseAge: number, priorAge: number, earlierAge: number): void {
    const ages = priorAge === 0 ? 0 : baseAge | (priorAge << 8) | (earlierAge << 16)
    if (ages === this.ages) return
    this.ages = ages
    const gap = priorAge - baseAge
    const hasEarlier = ages >> 16 !== 0
    this.pace = ages === 0 ? 0 : ratio(baseAge, gap)
    this.priorPace = hasEarlier ? ratio(gap, earlierAge - priorAge) : 0
    // The ratio of the two errors under a constant acceleration, and a quarter more for surprises.
    this.errorGain = hasEarlier
      ? ratio(5 * baseAge * priorAge, 4 * gap * (earlierAge - baseAge))
      : this.pace >> 2
  }
}

function ratio(dividend: number, divisor: number): number {
  return ((dividend << 8) / divisor) | 0
}
