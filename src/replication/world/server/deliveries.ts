import { Queue } from '../../connection/queue.js'
import type { AckCallback } from '../../connection/sequencer.js'
import { grown, setSlot } from '../masks.js'
import type { Removal, View } from './view.js'

/** Spawns are not repeated while the oldest packet in flight is this many ticks older than the quickest ack so far. */
const OVERDUE_TICKS = 8
/** With no more than this many bits of single records in flight, spawns are always repeated. */
const HARMLESS_BITS = 8 * 8192

/** A path counts as lossy for this many ticks after a loss. */
const LOSSY_TICKS = 256

/** The records of one packet. */
export class Delivery implements AckCallback {
  /** Pairs of a chunk and a mask. For a single record, the chunk is inverted. */
  readonly entries: number[] = []
  removals: [number, Removal][] | undefined = undefined
  /** The size of its single records. */
  singleBits = 0
  hasArrived = false

  constructor(
    private readonly deliveries: Deliveries,
    readonly tick: number,
  ) {}

  settle(hasArrived: boolean): void {
    this.hasArrived = hasArrived
  }

  retry(): void {
    this.deliveries.repeat(this)
  }
}

/** Applies acks and losses to a view. It does so between ticks, so that baselines stay the same throughout a tick. */
export class Deliveries {
  /** By chunk: the mask of its deltas in the latest settled tick that had any. The next mask is coded against it. */
  references = new Int32Array(0)
  /** On a reliable link, whose packets need no list of their deltas: the masks of those of this tick. */
  latestDeltas = new Int32Array(0)
  private referenceTicks = new Float64Array(0)
  private readonly unsettled = new Queue<Delivery>()
  /** The view's latest tick. */
  private now = 0
  private singleBits = 0
  private lostAt = -Infinity
  /** The fewest ticks that a packet has taken to settle. */
  private quickest: number | undefined = undefined

  constructor(
    private readonly view: View,
    private readonly isReliable: boolean,
  ) {}

  /**
   * A moving entity's spawn is repeated on every tick until it is acknowledged, at many times the size of a delta. On a
   * slow path that would queue up for seconds before congestion control had measured anything.
   */
  get withholdsRepeats(): boolean {
    if (this.singleBits <= HARMLESS_BITS) return false
    return this.now - this.unsettled.at(0)!.tick >= (this.quickest ?? 0) + OVERDUE_TICKS
  }

  get isLossy(): boolean {
    return this.now - this.lostAt < LOSSY_TICKS
  }

  noteDeltas(delivery: Delivery, chunk: number, mask: number): void {
    if (this.isReliable) this.latestDeltas[chunk]! |= mask
    else delivery.entries.push(chunk, mask)
  }

  /** Registers a packet's records in `ackCallbacks`, if their loss needs handling. */
  add(delivery: Delivery, ackCallbacks: AckCallback[]): void {
    if (delivery.entries.length === 0 && !delivery.removals) return
    this.unsettled.push(delivery)
    this.singleBits += delivery.singleBits
    ackCallbacks.push(delivery)
  }

  /** Call before the view begins the tick. */
  settle(settledTick: number): void {
    const { unsettled, latestDeltas, references } = this
    for (let chunk = 0; chunk < latestDeltas.length; chunk++) {
      references[chunk] = latestDeltas[chunk] || references[chunk]!
      latestDeltas[chunk] = 0
    }
    while (unsettled.length > 0 && unsettled.at(0)!.tick <= settledTick) {
      const delivery = unsettled.shift()
      this.singleBits -= delivery.singleBits
      this.quickest = Math.min(this.quickest ?? Infinity, this.now + 1 - delivery.tick)
      if (delivery.hasArrived) this.confirm(delivery)
      else this.lose(delivery)
    }
  }

  /** Call once the view has begun the tick. */
  begin(now: number): void {
    const { length } = this.view.visible
    this.now = now
    if (this.references.length === length) return
    this.references = grown(this.references, length)
    if (this.isReliable) this.latestDeltas = new Int32Array(length)
    else this.referenceTicks = grown(this.referenceTicks, length)
  }

  /** Marks a packet's entities to be sent again, unless they have been sent since. */
  repeat({ entries, removals, tick }: Delivery): void {
    const { dirty, visible, planes } = this.view
    for (let at = 0; at < entries.length; at += 2) {
      const chunk = chunkOf(entries[at]!)
      dirty[chunk]! |= entries[at + 1]! & visible[chunk]! & ~planes.sentWithin(chunk, this.now - tick)
    }
    for (const [number, removal] of removals ?? [])
      if (this.view.removals.get(number) === removal) setSlot(dirty, number, true)
  }

  private confirm({ entries, removals, tick }: Delivery): void {
    const { view, references, referenceTicks } = this
    for (let at = 0; at < entries.length; at += 2) {
      const chunk = entries[at]!
      const mask = entries[at + 1]!
      if (chunk < 0) view.confirm(~chunk, mask, tick)
      else {
        references[chunk] = referenceTicks[chunk] === tick ? references[chunk]! | mask : mask
        referenceTicks[chunk] = tick
      }
    }
    if (removals) for (const [number, removal] of removals) view.confirmRemoval(number, removal)
  }

  private lose(delivery: Delivery): void {
    const { entries, tick } = delivery
    this.lostAt = this.now
    for (let at = 0; at < entries.length; at += 2)
      this.view.planes.markLost(chunkOf(entries[at]!), entries[at + 1]!, this.now - tick)
    this.repeat(delivery)
  }
}

function chunkOf(entry: number): number {
  return entry < 0 ? ~entry : entry
}
