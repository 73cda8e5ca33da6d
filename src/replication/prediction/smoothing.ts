import type { AnyBlend } from '../interpolation/blend.js'
import type { Block } from '../world/blocks/block.js'
import type { State } from './rounding.js'
import type { Run } from './run.js'

/**
 * Hides corrections. The state that was on screen goes on taking the inputs, and fades into the right one. That needs
 * only the component's blend, so it serves angles and quaternions as well as positions.
 */
export class Smoothing {
  /** What would be on screen without the correction, and for how many more inputs it shows. */
  private ghost: State | undefined = undefined
  private ticksLeft = 0
  /** What was shown before the latest input. */
  private previous: State | undefined = undefined

  constructor(
    private readonly run: Run,
    private readonly blend: AnyBlend,
    private readonly ticks: number,
  ) {}

  /** `before` is the run's state before it was corrected. */
  correct(before: State): void {
    if (this.ticks === 0) this.previous = undefined
    else this.ghost = this.mixed(before)
    this.ticksLeft = this.ticks
  }

  /** `before` is the run's state before this input. */
  step(before: State, input: Block): void {
    this.previous = this.mixed(before)
    this.ghost = this.ghost && --this.ticksLeft > 0 ? this.run.stepped(this.ghost, input) : undefined
  }

  at(share: number): State {
    const latest = this.mixed(this.run.state)
    return share >= 1 || !this.previous ? latest : this.between(this.previous, latest, Math.max(share, 0))
  }

  /** On the way to where an input that is not pushed yet will lead. */
  ahead(share: number, input: Block): State {
    const { run, ghost } = this
    const next = this.mixed(
      run.stepped(run.state, input),
      ghost && run.stepped(ghost, input),
      this.ticksLeft - 1,
    )
    return this.between(this.mixed(run.state), next, Math.min(Math.max(share, 0), 1))
  }

  private mixed(state: State, ghost = this.ghost, ticksLeft = this.ticksLeft): State {
    return ghost && ticksLeft > 0 ? this.between(ghost, state, 1 - ticksLeft / this.ticks) : state
  }

  /** What does not blend shows its newer value at once. */
  private between(older: State, newer: State, share: number): State {
    // A blend holds its first value where it steps, and gives its second only at a share of 1.
    return this.blend(newer, older, Math.min(1 - share, 1 - 2 ** -40)) as State
  }
}
