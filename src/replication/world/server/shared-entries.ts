import { WordWriter } from '../../../bits/word-writer.js'
import { lengthened, roomFor } from '../masks.js'
import { ENTRY_HEAD_BITS } from '../wire/entries.js'
import type { PackedLink } from './delta-packer.js'
import type { EntryList } from './entry-list.js'
import type { Groups } from './planes.js'
import { sharing } from './shared-deltas.js'

// The places in the description of an entry, which its groups follow as pairs of a mask and a key.
const NEXT = 0
const STEP = 1
const REFERENCE = 2
const START = 3
const BITS = 4
const LARGEST = 5
const GROUP_COUNT = 6
const GROUPS = 7

/** No more than this many forms of one chunk are kept, since each lookup may try them all. */
const MAX_FORMS = 12
const MAX_KEPT_BITS = 1 << 26

/**
 * Whole entries of deltas, as this tick's packets have had them. Links that number by slot and keep up mostly need the
 * same ones in the same order, so such a link's packet is little more than one copy.
 */
export class SharedEntries {
  readonly buffer = new WordWriter()
  /** Of the entry that was last found or added. `largest` is the size of its largest delta. */
  start = 0
  bits = 0
  largest = 0
  /** By chunk: where its first description is, or 0. */
  private firsts = new Int32Array(0)
  /** By chunk: the description of the entry that links in step need, or 0. */
  private standards = new Int32Array(0)
  private descriptions = new Int32Array(0)
  private end = 1
  /** The description that was last found or added. */
  private latest = 0
  /** After a lookup that failed: the chunk's last description, and how many it has. */
  private last = 0
  private forms = 0

  beginTick(chunks: number): void {
    if (chunks > this.firsts.length) {
      this.firsts = new Int32Array(roomFor(chunks))
      this.standards = new Int32Array(roomFor(chunks))
    } else if (this.end > 1) {
      this.firsts.fill(0)
      this.standards.fill(0)
    }
    this.end = 1
    this.buffer.position = 0
  }

  /** `step` is twice the distance from the chunk of the entry before, plus 1 in a packet that is not prompt. */
  find(chunk: number, step: number, reference: number, { count, masks, keys }: Groups): boolean {
    const { descriptions } = this
    this.last = this.forms = 0
    for (let at = this.firsts[chunk]!; at !== 0; at = descriptions[at + NEXT]!) {
      let differs = (descriptions[at + STEP]! ^ step) | (descriptions[at + REFERENCE]! ^ reference)
      differs |= descriptions[at + GROUP_COUNT]! ^ count
      for (let group = 0, pair = at + GROUPS; group < count && differs === 0; group++, pair += 2)
        differs = (descriptions[pair]! ^ masks[group]!) | (descriptions[pair + 1]! ^ keys[group]!)
      if (differs === 0) {
        this.start = descriptions[at + START]!
        this.bits = descriptions[at + BITS]!
        this.largest = descriptions[at + LARGEST]!
        this.latest = at
        sharing.entries++
        return true
      }
      this.last = at
      this.forms++
    }
    return false
  }

  /** Notes that the entry which was last found or added is that of a link in step. */
  markStandard(chunk: number): void {
    this.standards[chunk] ||= this.latest
  }

  /**
   * Adds the entries of the chunks from `first` on, for as long as the link is in step and another has encoded them.
   * That needs no search for baselines. `deltas` gains their masks. Gives the chunk at which it stopped.
   */
  copyStandards(
    link: PackedLink,
    list: EntryList,
    first: number,
    references: Int32Array,
    deltas: Int32Array,
  ): number {
    const { descriptions, standards } = this
    const { dirty, offbeat, planes, chunkCount } = link.view
    const { sent } = planes
    const plane = planes.placeOf(0)
    const room = list.room - ENTRY_HEAD_BITS
    let { previous } = list
    let start = 0
    let bits = 0
    let chunk = first
    for (; chunk < chunkCount; chunk++) {
      const mask = dirty[chunk]!
      if (mask === 0) continue
      const at = standards[chunk]!
      if (at === 0 || offbeat[chunk] !== 0 || sent[plane + chunk] !== 0) break
      if (
        descriptions[at + STEP] !== 2 * (chunk - previous) ||
        descriptions[at + REFERENCE] !== references[chunk]
      )
        break
      if (bits === 0) start = descriptions[at + START]!
      const size = descriptions[at + BITS]!
      if (descriptions[at + START] !== start + bits || bits + size > room) break
      if (descriptions[at + LARGEST]! > link.maxRecordBits) break
      bits += size
      sent[plane + chunk] = deltas[chunk] = mask
      dirty[chunk] = 0
      previous = chunk
    }
    if (bits === 0) return chunk
    list.copy(this.buffer, start, bits)
    list.previous = previous
    sharing.runs++
    return chunk
  }

  /** Whether the entry that was just not found can be added. */
  get hasRoom(): boolean {
    return this.forms < MAX_FORMS && this.buffer.position < MAX_KEPT_BITS
  }

  /** Describes the entry that was just not found, and has since been written to `buffer` from `start` on. */
  add(chunk: number, step: number, reference: number, groups: Groups, start: number, largest: number): void {
    const at = (this.latest = this.end)
    this.end += GROUPS + 2 * groups.count
    if (this.end > this.descriptions.length) this.descriptions = lengthened(this.descriptions, 2 * this.end)
    const { descriptions } = this
    descriptions[at + NEXT] = 0
    descriptions[at + STEP] = step
    descriptions[at + REFERENCE] = reference
    descriptions[at + START] = this.start = start
    descriptions[at + BITS] = this.bits = this.buffer.position - start
    descriptions[at + LARGEST] = largest
    descriptions[at + GROUP_COUNT] = groups.count
    for (let group = 0; group < groups.count; group++) {
      descriptions[at + GROUPS + 2 * group] = groups.masks[group]!
      descriptions[at + GROUPS + 2 * group + 1] = groups.keys[group]!
    }
    if (this.last === 0) this.firsts[chunk] = at
    else descriptions[this.last + NEXT] = at
  }
}
