import { NO_BYTES } from '../../bits/cursor.js'
import { counted, fail } from '../../bits/fault.js'
import { checkRest } from '../../bits/limits.js'
import { sameBytes } from '../../bits/runs.js'
import type { DraftTarget } from '../../runtime/space.js'
import { blockSizeOf } from './draft.js'
import type { Arrangement, Placement } from './layout.js'

// Assigns offsets to the targets of one pass. A kept layout proposes them. A target whose bytes would clash with
// another's is evicted: it gets a new place, as if the layout did not list it.

/** @internal Everything in bytes from the start of the space. */
export interface Places {
  /** By pointer. Absent ones have none. */
  readonly starts: number[]
  /** The layout's bytes that belong to no target. */
  readonly gaps: readonly (readonly [start: number, bytes: Uint8Array])[]
  readonly size: number
}

/** The root of a pass, and its `restLimit`. */
interface Root {
  readonly size: number
  readonly restLimit: number
}

/** No safe integer takes more as a varint. */
const MAX_OFFSET_BITS = 64

/** @internal Arranges the passes of one writing of an address space. */
export class Arranger {
  /** The pointers whose targets have lost their places in the layout. */
  private readonly evicted = new Set<number>()
  /** After `makeRoom`, the most that the root and each target have taken. They keep that room when they shrink. */
  private room: { root: number; readonly targets: number[] } | undefined

  constructor(private readonly arrangement: Arrangement) {}

  /** The bytes that a target takes up. Whole units of slack are kept only where a reader passes over them. */
  sizeOf(target: DraftTarget, pointer: number): number {
    const { unit, skipsTrailing } = target.node
    const slack = skipsTrailing && target.restLimit === 0 ? this.slackOf(pointer).length : 0
    return blockSizeOf(target) + slack - (slack % unit)
  }

  guessOffsetBits(pointer: number): number {
    const guess = this.room ? Infinity : (this.arrangement.placements.get(pointer)?.offsetBits ?? 0)
    return Math.min(guess, MAX_OFFSET_BITS)
  }

  /** Reserves room for the widest offsets from the next pass on, so that no target moves again. */
  makeRoom(): void {
    this.room = { root: 0, targets: [] }
    this.evictShared()
  }

  place(root: Root, targets: readonly DraftTarget[]): Places {
    const { room } = this
    const { placements, tail } = this.arrangement
    const starts: number[] = []
    const gaps: [number, Uint8Array][] = []
    const present = presentIn(targets)
    const fixedAt = (pointer: number): number | undefined => {
      const offset = targets[pointer]?.node.offset
      return typeof offset === 'number' ? offset : undefined
    }
    const isFooter = (pointer: number): boolean => (fixedAt(pointer) ?? 0) < 0
    const sizeOf = (pointer: number): number => {
      const size = this.sizeOf(targets[pointer]!, pointer)
      return room ? (room.targets[pointer] = Math.max(room.targets[pointer] ?? 0, size)) : size
    }
    const obstacles = present.filter((pointer) => (fixedAt(pointer) ?? -1) >= 0)
    obstacles.sort((a, b) => fixedAt(a)! - fixedAt(b)!)
    let end = room ? (room.root = Math.max(room.root, root.size)) : root.size
    let gapsEnd = 0
    const put = (pointer: number, start: number): void => {
      starts[pointer] = start
      end = Math.max(end, start + sizeOf(pointer))
    }
    const putGap = (gap: Uint8Array): void => {
      // A `'rest'` codec would read a stale layout's gap as its content.
      if (gap.length === 0 || root.restLimit > 0) return
      gaps.push([end, gap])
      gapsEnd = end += gap.length
    }
    const follow = ({ pointer, gap, overlap, unaligned }: Placement): void => {
      putGap(gap)
      if (!targets[pointer]?.bytes || this.evicted.has(pointer)) return
      const { node } = targets[pointer]
      const step = unaligned ? node.unit : node.align
      if ((fixedAt(pointer) ?? -1) >= 0) return put(pointer, fixedAt(pointer)!)
      const start = overlap === undefined ? roundUp(end, step) : end - overlap
      if (start >= gapsEnd && start % step === 0 && start / node.unit !== node.absent) put(pointer, start)
    }
    const append = (pointer: number): void => {
      const { align, unit, absent } = targets[pointer]!.node
      let start = roundUp(end, align)
      for (const other of obstacles) {
        const [from, to] = [fixedAt(other)!, fixedAt(other)! + sizeOf(other)]
        if (start < to && start + sizeOf(pointer) > from) start = roundUp(to, align)
      }
      if (start / unit !== absent) return put(pointer, start)
      end = start + 1
      append(pointer)
    }

    // New targets go after the known ones, but before those that are placed from the end.
    const known = [...placements.values()]
    const footersFrom = known.findLastIndex(({ pointer }) => !isFooter(pointer)) + 1
    known.slice(0, footersFrom).forEach(follow)
    for (const pointer of present)
      if (starts[pointer] === undefined && fixedAt(pointer) === undefined) append(pointer)
    for (const pointer of obstacles) put(pointer, fixedAt(pointer)!)
    known.slice(footersFrom).forEach(follow)
    if (!targets.some(({ node, restLimit }) => restLimit > 0 && !node.size)) putGap(tail)
    const footers = present.filter(isFooter)
    const unplaced = footers.filter((pointer) => starts[pointer] === undefined || end + fixedAt(pointer)! < 0)
    const size = end + unplaced.reduce((most, pointer) => Math.max(most, -fixedAt(pointer)!), 0)
    for (const pointer of footers) starts[pointer] = size + fixedAt(pointer)!
    return { starts, gaps, size }
  }

  /** Fills `all`, which holds the root and then zeros. Gives `false` if some targets had to give up their places. */
  assemble(
    all: Uint8Array,
    rootSize: number,
    targets: readonly DraftTarget[],
    { starts, gaps, size }: Places,
  ): boolean {
    for (const [start, gap] of gaps) all.set(gap, start)
    const order = presentIn(targets)
    order.sort((a, b) => starts[a]! - starts[b]!)
    const evictions = this.evicted.size
    let covered = rootSize
    let isWhole = true
    for (const [rank, pointer] of order.entries()) {
      const target = targets[pointer]!
      const start = starts[pointer]!
      const block = this.blockOf(target, pointer)
      if (start + block.length > size)
        fail('wrong_length', `a part of ${counted(block.length, 'byte')} reaches past the end`)
      if (!target.node.size) checkRest(target, (size - start) * 8)
      const shared = Math.min(Math.max(covered - start, 0), block.length)
      if (shared === 0 || sameBytes(block.subarray(0, shared), all.subarray(start, start + shared))) {
        all.set(block, start)
        covered = Math.max(covered, start + block.length)
        continue
      }
      isWhole = false
      if (this.evict(pointer, target)) continue
      for (const other of order.slice(0, rank))
        if (starts[other]! + this.sizeOf(targets[other]!, other) > start) this.evict(other, targets[other]!)
    }
    if (isWhole) return true
    if (this.evicted.size === evictions) fail('invalid_value', 'a part at a fixed place overlaps other bytes')
    return false
  }

  /** Evicts every target that shares bytes with another. */
  evictShared(): void {
    for (const { pointer, overlap } of this.arrangement.placements.values())
      if (overlap !== undefined) this.evicted.add(pointer)
  }

  /** Gives `false` for a target that has no other place to go. */
  private evict(pointer: number, { node: { offset } }: DraftTarget): boolean {
    const isPinned = typeof offset === 'number' && offset >= 0
    if (isPinned || this.evicted.has(pointer) || !this.arrangement.placements.has(pointer)) return false
    this.evicted.add(pointer)
    return true
  }

  private slackOf(pointer: number): Uint8Array {
    return this.arrangement.placements.get(pointer)?.slack ?? NO_BYTES
  }

  private blockOf(target: DraftTarget, pointer: number): Uint8Array {
    const content = target.bytes!
    const size = this.sizeOf(target, pointer)
    if (size === content.length) return content
    const block = new Uint8Array(size)
    block.set(content)
    block.set(this.slackOf(pointer).subarray(0, size - content.length), content.length)
    return block
  }
}

/** The indexes of the pointers that are not absent. */
function presentIn(targets: readonly DraftTarget[]): number[] {
  const present: number[] = []
  for (let pointer = 0; pointer < targets.length; pointer++)
    if (targets[pointer]!.bytes) present.push(pointer)
  return present
}

function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step
}
