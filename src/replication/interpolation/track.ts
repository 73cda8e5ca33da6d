import type { AnyBlend } from './blend.js'
import { departureOf, lastKnownAt, type Sample } from './sample.js'

/** What the game sees of a track. */
export interface ShownEntity {
  readonly id: number
  readonly type: string
  state: object
  owned: boolean
  tick: number
}

/** What all the tracks of one type of entity share. */
export interface TrackType {
  readonly type: string
  readonly index: number
  readonly blend: AnyBlend
  /** Also takes a share below 0. */
  readonly extrapolating: AnyBlend
}

/** The time to show, and what is known by then. */
export interface Moment {
  readonly tick: number
  /** The clock, which runs on past `tick` when packets stop. */
  readonly clock: number
  /** Every change up to this tick has come. */
  readonly completeTick: number
  /** How many ticks an entity may go on past its newest state. */
  readonly maxExtrapolation: number
}

/**
 * The motion from one sample to the next. It is fixed once it is on screen, so that a late packet cannot move the
 * entity back.
 */
interface Segment {
  readonly from: Sample
  readonly to: Sample
  /** When it starts on screen, with what state, and the last tick at which that state is known to be right. */
  readonly start: number
  readonly state: object
  readonly stateTick: number
  /** How many ticks the motion took on the server, or 0 if that is unknown. */
  readonly pace: number
}

/** The recent states of one entity, and what it looks like at the time last shown. */
export class Track {
  readonly shown: ShownEntity
  stage: 'coming' | 'shown' | 'gone' = 'coming'
  /** Sorted by tick. The first is the latest sample at or before the time shown. */
  private readonly samples: Sample[]
  /** The sample before the first, and how many ticks the motion from it took. */
  private previous: Sample | undefined = undefined
  private pace = 0
  private segment: Segment | undefined = undefined
  /** The time last shown, and the first sample then. */
  private shownAt = -Infinity
  private shownFrom: Sample | undefined = undefined

  constructor(
    id: number,
    readonly kind: TrackType,
    first: Sample,
  ) {
    this.samples = [first]
    this.shown = { id, type: kind.type, state: first.state, owned: first.owned, tick: first.tick }
  }

  get firstTick(): number {
    return this.samples[0]!.tick
  }

  /** The newest sample up to a tick, or else the first. */
  sampleBy(tick: number): Sample {
    return this.samples[Math.max(this.placeAfter(tick) - 1, 0)]!
  }

  /** Takes samples in any order. */
  record(sample: Sample): void {
    const { samples } = this
    const at = this.placeAfter(sample.tick)
    if (samples[at - 1]?.tick === sample.tick) samples[at - 1] = { ...samples[at - 1]!, ...valuesOf(sample) }
    else if (at === samples.length) samples.push(sample)
    else if (at > 0 || this.stage === 'coming') samples.splice(at, 0, sample)
  }

  /** Shows its newest state, from now on. */
  finish(): void {
    this.samples.splice(0, this.samples.length - 1)
    this.previous = this.segment = undefined
    this.pace = 0
    Object.assign(this.shown, valuesOf(this.samples[0]!), { tick: this.firstTick })
  }

  show(moment: Moment): void {
    const { samples, shown } = this
    const now = moment.tick
    while (samples.length > 1 && samples[1]!.tick <= now) {
      this.pace = this.segmentTo(samples[1]!).pace
      this.previous = samples.shift()
    }
    const from = samples[0]!
    if (now < from.tick) return
    if (samples.length > 1) this.showBetween(now)
    else this.showNewest(moment)
    shown.owned = from.owned
    this.shownAt = now
    this.shownFrom = from
  }

  private showBetween(now: number): void {
    const { shown } = this
    const { to, start, state, stateTick } = this.segmentTo(this.samples[1]!)
    const share = (now - start) / (to.tick - start)
    if (share > 0) {
      shown.state = this.kind.blend(state, to.state, share) as object
      shown.tick = stateTick === start ? now : stateTick + (to.tick - stateTick) * share
    } else {
      shown.state = state
      shown.tick = Math.min(now, stateTick)
      // A missing packet may still arrive before the segment starts, so the segment is worked out again.
      this.segment = undefined
    }
  }

  private showNewest({ tick: now, clock, completeTick, maxExtrapolation }: Moment): void {
    const { shown, previous } = this
    const { tick, state } = this.samples[0]!
    // If still no record comes, the entity has probably stopped, so the extrapolation is wound back.
    const ahead =
      completeTick > tick ? 0 : Math.min(now - tick, maxExtrapolation, 2 * maxExtrapolation - (clock - tick))
    if (previous && ahead > 0 && this.pace === tick - previous.tick) {
      shown.state = this.kind.extrapolating(state, previous.state, -ahead / (tick - previous.tick)) as object
      shown.tick = tick + ahead
    } else {
      shown.state = state
      shown.tick = Math.max(tick, Math.min(now, completeTick))
    }
  }

  private segmentTo(to: Sample): Segment {
    const { segment, previous, shown, shownAt } = this
    const from = this.samples[0]!
    if (segment?.from === from && segment.to === to) return segment
    const departure = departureOf(from, to, this.pace, previous)
    const isUnbroken = departure === from.tick
    const lastKnown = isUnbroken ? departure : lastKnownAt(from, to, departure)
    // If the sample arrived after the motion should have begun, the entity catches up from where it is shown.
    const isLate = this.shownFrom === from && shownAt > departure
    return (this.segment = {
      from,
      to,
      start: isLate ? shownAt : departure,
      state: isLate ? shown.state : from.state,
      stateTick: isLate ? Math.max(shown.tick, lastKnown) : lastKnown,
      pace: isUnbroken || to.onset !== undefined ? to.tick - departure : 0,
    })
  }

  private placeAfter(tick: number): number {
    let at = this.samples.length
    while (at > 0 && this.samples[at - 1]!.tick > tick) at--
    return at
  }
}

function valuesOf({ state, owned }: Sample): Pick<Sample, 'state' | 'owned'> {
  return { state, owned }
}
