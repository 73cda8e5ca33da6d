import type { AnyBlend } from './blend.js'

interface Sample {
  tick: number
  readonly state: object
  readonly owned: boolean
}

/** The recent states of one entity, and what it looks like at the time last shown. */
export class Track {
  readonly shown: { id: number; type: string; state: object; owned: boolean; tick: number }
  readonly firstTick: number
  removedAt = Infinity
  private readonly samples: Sample[]

  constructor(
    { id, type, state, owned }: Track['shown'],
    tick: number,
    private readonly blend: AnyBlend,
  ) {
    const first = { tick, state: { ...state }, owned }
    this.firstTick = tick
    this.samples = [first]
    this.shown = { id, type, ...first }
  }

  /** A shallow copy will do, since a client replaces a field's value and never mutates it. */
  record({ state, owned, tick }: Sample, now: number): void {
    const { samples } = this
    this.forgetBefore(now)
    // Several packets may come from one tick, and a clock that jumped back leaves samples ahead of the news.
    while (samples.length > 0 && samples.at(-1)!.tick >= tick) samples.pop()
    // An entity that was at rest starts from where it is shown now, not from when it last moved.
    if (samples.length === 1) samples[0]!.tick = Math.max(samples[0]!.tick, Math.min(now, tick - 1))
    samples.push({ tick, state: { ...state }, owned })
  }

  show(now: number): void {
    this.forgetBefore(now)
    const [from, to] = this.samples as [Sample, Sample?]
    const share = to ? (now - from.tick) / (to.tick - from.tick) : 0
    this.shown.state = to ? (this.blend(from.state, to.state, share) as object) : from.state
    this.shown.owned = from.owned
    this.shown.tick = now
  }

  private forgetBefore(now: number): void {
    while (this.samples.length > 1 && this.samples[1]!.tick <= now) this.samples.shift()
  }
}
