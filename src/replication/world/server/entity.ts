import type { Block } from '../wire/blocks.js'
import type { Lanes } from '../wire/lanes.js'
import type { ComponentLayout } from '../wire/layout.js'
import type { Body } from './bodies.js'

/** By the field's index. */
export type Blocks = readonly (Block | undefined)[]

/**
 * An entity's codes from the tick at which something that one audience sees changed. Links hold snapshots as
 * their baselines, so a history is shared, and lasts for just as long as someone needs it.
 */
export class Snapshot {
  /** The encodings made of it in this tick. */
  bodies: Body | undefined = undefined

  constructor(
    readonly tick: number,
    readonly lanes: Lanes,
    readonly blocks: Blocks,
    /** The highest among the fields that changed. */
    readonly priority: number,
  ) {}
}

const NONE: readonly never[] = []

export class Entity {
  readonly type: string
  /** Its place in packets. Unlike an id, it is used again, which keeps the gaps between slots short. */
  slot = 0
  isAlive = true
  isDormant = false
  /** It is among those that the next tick reads. */
  isAwake = false
  /** Its first tick, or 0 while it is being spawned. */
  bornAt = 0
  /** The last good codes of the laned fields, and of the others. */
  lanes: Lanes = NONE
  blocks: Blocks = NONE
  initial: Blocks = NONE
  initialAt = -1
  /** The audiences have histories of their own, so that neither can tell when the other's fields change. */
  forOwner: Snapshot | undefined = undefined
  forOthers: Snapshot | undefined = undefined
  /** The two snapshots before `forOthers`. */
  previous: Snapshot | undefined = undefined
  earlier: Snapshot | undefined = undefined

  constructor(
    readonly id: number,
    readonly layout: ComponentLayout,
    readonly state: Readonly<Record<string, unknown>>,
    public owner: string | undefined,
    /** Where its capture keeps the bits of its lanes. */
    readonly row: number,
  ) {
    this.type = layout.name
  }
}

export function bySlot(a: { readonly slot: number }, b: { readonly slot: number }): number {
  return a.slot - b.slot
}
