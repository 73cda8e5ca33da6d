import { CHUNK_SHIFT, CHUNK_SIZE, hasSlot, grown, lowestBit } from '../masks.js'
import { FLAGS_SEEN } from './change-flags.js'
import type { View } from './view.js'
import type { World } from './world.js'

/** The game's priority factor is clamped to this range, so that no entity starves. */
const MIN_FACTOR = 0.001
const MAX_FACTOR = 1000
/** The game's `priority(id)` is asked again after this many ticks. */
const FACTOR_TICKS = 16

let ranked = /* @__PURE__ */ new Float32Array(0)

/**
 * A priority accumulator. On every tick, each waiting entity adds its priority to a score, and the highest scores are
 * sent first. It is used only where priorities differ and not everything fits.
 */
export class PriorityAccumulator {
  /**
   * By entity number: its score, the flags of its unsent changes, and the game's factor (0 if it must be asked for).
   */
  private scores = new Float32Array(0)
  private flags = new Int32Array(0)
  private factors = new Float32Array(0)
  /** The least score that the latest round took, or 0 if it took all. */
  private cutoff = 0
  /** By chunk: when its factors were last forgotten. */
  private askedAt = new Float64Array(0)

  constructor(
    private readonly world: World,
    private readonly view: View,
    private readonly priority: ((id: number) => number) | undefined,
  ) {}

  /** Notes which fields have changed, since a record is as urgent as the highest of them. */
  readonly noteChanges = (chunk: number, changes: number): void => {
    const { view, world } = this
    if (view.numbering.tables[chunk]!.levels.priorities.length < 2) return
    this.ensureCapacity()
    for (let rest = changes; rest !== 0; rest &= rest - 1) {
      const number = (chunk << CHUNK_SHIFT) | lowestBit(rest)
      this.flags[number]! |=
        world.flags[view.numbering.slotOf(number)]! & FLAGS_SEEN[view.audienceOf(number)]!
    }
  }

  /** Adds one tick's priority to each waiting entity. It calls the game's code, so no packet may be half built. */
  accrue(): void {
    this.ensureCapacity()
    const { view, scores, flags, factors, askedAt } = this
    const { now } = this.world
    for (let chunk = 0; chunk < view.chunkCount; chunk++) {
      const { levels } = view.numbering.tables[chunk]!
      const first = chunk << CHUNK_SHIFT
      if (this.priority && now - askedAt[chunk]! >= FACTOR_TICKS) {
        factors.fill(0, first, first + CHUNK_SIZE)
        askedAt[chunk] = now
      }
      for (let rest = view.dirty[chunk]!; rest !== 0; rest &= rest - 1) {
        const number = first | lowestBit(rest)
        const isKnown = hasSlot(view.spawnAcked, number)
        // A spawn or a removal is as urgent as any field, and the number may have had another entity before.
        const factor = !this.priority
          ? 1
          : (isKnown && factors[number]) || (factors[number] = this.factorOf(number))
        scores[number]! += (levels.highestOf(isKnown ? flags[number]! : 0) + 1) * factor
      }
    }
  }

  /** Sets `due` to the `count` most urgent among those that are dirty and not `held`. */
  select(due: Int32Array, held: Int32Array, count: number): void {
    this.ensureCapacity()
    const { scores } = this
    const { dirty, chunkCount } = this.view
    if (ranked.length < scores.length) ranked = new Float32Array(scores.length)
    let waiting = 0
    for (let chunk = 0; chunk < chunkCount; chunk++)
      for (let rest = (due[chunk] = dirty[chunk]! & ~held[chunk]!); rest !== 0; rest &= rest - 1)
        ranked[waiting++] = scores[(chunk << CHUNK_SHIFT) | lowestBit(rest)]!
    this.cutoff = 0
    if (waiting <= count) return
    const least = (this.cutoff = nthLargest(ranked, waiting, count - 1))
    let ties = count
    for (let at = 0; at < count; at++) if (ranked[at]! > least) ties--
    for (let chunk = 0; chunk < chunkCount; chunk++) {
      for (let rest = due[chunk]!; rest !== 0; rest &= rest - 1) {
        const score = scores[(chunk << CHUNK_SHIFT) | lowestBit(rest)]!
        if (score < least || (score === least && ties-- <= 0)) due[chunk]! ^= rest & -rest
      }
    }
  }

  /**
   * A sent entity keeps the part of its score above the cutoff, so that send rates follow the priorities and are not
   * rounded to whole ticks.
   */
  noteSent(chunk: number, mask: number): void {
    const { cutoff } = this
    if (chunk >= this.askedAt.length) return
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const number = (chunk << CHUNK_SHIFT) | lowestBit(rest)
      this.scores[number] = Math.min(Math.max(this.scores[number]! - cutoff, 0), cutoff)
      this.flags[number] = 0
    }
  }

  private factorOf(number: number): number {
    const { view, world } = this
    const id = hasSlot(view.visible, number) ? world.bySlot[view.numbering.slotOf(number)]!.id : 0
    const factor = world.entities.has(id) ? this.priority!(id) : 1
    return factor >= MIN_FACTOR ? Math.min(factor, MAX_FACTOR) : MIN_FACTOR
  }

  private ensureCapacity(): void {
    const chunks = this.view.visible.length
    if (this.askedAt.length === chunks) return
    this.scores = grown(this.scores, chunks * CHUNK_SIZE)
    this.flags = grown(this.flags, chunks * CHUNK_SIZE)
    this.factors = grown(this.factors, chunks * CHUNK_SIZE)
    this.askedAt = grown(this.askedAt, chunks)
  }
}

/** Quickselect. It leaves the larger values in front of the one that it gives. */
function nthLargest(values: Float32Array, length: number, place: number): number {
  for (let low = 0, high = length - 1; low < high;) {
    const pivot = values[(low + high) >>> 1]!
    let left = low
    let right = high
    while (left <= right) {
      while (values[left]! > pivot) left++
      while (values[right]! < pivot) right--
      if (left > right) break
      const value = values[left]!
      values[left++] = values[right]!
      values[right--] = value
    }
    if (place <= right) high = right
    else if (place >= left) low = left
    else break
  }
  return values[place]!
}
