import { AUDIENCES, isVisible } from '../../components/audience.js'
import { TARGETS } from '../../components/policy.js'
import type { WorldField } from '../layout.js'

// What a capture says of a change: one bit for each pair of a target and a level of priority. A client's packets may
// depend only on the bits of the targets that it is sent.

const TARGET_COUNT = 4
const MAX_LEVELS = 7
/** The lowest bit of every level. */
const EACH_LEVEL = 0x1111111

/** By audience: the flags of the fields that it sees. */
export const FLAGS_SEEN = /* @__PURE__ */ Int32Array.from(AUDIENCES, (audience) =>
  TARGETS.reduce((flags, target, at) => flags | (isVisible({ target }, audience) ? EACH_LEVEL << at : 0), 0),
)

/** A component's priorities, as levels. Where there are too many, neighbours share the level of the highest. */
export class PriorityLevels {
  /** By level, ascending. */
  readonly priorities: number[] = []
  /** The flag of an acknowledgement of inputs: for the owner, and as urgent as any field. */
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
