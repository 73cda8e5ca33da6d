import type { Outbox } from '../connection/outbox.js'
import type { Parcel } from '../connection/sequencer.js'
import type { Settings } from '../connection/settings.js'
import { LARGE_RECORD } from '../wire/messages.js'
import { ageBits, gapBits, IMPLIED, writeAge, writeGap } from '../wire/record.js'
import { paceOf } from '../wire/residuals.js'
import { WordWriter } from '../../../bits/word-writer.js'
import type { Body } from './bodies.js'
import type { Follower } from './follower.js'
import type { Meter } from './meter.js'
import type { Schedule } from './schedule.js'
import { isUnbroken } from './stream.js'
import { ageOf, type Delivery, type View } from './view.js'
import type { World } from './world.js'

/** A record that is ready to be written. */
interface Draft {
  readonly view: View
  readonly slot: number
  readonly base: Delivery | undefined
  readonly age: number
  readonly body: Body
  /** All but the gap. */
  readonly bits: number
  readonly sizes: number[] | undefined
}

/** Under a budget, large records stop joining the ordered stream once it holds this many ticks' worth. */
const BACKLOG_TICKS = 8

/** Fills one link's packets with the records that its schedule offers. */
export class Packer {
  meter: Meter | undefined = undefined
  settledTick = 0
  frozenCount = 0
  /** Whether the link could ever follow the shared stream. */
  readonly canFollow: boolean

  constructor(
    private readonly world: World,
    private readonly settings: Settings,
    private readonly schedule: Schedule,
    private readonly outbox: Outbox,
  ) {
    this.canFollow = settings.isReliable && settings.bytesPerTick === Infinity
  }

  /** Writes records in the order of their slots, until one does not fit before the bit `end`. */
  packInOrder(out: WordWriter, end: number, parcels: Parcel[], follower: Follower | undefined): void {
    for (let previousSlot = -1; ;) {
      const ownSlot = this.schedule.peek()?.slot ?? Infinity
      if (follower && follower.nextSlot < ownSlot) {
        const lastSlot = follower.copy(out, previousSlot, ownSlot, end)
        if (lastSlot === previousSlot) return
        previousSlot = lastSlot
        continue
      }
      if (ownSlot === Infinity) return
      const draft = this.draftNext()
      if (!draft) continue
      if (out.position + gapBits(previousSlot, ownSlot) + draft.bits > end) return
      this.schedule.take()
      parcels.push(this.write(out, draft, previousSlot))
      previousSlot = ownSlot
    }
  }

  /** Writes the most urgent records that fit before the bit `end`. */
  packByUrgency(out: WordWriter, end: number, parcels: Parcel[]): void {
    const chosen: Draft[] = []
    let room = end - out.position
    let span = 0
    while (this.schedule.dueCount > 0) {
      const draft = this.draftNext()
      if (!draft) continue
      span = Math.max(span, draft.slot + 1)
      room -= draft.bits
      if (!gapsFit(chosen.length + 1, span, room)) break
      this.schedule.take()
      chosen.push(draft)
    }
    let previousSlot = -1
    for (const draft of inSlotOrder(chosen)) {
      parcels.push(this.write(out, draft, previousSlot))
      previousSlot = draft.slot
    }
  }

  /** Gives `undefined` if the next record is too large for a packet, and then takes it off the schedule. */
  private draftNext(): Draft | undefined {
    const { now, bodies } = this.world
    const { isReliable, shareBytes, bytesPerTick } = this.settings
    const view = this.schedule.peek()!
    const base = view.usableBase(now)
    const sizes = this.meter ? [] : undefined
    let body: Body
    if (base) {
      const pace = this.paceFrom(base, view.since, now)
      body = bodies.delta(view, base.snapshot!, (pace > 0 ? base.prior : base.snapshot)!, pace, sizes)
    } else body = view.isWanted ? bodies.whole(view, sizes) : bodies.removal(view)
    const age = isReliable ? IMPLIED : ageOf(base, now, this.settledTick)
    const bits = body.bits + (isReliable ? 0 : ageBits(age))
    const draft = { view, slot: view.slot, base, age, body, bits, sizes }
    if (gapBits(-1, view.slot) + bits <= shareBytes * 8) return draft
    if (this.outbox.recordBytes > BACKLOG_TICKS * bytesPerTick) this.schedule.postpone()
    else {
      this.schedule.take()
      this.post(draft)
    }
    return undefined
  }

  /** A link that could follow the stream predicts as it does, so its bytes never show whether it follows. */
  private paceFrom({ snapshot, tick, prior, priorTick }: Delivery, since: number, now: number): number {
    if (!prior || (this.canFollow && !isUnbroken(since, prior.tick, snapshot!.tick, now))) return 0
    return paceOf(priorTick, tick, now)
  }

  private write(
    out: WordWriter,
    { view, slot, base, age, body, sizes }: Draft,
    previousSlot: number,
  ): Delivery {
    const start = out.position
    writeGap(out, previousSlot, slot)
    if (!this.settings.isReliable) writeAge(out, age)
    out.copy(this.world.bodies.bits, body.start, body.bits)
    this.meter?.addRecord(view.entity.layout, out.position - start, sizes!)
    return view.send(base, this.world.now)
  }

  /** Sends a record through the ordered stream, which cuts it up and repeats the pieces that are lost. */
  private post({ view, slot, base, body, sizes }: Draft): void {
    const { now, bodies } = this.world
    const { meter } = this
    const { layout } = view.entity
    const { bits } = body
    const letter = new WordWriter()
    for (const count of [LARGE_RECORD, now, slot, base ? now - base.tick : IMPLIED]) letter.putCount(count)
    letter.copy(bodies.bits, body.start, bits)
    const delivery = view.send(base, now)
    view.isFrozen = true
    this.frozenCount++
    this.outbox.postRecord({
      bytes: letter.toBytes(),
      onSent: meter && (() => meter.addRecord(layout, bits, sizes!)),
      onDelivered: () => {
        view.isFrozen = false
        this.frozenCount--
        delivery.settle(true)
      },
    })
  }
}

/** Whether `count` gaps that add up to `span` fit in `room` bits. They are longest when they are all equal. */
function gapsFit(count: number, span: number, room: number): boolean {
  const longest = 2 * (32 - Math.clz32(span)) + 1
  return count * longest <= room || count * (2 * Math.log2(span / count) + 1) + 1 <= room
}

/** More records than the largest packet can hold. */
const MAX_RECORDS = 2 ** 18
let sortKeys: Float64Array | undefined

/** Sorts numbers, which takes a fraction of the time that calling a comparison does. */
function inSlotOrder(drafts: readonly Draft[]): Draft[] {
  if (!sortKeys || sortKeys.length < drafts.length) sortKeys = new Float64Array(drafts.length * 2)
  const keys = sortKeys.subarray(0, drafts.length)
  drafts.forEach(({ slot }, at) => (keys[at] = slot * MAX_RECORDS + at))
  keys.sort()
  return drafts.map((_, at) => drafts[keys[at]! & (MAX_RECORDS - 1)]!)
}
