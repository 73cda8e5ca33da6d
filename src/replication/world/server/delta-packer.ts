import { golombBits, type WordWriter } from '../../../bits/word-writer.js'
import { OWNER, STRANGER, TEAMMATE } from '../../components/audience.js'
import { CHUNK_SHIFT, CHUNK_SIZE, lowestBit } from '../masks.js'
import { ENTRY_HEAD_BITS, ONSET_ORDER, writeMask, writeStep } from '../wire/entries.js'
import type { EntryList } from './entry-list.js'
import type { Meter } from './meter.js'
import { Groups } from './planes.js'
import type { SharedDeltas } from './shared-deltas.js'
import type { SharedEntries } from './shared-entries.js'
import type { View } from './view.js'

/** What the packers need to know about a link. */
export interface PackedLink {
  readonly view: View
  /** A larger record goes through the ordered channel. */
  readonly maxRecordBits: number
  readonly meter: Meter | undefined
}

/** Puts the deltas of one chunk in a packet. A server has one, since it builds one packet at a time. */
export class DeltaPacker {
  /**
   * After `pack`: the entities that need a single record, because they have no baseline or their delta is too large.
   */
  leftOver = 0
  private readonly groups = new Groups()
  /** By the place in the chunk. */
  private readonly keys = new Int32Array(CHUNK_SIZE)
  private readonly starts = new Int32Array(CHUNK_SIZE)
  private readonly sizes = new Int32Array(CHUNK_SIZE)
  private readonly onsets = new Int32Array(CHUNK_SIZE)
  private readonly fieldBits: number[][] = []
  private largest = 0

  constructor(
    private readonly deltas: SharedDeltas,
    readonly entries: SharedEntries,
  ) {}

  /** Adds an entry with as many of `candidates` as fit, and returns the mask of those. */
  pack(link: PackedLink, list: EntryList, chunk: number, candidates: number, reference: number): number {
    const { view, meter } = link
    const { groups, entries } = this
    this.leftOver = this.split(view, chunk, candidates)
    const wanted = candidates ^ this.leftOver
    if (wanted === 0) return 0
    const rested = view.isPrompt ? 0 : view.planes.rested(chunk, wanted)
    // An entry of a packet that is not prompt has a flag more.
    const step = 2 * (chunk - list.previous) + (view.isPrompt ? 0 : 1)
    const mayShare = rested === 0 && view.numbering.isBySlot && meter === undefined
    const isCommon =
      view.mayBeInStep &&
      view.divergedTicks[chunk] === 0 &&
      wanted === view.dirty[chunk] &&
      view.planes.sentWithin(chunk, 1) === 0
    const isFound = mayShare && entries.find(chunk, step, reference, groups)
    if (isFound && entries.bits + ENTRY_HEAD_BITS <= list.room && entries.largest <= link.maxRecordBits) {
      if (isCommon) entries.markCommon(chunk)
      list.copy(entries.buffer, entries.start, entries.bits)
      return wanted
    }
    const mask = this.gather(link, list, chunk, wanted, rested)
    if (mask === 0) return 0
    const isKept = mayShare && !isFound && mask === wanted && entries.hasRoom
    const out = isKept ? entries.buffer : list.flush()
    const start = out.position
    writeStep(out, list.previous, chunk)
    writeMask(out, mask, reference)
    if (!view.isPrompt) this.writeOnsets(out, mask, rested & mask)
    meter?.addOverhead(view.numbering.tables[chunk]!.layout, out.position - start)
    this.writeBodies(out, mask)
    if (meter) this.measure(meter, view, chunk, mask)
    if (isKept) {
      entries.add(chunk, step, reference, groups, start, this.largest)
      if (isCommon) entries.markCommon(chunk)
      list.copy(out, start, entries.bits)
    }
    return mask
  }

  /** Groups the entities by their baselines. Returns the mask of those that have none. */
  private split(view: View, chunk: number, mask: number): number {
    const { groups } = this
    const { planes } = view
    groups.count = 0
    if ((view.needsReview[chunk]! & mask) === 0) return planes.split(chunk, mask, STRANGER, groups)
    const isOwned = view.owned[chunk]!
    const isAllied = view.allied[chunk]!
    let rest = 0
    for (let audience = STRANGER; audience <= (OWNER | TEAMMATE); audience++) {
      const members =
        mask & (audience & OWNER ? isOwned : ~isOwned) & (audience & TEAMMATE ? isAllied : ~isAllied)
      if (members !== 0) rest |= planes.split(chunk, members, audience, groups)
    }
    return rest
  }

  /** Finds or encodes each entity's delta, until the packet is full. Returns the mask of those that fit. */
  private gather(link: PackedLink, list: EntryList, chunk: number, wanted: number, rested: number): number {
    const { view, meter, maxRecordBits } = link
    const { groups, deltas, keys, starts, sizes } = this
    const { numbering } = view
    for (let group = 0; group < groups.count; group++)
      for (let rest = groups.masks[group]!; rest !== 0; rest &= rest - 1)
        keys[lowestBit(rest)] = groups.keys[group]!
    deltas.makeRoom()
    const { room, roomForOne } = list
    let mask = 0
    let used = ENTRY_HEAD_BITS
    let largest = 0
    for (let rest = wanted; rest !== 0; rest &= rest - 1) {
      const bit = lowestBit(rest)
      const slot = numbering.slotOf((chunk << CHUNK_SHIFT) | bit)
      if (meter === undefined) deltas.find(slot, keys[bit]!)
      else
        deltas.encode(
          slot,
          keys[bit]!,
          (this.fieldBits[bit] = meter.fieldBitsFor(numbering.tables[chunk]!.layout)),
        )
      const { bits } = deltas
      if (bits > maxRecordBits) {
        this.leftOver |= 1 << bit
        continue
      }
      used += rested === 0 ? bits : bits + 1
      if ((rested & (1 << bit)) !== 0)
        used += golombBits((this.onsets[bit] = view.planes.onsetOf(chunk, 1 << bit)), ONSET_ORDER)
      if (used > (mask === 0 ? roomForOne : room)) {
        list.isFull = true
        break
      }
      starts[bit] = deltas.start
      sizes[bit] = bits
      largest = Math.max(largest, bits)
      mask |= 1 << bit
    }
    this.largest = largest
    return mask
  }

  private writeOnsets(out: WordWriter, mask: number, rested: number): void {
    out.putFlag(rested !== 0)
    if (rested === 0) return
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const isRested = (rested & rest & -rest) !== 0
      out.putFlag(isRested)
      if (isRested) out.putGolomb(this.onsets[lowestBit(rest)]!, ONSET_ORDER)
    }
  }

  /** Deltas that were encoded one after the other are copied as one. */
  private writeBodies(out: WordWriter, mask: number): void {
    const { starts, sizes } = this
    const { buffer } = this.deltas
    let start = starts[lowestBit(mask)]!
    let end = start
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const bit = lowestBit(rest)
      if (starts[bit] !== end) {
        out.copy(buffer, start, end - start)
        start = starts[bit]!
      }
      end = starts[bit]! + sizes[bit]!
    }
    out.copy(buffer, start, end - start)
  }

  private measure(meter: Meter, { numbering }: View, chunk: number, mask: number): void {
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const bit = lowestBit(rest)
      meter.addRecord(numbering.tables[chunk]!.layout, this.sizes[bit]!, this.fieldBits[bit]!)
    }
  }
}
