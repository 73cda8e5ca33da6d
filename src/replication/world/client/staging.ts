import type { RemovalReason } from '../api/client.js'
import type { Replica } from './replica.js'
import type { Store } from './store.js'

// The roles that a staged state can have. Whatever its role, an entity's newest state is shown to the game.
export const BASELINE = 1
export const ANCHOR = 2

/** Stands in `onsets` for an entity that changed in the tick right after its last record. */
export const NO_REST = -1

/** What a packet spawns and removes under one entity number. */
export interface Lifecycle {
  /** The replica that a spawn creates. */
  created?: Replica
  removal?: { readonly tick: number; readonly reason: RemovalReason }
}

/**
 * The changes that a packet would make. Until it is committed, the store only loses free rows, so a bad packet changes
 * nothing.
 */
export class Staging {
  /** The number of staged states. The next three arrays have an entry for each. */
  count = 0
  readonly replicas: (Replica | undefined)[] = []
  readonly rows: number[] = []
  readonly roles: number[] = []
  /**
   * For each delta of a packet that is not prompt, its onset: how many ticks ago the entity began to change. Only kept
   * if there are observers.
   */
  onsets: (number | undefined)[] | undefined = undefined
  /** By number. */
  readonly lifecycles = new Map<number, Lifecycle>()
  /** Pairs of a chunk and the mask of its deltas. */
  readonly masks: number[] = []
  private readonly anchors = new Map<Replica, number>()
  /** Spawns that a later one in the same packet takes over from. */
  private readonly superseded: Replica[] = []

  constructor(readonly store: Store) {}

  /** The replica that the number would have after the staged changes. */
  replicaAt(number: number): Replica | undefined {
    const { lifecycles } = this
    return (lifecycles.size > 0 && lifecycles.get(number)?.created) || this.store.replicas[number]
  }

  removedAt(number: number): number {
    return this.lifecycles.get(number)?.removal?.tick ?? this.store.removedAt[number] ?? -1
  }

  anchorOf(replica: Replica): number {
    return this.anchors.get(replica) ?? replica.anchor
  }

  /** Gives a new row to read the state into. */
  addState(replica: Replica, tick: number, role: number): number {
    const { rows } = replica.schema
    const at = this.count++
    const row = rows.create(tick)
    this.replicas[at] = replica
    this.rows[at] = row
    this.roles[at] = role
    if (role === ANCHOR) this.anchors.set(replica, row)
    const isNewest = replica.stagedAt < 0 || tick >= rows.ticks[this.rows[replica.stagedAt]!]!
    if (isNewest && tick > replica.shownTick && replica.removedAt === Infinity) replica.stagedAt = at
    return row
  }

  lifecycleOf(number: number): Lifecycle {
    if (!this.lifecycles.has(number)) this.lifecycles.set(number, {})
    return this.lifecycles.get(number)!
  }

  create(number: number, replica: Replica): void {
    const lifecycle = this.lifecycleOf(number)
    if (lifecycle.created) this.superseded.push(lifecycle.created)
    lifecycle.created = replica
  }

  /** Keeps the staged states that later records may refer to. */
  keepStates(): void {
    const { floor, maxGap } = this.store
    for (let at = 0; at < this.count; at++) {
      const replica = this.replicas[at]!
      const row = this.rows[at]!
      if (this.roles[at] === BASELINE) replica.addBaseline(row, floor, maxGap)
      else if (this.roles[at] === ANCHOR) {
        const { rows } = replica.schema
        rows.drop(replica.anchor)
        replica.anchor = rows.hold(row)
      }
    }
  }

  clear(): void {
    for (let at = 0; at < this.count; at++) {
      const replica = this.replicas[at]!
      replica.schema.rows.drop(this.rows[at]!)
      replica.stagedAt = -1
      this.replicas[at] = undefined
    }
    this.count = this.masks.length = 0
    while (this.superseded.length > 0) this.superseded.pop()!.release()
    if (this.lifecycles.size > 0) this.lifecycles.clear()
    if (this.anchors.size > 0) this.anchors.clear()
  }
}
