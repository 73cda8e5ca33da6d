import { WordWriter } from '../../../bits/word-writer.js'
import { grown, capacityFor } from '../masks.js'
import { ENTRY_HEAD_BITS } from '../wire/entries.js'
import type { PackedLink } from './delta-packer.js'
import type { EntryList } from './entry-list.js'
import type { Groups } from './planes.js'
import { sharing } from './shared-deltas.js'

// An entry's description is these fields, and then a mask and a key for each of its groups.
const NEXT = 0
const STEP = 1
const REFERENCE = 2
const START = 3
const BITS = 4
const LARGEST = 5
const GROUP_COUNT = 6
const GROUPS = 7

/** At most this many variants of one chunk's entry are kept, since a lookup may try them all. */
const MAX_VARIANTS = 12
const MAX_KEPT_BITS = 1 << 26

/**
 * A cache of this tick's encoded entries. An entry holds the deltas of one chunk.
 *
 * A link is in step if it numbers entities by slot, and has sent exactly the public changes in every tick of its
 * window. Such links need the same entries in the same order, so their packets are little more than one copy.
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
  private commonEntries = new Int32Array(0)
  private descriptions = new Int32Array(0)
  private end = 1
  /** The description that was last found or added. */
  private latest = 0
  /** After a lookup that failed: the chunk's last description, and how many it has. */
  private last = 0
  private variants = 0

  beginTick(chunks: number): void {
    if (chunks > this.firsts.length) {
      this.firsts = new Int32Array(capacityFor(chunks))
      this.commonEntries = new Int32Array(capacityFor(chunks))
    } else if (this.end > 1) {
      this.firsts.fill(0)
      this.commonEntries.fill(0)
    }
    this.end = 1
    this.buffer.position = 0
  }

  /** `step` is twice the distance from the chunk of the entry before, plus 1 in a packet that is not prompt. */
  find(chunk: number, step: number, reference: number, { count, masks, keys }: Groups): boolean {
    const { descriptions } = this
    this.last = this.variants = 0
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
      this.variants++
    }
    return false
  }

  /** Notes that the entry which was last found or added is that of a link in step. */
  markCommon(chunk: number): void {
    this.commonEntries[chunk] ||= this.latest
  }

  /**
   * Copies the entries of the chunks from `first` on, for as long as the link is in step and another link has encoded
   * them. This skips the search for baselines. Their masks go into `deltas`. Returns the chunk at which it stopped.
   */
  copyCommonRun(
    link: PackedLink,
    list: EntryList,
    first: number,
    references: Int32Array,
    deltas: Int32Array,
  ): number {
    const { descriptions, commonEntries } = this
    const { dirty, divergedTicks, planes, chunkCount } = link.view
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
      const at = commonEntries[chunk]!
      if (at === 0 || divergedTicks[chunk] !== 0 || sent[plane + chunk] !== 0) break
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
    return this.variants < MAX_VARIANTS && this.buffer.position < MAX_KEPT_BITS
  }

  /** Describes the entry that was just not found, and has since been written to `buffer` from `start` on. */
  add(chunk: number, step: number, reference: number, groups: Groups, start: number, largest: number): void {
    const at = (this.latest = this.end)
    this.end += GROUPS + 2 * groups.count
    if (this.end > this.descriptions.length) this.descriptions = grown(this.descriptions, 2 * this.end)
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
