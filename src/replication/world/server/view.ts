import type { Parcel } from '../connection/sequencer.js'
import type { Audience } from '../wire/layout.js'
import { MAX_BASELINE_AGE, MAX_STATES } from '../wire/limits.js'
import { IMPLIED } from '../wire/record.js'
import type { Blocks, Entity, Snapshot } from './entity.js'

/** What a view needs of the table that holds it. */
export interface ViewHolder {
  readonly waiting: View[]
  drop(view: View): void
}

/** One record that was sent. Once it is known to have arrived, it is a baseline. */
export class Delivery implements Parcel {
  /** When the view's next record was sent, or 0. */
  followedAt = 0

  constructor(
    private readonly view: View,
    /** `undefined` for a removal. */
    readonly snapshot: Snapshot | undefined,
    readonly tick: number,
    /** Its own baseline, which the client keeps beside it to predict from. */
    readonly prior: Snapshot | undefined,
    readonly priorTick: number,
    readonly serial: number,
    readonly weight: number,
  ) {}

  settle(hasArrived: boolean): void {
    this.view.settle(this, hasArrived)
  }
}

/**
 * What one client holds of one slot. Every record brings it to the entity's whole current state, so only the
 * fate of the latest matters, and a value that changes and changes back needs no special care.
 */
export class View {
  readonly slot: number
  /** Otherwise the client is to remove it. */
  isWanted = true
  isWaiting = false
  /** A large record is on its way through the ordered stream, and nothing may overtake it. */
  isFrozen = false
  isDropped = false
  /** The highest priority among the changes that wait, and what it has added up to. */
  weight = 0
  urgency = 0
  /** The newest record that the client is known to hold. */
  base: Delivery | undefined = undefined
  latest: Delivery | undefined = undefined
  private serial = 0

  constructor(
    private readonly holder: ViewHolder,
    public entity: Entity,
    public audience: Audience,
    public initial: Blocks,
    /** Records from before this tick are about another entity, audience or visit. */
    public since: number,
  ) {
    this.slot = entity.slot
    this.wait(audience.priority)
  }

  get snapshot(): Snapshot {
    return (this.audience.isOwner ? this.entity.forOwner : this.entity.forOthers)!
  }

  wait(priority: number): void {
    if (priority > this.weight) this.weight = priority
    if (this.isWaiting) return
    this.isWaiting = true
    this.holder.waiting.push(this)
  }

  /** Starts again from a whole state or a removal. */
  restart(isWanted: boolean, now: number): void {
    this.isWanted = isWanted
    this.since = now
    this.base = undefined
    this.wait(this.audience.priority)
  }

  /** The baseline, if the client is sure to have kept it. */
  usableBase(now: number): Delivery | undefined {
    const { base } = this
    return base && this.serial - base.serial < MAX_STATES && now - base.tick < MAX_BASELINE_AGE
      ? base
      : undefined
  }

  /** Notes a record as sent. */
  send(base: Delivery | undefined, now: number): Delivery {
    if (this.latest) this.latest.followedAt = now
    this.isWaiting = false
    const { weight } = this
    this.weight = this.urgency = 0
    const snapshot = this.isWanted ? this.snapshot : undefined
    return (this.latest = new Delivery(
      this,
      snapshot,
      now,
      base?.snapshot,
      base?.tick ?? 0,
      ++this.serial,
      weight,
    ))
  }

  /** Notes a snapshot that the client was sent at its own tick, without this view's help. */
  assume(snapshot: Snapshot, prior: Snapshot): void {
    this.base = this.latest = new Delivery(this, snapshot, snapshot.tick, prior, prior.tick, ++this.serial, 0)
  }

  settle(delivery: Delivery, hasArrived: boolean): void {
    if (delivery.tick < this.since || this.isDropped) return
    if (!hasArrived) {
      if (delivery === this.latest) this.wait(delivery.weight)
    } else if (!delivery.snapshot) this.holder.drop(this)
    else if (!this.base || delivery.tick > this.base.tick) this.base = delivery
  }
}

/** How a record names its baseline. Most need not: the client can find it from the packet's settled tick. */
export function ageOf(base: Delivery | undefined, now: number, settledTick: number): number {
  if (!base) return IMPLIED
  const isNewestSettled = base.tick <= settledTick && (base.followedAt === 0 || base.followedAt > settledTick)
  return isNewestSettled ? IMPLIED : now - base.tick
}
