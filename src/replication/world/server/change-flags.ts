import { AUDIENCES, isVisible } from '../../components/audience.js'
import { TARGETS } from '../../components/policy.js'
import type { WorldField } from '../layout.js'

// Change flags say what kind of field changed: there is one bit for each pair of a target (such as `ownerOnly`) and a
// priority level. A client's packets may depend only on the flags of the targets that it is sent, or hidden fields
// would leak.

const TARGET_COUNT = 4
const MAX_LEVELS = 7
/** The lowest bit of every level. */
const EACH_LEVEL = 0x1111111

/** By audience: the flags of the fields that it sees. */
export const FLAGS_SEEN = /* @__PURE__ */ Int32Array.from(AUDIENCES, (audience) =>
  TARGETS.reduce((flags, target, at) => flags | (isVisible({ target }, audience) ? EACH_LEVEL << at : 0), 0),
)

/**
 * Maps a component's priorities to at most 7 levels. If there are more, neighbours share a level, which has the highest
 * of their priorities.
 */
export class PriorityLevels {
  /** By level, ascending. */
  readonly priorities: number[] = []
  /** The flag for a new input acknowledgement. It is for the owner only, at the highest priority. */
  readonly inputFlag: number
  private readonly distinct: number[]

  constructor(fields: readonly WorldField[]) {
    this.distinct = [...new Set(fields.map(({ priority }) => priority))].sort((a, b) => a - b)
    for (const priority of this.distinct) this.priorities[this.levelOf(priority)] = priority
    this.inputFlag =
      1 << (Math.max(this.priorities.length - 1, 0) * TARGET_COUNT + TARGETS.indexOf('ownerOnly'))
  }

  flagOf({ priority, target }: WorldField): number {
    return 1 << (this.levelOf(priority) * TARGET_COUNT + TARGETS.indexOf(target))
  }

  /** The highest priority among some flags, or of the component if there are none. */
  highestOf(flags: number): number {
    return (flags === 0 ? this.priorities.at(-1) : this.priorities[(31 - Math.clz32(flags)) >> 2]) ?? 0
  }

  private levelOf(priority: number): number {
    const { distinct } = this
    return Math.floor(distinct.indexOf(priority) * Math.min(MAX_LEVELS / distinct.length, 1))
  }
}
