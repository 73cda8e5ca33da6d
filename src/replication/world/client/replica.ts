import type { Lanes } from '../wire/lanes.js'
import type { Audience, ComponentLayout } from '../wire/layout.js'
import { MAX_STATES } from '../wire/limits.js'

/** An entity as one record left it. */
export interface State {
  readonly tick: number
  readonly audience: Audience
  readonly lanes: Lanes
  /** The values of the fields that travel as blocks, by the field's index. */
  readonly values: readonly unknown[]
  /** The lanes of the record's baseline, to predict from. */
  readonly prior: Lanes | undefined
  readonly priorTick: number
}

/** What the game sees. */
export interface PublicEntity {
  readonly id: number
  readonly type: string
  readonly state: Record<string, unknown>
  owned: boolean
  tick: number
}

/** Packets that come late may still need a few baselines that the server has moved on from. */
const SPARE_STATES = 3

/** A client's copy of one entity, with the states that the server may yet use as baselines. */
export class Replica {
  readonly entity: PublicEntity
  /** In the order of their ticks. The last is `current`. */
  private readonly states: State[]

  constructor(
    id: number,
    readonly layout: ComponentLayout,
    public current: State,
  ) {
    this.entity = { id, type: layout.name, state: {}, owned: current.audience.isOwner, tick: current.tick }
    this.states = [current]
  }

  get oldestTick(): number {
    return this.states[0]!.tick
  }

  /** The newest state from `tick` or before. */
  stateBy(tick: number): State | undefined {
    const { states } = this
    for (let at = states.length - 1; at >= 0; at--) if (states[at]!.tick <= tick) return states[at]
    return undefined
  }

  /** For a transport that never needs an older baseline. */
  replace(state: State): void {
    this.current = this.states[0] = state
  }

  /** The server never goes back to an older baseline, so a state's own tells which can go. */
  keep(state: State): void {
    const { states } = this
    let at = states.length
    for (; at > 0 && states[at - 1]!.tick > state.tick; at--) states[at] = states[at - 1]!
    states[at] = state
    this.current = states[states.length - 1]!
    const isOutdated = (): boolean =>
      states.length > SPARE_STATES + 1 && states[SPARE_STATES + 1]!.tick <= state.priorTick
    while (states.length > MAX_STATES || isOutdated()) states.shift()
  }
}
