import type { AnyBlend } from '../interpolation/blend.js'
import type { Block } from '../world/blocks/block.js'
import type { State } from './rounding.js'
import type { PredictedEntity } from './predicted-entity.js'

/**
 * Smooths corrections on screen. The uncorrected state keeps taking the inputs, and fades into the corrected one. That
 * needs only the component's blend, so it works for angles and quaternions as well as positions.
 */
export class Smoothing {
  /** What would be on screen without the correction, and for how many more inputs it shows. */
  private uncorrected: State | undefined = undefined
  private ticksLeft = 0
  /** What was shown before the latest input. */
  private previous: State | undefined = undefined

  constructor(
    private readonly predictedEntity: PredictedEntity,
    private readonly blend: AnyBlend,
    private readonly ticks: number,
  ) {}

  /** `before` is the predicted state before the correction. */
  correct(before: State): void {
    if (this.ticks === 0) this.previous = undefined
    else this.uncorrected = this.mixed(before)
    this.ticksLeft = this.ticks
  }

  /** `before` is the predicted state before this input. */
  step(before: State, input: Block): void {
    this.previous = this.mixed(before)
    this.uncorrected =
      this.uncorrected && --this.ticksLeft > 0
        ? this.predictedEntity.stepped(this.uncorrected, input)
        : undefined
  }

  at(share: number): State {
    const latest = this.mixed(this.predictedEntity.state)
    return share >= 1 || !this.previous ? latest : this.between(this.previous, latest, Math.max(share, 0))
  }

  /** The state part of the way towards the result of an input that has not been pushed yet. */
  ahead(share: number, input: Block): State {
    const { predictedEntity, uncorrected } = this
    const next = this.mixed(
      predictedEntity.stepped(predictedEntity.state, input),
      uncorrected && predictedEntity.stepped(uncorrected, input),
      this.ticksLeft - 1,
    )
    return this.between(this.mixed(predictedEntity.state), next, Math.min(Math.max(share, 0), 1))
  }

  private mixed(state: State, uncorrected = this.uncorrected, ticksLeft = this.ticksLeft): State {
    return uncorrected && ticksLeft > 0 ? this.between(uncorrected, state, 1 - ticksLeft / this.ticks) : state
  }

  /** Blends two states. Fields that cannot be blended take their newer value at once. */
  private between(older: State, newer: State, share: number): State {
    // The arguments are swapped, because a blend keeps the first value of such a field until the share is 1.
    return this.blend(newer, older, Math.min(1 - share, 1 - 2 ** -40)) as State
  }
}
