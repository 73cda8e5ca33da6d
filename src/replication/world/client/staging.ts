import type { RemovalReason } from '../api/client.js'
import type { Replica } from './replica.js'
import type { Store } from './store.js'

// What a staged state is for, besides being shown if it is the newest.
export const BASELINE = 1
export const ANCHOR = 2

/** In place of an onset: the entity changed in the tick right after its last record. */
export const NO_REST = -1

/** A number that gains or loses an entity. */
export interface Turnover {
  /** The replica that a spawn creates. */
  created?: Replica
  removal?: { readonly tick: number; readonly reason: RemovalReason }
}

/** What a packet's records would do. Until it is committed, it changes nothing in the store but which rows are free. */
export class Staging {
  /** The states, as columns. Each holds its row. */
  count = 0
  readonly replicas: (Replica | undefined)[] = []
  readonly rows: number[] = []
  readonly roles: number[] = []
  /** For the deltas of a packet that is not prompt: the ticks since each began to change. Kept only for taps. */
  onsets: (number | undefined)[] | undefined = undefined
  /** By number. */
  readonly turnovers = new Map<number, Turnover>()
  /** Pairs of a chunk and the mask of its deltas. */
  readonly masks: number[] = []
  private readonly anchors = new Map<Replica, number>()
  /** Spawns that a later one in the same packet takes over from. */
  private readonly superseded: Replica[] = []

  constructor(readonly store: Store) {}

  /** As it would be after what has been staged. */
  replicaAt(number: number): Replica | undefined {
    const { turnovers } = this
    return (turnovers.size > 0 && turnovers.get(number)?.created) || this.store.replicas[number]
  }

  removedAt(number: number): number {
    return this.turnovers.get(number)?.removal?.tick ?? this.store.removedAt[number] ?? -1
  }

  anchorOf(replica: Replica): number {
    return this.anchors.get(replica) ?? replica.anchor
  }

  /** Gives a new row to read the state into. */
  addState(replica: Replica, tick: number, role: number): number {
    const { rows } = replica.form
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

  turnoverOf(number: number): Turnover {
    if (!this.turnovers.has(number)) this.turnovers.set(number, {})
    return this.turnovers.get(number)!
  }

  create(number: number, replica: Replica): void {
    const turnover = this.turnoverOf(number)
    if (turnover.created) this.superseded.push(turnover.created)
    turnover.created = replica
  }

  /** Keeps the staged states that later records may refer to. */
  keepStates(): void {
    const { floor, maxGap } = this.store
    for (let at = 0; at < this.count; at++) {
      const replica = this.replicas[at]!
      const row = this.rows[at]!
      if (this.roles[at] === BASELINE) replica.addBaseline(row, floor, maxGap)
      else if (this.roles[at] === ANCHOR) {
        const { rows } = replica.form
        rows.drop(replica.anchor)
        replica.anchor = rows.hold(row)
      }
    }
  }

  clear(): void {
    for (let at = 0; at < this.count; at++) {
      const replica = this.replicas[at]!
      replica.form.rows.drop(this.rows[at]!)
      replica.stagedAt = -1
      this.replicas[at] = undefined
    }
    this.count = this.masks.length = 0
    while (this.superseded.length > 0) this.superseded.pop()!.release()
    if (this.turnovers.size > 0) this.turnovers.clear()
    if (this.anchors.size > 0) this.anchors.clear()
  }
}
