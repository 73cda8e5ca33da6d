import type { WordWriter } from '../../../bits/word-writer.js'
import type { OrderedSender } from '../../connection/ordered-sender.js'
import type { AckCallback } from '../../connection/sequencer.js'
import type { Settings } from '../../connection/settings.js'
import { CHUNK_SHIFT, countBits, forEachSlot, lowestBit } from '../masks.js'
import { ENTRY_HEAD_BITS } from '../wire/entries.js'
import { WINDOW, writeSettledAge, writeWindow } from '../wire/window.js'
import { Deliveries, Delivery } from './deliveries.js'
import type { DeltaPacker, PackedLink } from './delta-packer.js'
import { EntryList } from './entry-list.js'
import type { Meter } from './meter.js'
import { Schedule } from './schedule.js'
import type { SinglePacker } from './single-packer.js'
import { PriorityAccumulator } from './priority-accumulator.js'
import type { View } from './view.js'
import type { World } from './world.js'

/** What all the links of a server pack their records with. */
export interface Packers {
  readonly world: World
  readonly deltas: DeltaPacker
  readonly singles: SinglePacker
}

/** The size of a record to assume until some have been sent. */
const FIRST_RECORD_BITS = 128

/** Replicates the world to one link: it chooses the entities to send, and writes their records into packets. */
export class Replicator implements PackedLink {
  meter: Meter | undefined = undefined
  readonly maxRecordBits: number
  private readonly deliveries: Deliveries
  private readonly priorities: PriorityAccumulator | undefined
  private readonly schedule: Schedule
  private settledAge = 1
  private packetCount = 0
  private meanRecordBits = FIRST_RECORD_BITS

  constructor(
    private readonly packers: Packers,
    readonly view: View,
    private readonly settings: Settings,
    private readonly channel: OrderedSender,
    priority: ((id: number) => number) | undefined,
  ) {
    const { world } = packers
    this.maxRecordBits = settings.shareBytes * 8 - ENTRY_HEAD_BITS
    this.deliveries = new Deliveries(view, settings.isReliable)
    this.priorities =
      priority || !world.hasOnePriority ? new PriorityAccumulator(world, view, priority) : undefined
    this.schedule = new Schedule(view, this.priorities)
  }

  get hasRecords(): boolean {
    return !this.schedule.isDone
  }

  get waitingCount(): number {
    return this.view.dirty.reduce((count, mask) => count + countBits(mask), 0)
  }

  beginTick(settledTick: number): void {
    const { view, deliveries } = this
    const { world } = this.packers
    const { now } = world
    view.isPrompt = this.schedule.isCaughtUp
    deliveries.settle(settledTick)
    view.beginTick(settledTick, this.priorities?.noteChanges)
    deliveries.begin(now)
    // Repeating stops only matters for lag compensation, so a game without inputs saves the bytes.
    if (deliveries.isLossy && view.isPrompt && world.layout.inputs.length > 0) view.repeatStops()
    if (!view.isPrompt) view.planes.lengthen()
    world.window = Math.max(world.window, view.planes.length)
    // A path that drops the end of every burst must not hit the same entities each time.
    const rotates = !this.settings.isReliable && this.packetCount > 1
    this.schedule.beginTick(now, rotates ? (Math.imul(now, 0x9e3779b1) >>> 8) % view.chunkCount : 0)
    this.settledAge = Math.min(now - settledTick, WINDOW)
    this.packetCount = 0
  }

  /** Call before each packet, with the bytes that may still be sent in this tick. It may call the game. */
  prepare(bytes: number): void {
    this.schedule.prepare((bytes * 8) / this.meanRecordBits)
  }

  /** Writes the records that fit before the bit `end`, and gives whether there were any. The first may run on to `firstEnd`. */
  write(out: WordWriter, end: number, firstEnd: number, ackCallbacks: AckCallback[]): boolean {
    const { view, schedule, deliveries } = this
    const start = out.position
    if (this.settings.isReliable) writeWindow(out, view.planes.window)
    else writeSettledAge(out, this.settledAge)
    out.putFlag(view.isPrompt)
    const list = new EntryList(out, end, firstEnd, new Delivery(deliveries, this.packers.world.now))
    let count = 0
    const copies = view.mayBeInStep && this.meter === undefined && this.settings.bytesPerTick === Infinity
    for (let chunk; !schedule.isDone && !list.isFull && (chunk = schedule.nextChunk()) >= 0;) {
      const { references, latestDeltas } = deliveries
      const next = copies
        ? this.packers.deltas.entries.copyCommonRun(this, list, chunk, references, latestDeltas)
        : chunk
      if (next > chunk) schedule.skipTo(next)
      else count += this.packChunk(list, chunk)
    }
    list.close()
    if (list.previous < 0) return false
    deliveries.add(list.delivery, ackCallbacks)
    this.packetCount++
    // A link that copies shared runs has no budget, so it needs no estimate, and its records are not counted.
    if (!copies) this.meanRecordBits += ((out.position - start) / count - this.meanRecordBits) / 8
    return true
  }

  /** Gives how many records it sent. */
  private packChunk(list: EntryList, chunk: number): number {
    const { view, schedule } = this
    const { deltas, singles } = this.packers
    const due = schedule.due[chunk]!
    let candidates = due
    if ((due & view.needsReview[chunk]!) !== 0) {
      candidates &= view.spawnAcked[chunk]!
      candidates ^= this.boundToAnchors(chunk, candidates)
    }
    // If the settled tick has left the window, the packet cannot name it, so the mask is coded against 0.
    const reference = this.settledAge < WINDOW ? this.deliveries.references[chunk]! : 0
    let sent = deltas.pack(this, list, chunk, candidates, reference)
    if (sent !== 0) {
      list.previous = chunk
      this.deliveries.noteDeltas(list.delivery, chunk, sent)
      view.planes.markSent(chunk, sent)
    }
    let singleMask = (due ^ candidates) | deltas.leftOver
    if (singleMask !== 0 && this.deliveries.withholdsRepeats) {
      const repeats = singleMask & view.visible[chunk]! & view.spawnSent[chunk]! & ~view.spawnAcked[chunk]!
      if (repeats !== 0) schedule.hold(chunk, repeats)
      singleMask ^= repeats
    }
    for (let rest = singleMask; rest !== 0 && !list.isFull; rest &= rest - 1) {
      const outcome = singles.pack(this, list, this.channel, (chunk << CHUNK_SHIFT) | lowestBit(rest))
      view.needsReview[chunk]! |= rest & -rest
      if (outcome === 'sent') {
        sent |= rest & -rest
        view.spawnSent[chunk]! |= rest & -rest
      } else if (outcome === 'held') schedule.hold(chunk, rest & -rest)
      else list.isFull = true
    }
    schedule.noteSent(chunk, sent)
    return countBits(sent)
  }

  /** The entities of `mask` whose anchor is newer than any baseline in the window. */
  private boundToAnchors(chunk: number, mask: number): number {
    let bound = 0
    forEachSlot(chunk, mask & this.view.anchored[chunk]!, (number) => {
      if (!this.packers.singles.hasNewerBaseline(this, number)) bound |= 1 << number
    })
    return bound
  }
}
