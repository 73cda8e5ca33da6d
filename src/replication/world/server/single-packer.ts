import { WordWriter } from '../../../bits/word-writer.js'
import type { OrderedSender } from '../../connection/ordered-sender.js'
import { Queue } from '../../connection/queue.js'
import { CHUNK_SHIFT, hasSlot, setSlot } from '../masks.js'
import { ENTRY_HEAD_BITS, writeSingle, writeStep } from '../wire/entries.js'
import type { PackedLink } from './delta-packer.js'
import type { EntryList } from './entry-list.js'
import { AGE_MASK, Groups } from './planes.js'
import { SingleRecords, type Anchor } from './single-records.js'
import type { World } from './world.js'

/** What became of a record: it is on its way, it did not fit in the packet, or it must wait for the next tick. */
export type Outcome = 'sent' | 'full' | 'held'

/** A scratch buffer that has grown past this many bits is dropped. */
const MAX_KEPT_BITS = 1 << 23
/**
 * A channel takes no more records while one has waited in it for this many ticks. Otherwise large entities that spawn,
 * despawn or change owner faster than the link can send them would fill it without limit.
 */
const MAX_WAIT_TICKS = 32

/**
 * Sends single records: spawns, removals and whole states, which are not deltas from a baseline in the window.
 *
 * A record that is too large for a packet goes through the ordered channel, and becomes the entity's anchor. Until the
 * client has the anchor, the entity's later records follow it through the channel as deltas from it. So the entity
 * keeps moving without waiting for a round trip.
 */
export class SinglePacker {
  private body = new WordWriter()
  private readonly records: SingleRecords
  private readonly groups = new Groups()
  /** By channel: the ticks of its records that are not sent yet. */
  private readonly backlogs = new WeakMap<OrderedSender, Queue<number>>()

  constructor(private readonly world: World) {
    this.records = new SingleRecords(world.layout.typeBits)
  }

  /** Whether an entity that has an anchor has since got a baseline in the window. */
  hasNewerBaseline({ view }: PackedLink, number: number): boolean {
    const { groups } = this
    const { tick, isDelivered } = view.anchors.get(number)!
    groups.count = 0
    if (!isDelivered || view.planes.split(number >>> CHUNK_SHIFT, 1 << number, 0, groups) !== 0) return false
    return this.world.now - (groups.keys[0]! & AGE_MASK) >= tick
  }

  pack(link: PackedLink, list: EntryList, channel: OrderedSender, number: number): Outcome {
    const { view, meter } = link
    const { now, history } = this.world
    const chunk = number >>> CHUNK_SHIFT
    const { layout } = view.numbering.tables[chunk]!
    const removal = hasSlot(view.leaving, number) ? view.removals.get(number) : undefined
    const context = removal ? removal.last : view.contextOf(number)
    const anchor = context?.anchor
    if (!removal && anchor?.isQueued) return 'held'
    if (this.body.position > MAX_KEPT_BITS) this.body = new WordWriter()
    const { body } = this
    const fieldBits = meter?.fieldBitsFor(layout)
    const row = history.current[view.numbering.slotOf(number)]!
    body.position = 0
    if (removal) this.records.writeRemoval(body, removal, now, fieldBits)
    else this.records.writeState(body, context!, row, now, fieldBits)
    const isLarge = body.position > link.maxRecordBits

    if (!isLarge && anchor?.isDelivered !== false) {
      if (ENTRY_HEAD_BITS + body.position > list.roomForOne) return 'full'
      const out = list.flush()
      const start = out.position
      writeStep(out, list.previous, chunk)
      writeSingle(out, number)
      out.copy(body, 0, body.position)
      meter?.addRecord(layout, out.position - start, fieldBits!)
      list.previous = chunk
      list.delivery.singleBits += out.position - start
      if (removal) (list.delivery.removals ??= []).push([number, removal])
      else {
        list.delivery.entries.push(~chunk, 1 << number)
        view.planes.markSent(chunk, 1 << number)
      }
      return 'sent'
    }

    let backlog = this.backlogs.get(channel)
    if (!backlog) this.backlogs.set(channel, (backlog = new Queue()))
    if (now - (backlog.at(0) ?? now) >= MAX_WAIT_TICKS) return 'held'
    backlog.push(now)
    const isAnchor = !removal && isLarge
    const snapshot = isAnchor ? context!.table.snapshotOf(row) : undefined
    const latest: Anchor | undefined = snapshot
      ? { tick: now, snapshot, isDelivered: false, isQueued: true }
      : anchor
    if (latest) latest.isQueued = true
    if (isAnchor) {
      view.anchors.set(number, latest!)
      setSlot(view.anchored, number, true)
    }
    const bytes = framed(body, now, number, isAnchor)
    channel.enqueue({
      bytes,
      tick: now,
      onSent() {
        backlog.shift()
        if (latest) latest.isQueued = false
        meter?.addRecord(layout, bytes.length * 8, fieldBits!)
      },
      onDelivered() {
        if (removal) view.confirmRemoval(number, removal)
        else view.confirm(chunk, 1 << number, now)
        if (isAnchor) latest!.isDelivered = true
      },
    })
    return 'sent'
  }
}

/** Frames a record for the ordered channel, where no packet header gives its tick and its entity number. */
function framed(body: WordWriter, tick: number, number: number, isAnchor: boolean): Uint8Array {
  const out = new WordWriter()
  out.putCount(tick)
  out.putCount(number)
  out.putFlag(isAnchor)
  out.copy(body, 0, body.position)
  return out.toBytes()
}
