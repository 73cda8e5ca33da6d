import { NO_BYTES } from '../../bits/cursor.js'
import { within } from '../../bits/fault.js'
import { fromHex, toHex } from '../../bits/hex.js'
import type { ReadCursor } from '../../bits/reader.js'
import { bytesAt } from '../../runtime/look-back.js'
import { checkArray, checkLength, checkObject } from '../../schema/codes.js'
import type { ReadSpace } from './follow.js'

/**
 * How a file arranged the targets of its pointers, as plain data. It holds an order and no addresses, so it stays valid
 * after an edit, and any part that no longer fits is ignored. Bytes are in hex.
 */
export interface FileLayout {
  /** In the order of the file. */
  targets: TargetLayout[]
  /** The bytes after the last target. */
  tail?: string
}

/** One target in a {@link FileLayout}. */
type TargetLayout = {
  /** Its pointer's index, in the order in which a reader meets the pointers. */
  pointer: number
  /** The bytes before it that belong to nothing, unless they are just the zeros that align it. */
  gap?: string
  /** It shares bytes: it starts this far before the end of all that precedes it. */
  overlap?: number
  /** What its block holds after its content, unless that is just the zeros that fill the last unit. */
  slack?: string
  /** It is not where its pointer's `align` would put it. */
  unaligned?: true
  /** How wide its offset was, if wider than the least. Offsets of varying width may fit together in several ways. */
  offsetBits?: number
}

/** @internal A `TargetLayout` with its bytes. */
export interface Placement {
  readonly pointer: number
  readonly gap: Uint8Array
  readonly overlap: number | undefined
  readonly slack: Uint8Array
  readonly unaligned: boolean
  readonly offsetBits: number
}

/** @internal */
export interface Arrangement {
  /** By pointer, in the order of the file. */
  readonly placements: ReadonlyMap<number, Placement>
  readonly tail: Uint8Array
}

/** @internal The layout of a space that has been read up to the end of its root. */
export function layoutOf(space: ReadSpace, reader: ReadCursor): FileLayout {
  const bytesIn = (from: number, to: number): Uint8Array => bytesAt(reader, space.start + from * 8, to - from)
  const isPadding = (from: number, to: number, unit: number): boolean =>
    to - from < unit && bytesIn(from, to).every((byte) => byte === 0)
  const visits = space.visits!
  const order = visits.flatMap((visit, pointer) => (visit ? [pointer] : []))
  // An empty target comes before one that starts at the same byte, where it overlaps nothing.
  order.sort((a, b) => visits[a]!.start - visits[b]!.start || visits[a]!.end - visits[b]!.end)
  let covered = Math.ceil((reader.position - space.start) / 8)
  const targets = order.map((pointer) => {
    const { node, offsetBits, start, contentEnd, end } = visits[pointer]!
    const target: TargetLayout = { pointer }
    const isAligned = start % node.align === 0
    if (start < covered) target.overlap = covered - start
    else if (start > covered && !(isAligned && isPadding(covered, start, node.align)))
      target.gap = toHex(bytesIn(covered, start))
    if (!isPadding(contentEnd, end, node.unit)) target.slack = toHex(bytesIn(contentEnd, end))
    if (!isAligned) target.unaligned = true
    if (typeof node.offset === 'object' && offsetBits > node.offset.extent.minBits)
      target.offsetBits = offsetBits
    covered = Math.max(covered, end)
    return target
  })
  return covered < space.size ? { targets, tail: toHex(bytesIn(covered, space.size)) } : { targets }
}

/** @internal Checks the shape of what a user gave as a layout. It may be missing. */
export function arrangementOf(layout: unknown): Arrangement {
  const placements = new Map<number, Placement>()
  if (layout === undefined) return { placements, tail: NO_BYTES }
  const part = <R>(key: string | number, read: () => R): R => {
    try {
      return read()
    } catch (thrown) {
      throw within(thrown, key)
    }
  }
  const place = (given: unknown): void => {
    const { pointer, gap, overlap, slack, unaligned, offsetBits = 0 } = checkObject(given)
    const index = part('pointer', () => checkLength(pointer, 'pointer', Infinity))
    placements.set(index, {
      pointer: index,
      gap: part('gap', () => optionalBytes(gap)),
      overlap:
        overlap === undefined ? undefined : part('overlap', () => checkLength(overlap, 'byte', Infinity)),
      slack: part('slack', () => optionalBytes(slack)),
      unaligned: unaligned === true,
      offsetBits: part('offsetBits', () => checkLength(offsetBits, 'bit', Infinity)),
    })
  }
  return part('layout', () => {
    const { targets, tail } = checkObject(layout)
    part('targets', () => checkArray(targets).forEach((given, index) => part(index, () => place(given))))
    return { placements, tail: part('tail', () => optionalBytes(tail)) }
  })
}

function optionalBytes(text: unknown): Uint8Array {
  return text === undefined ? NO_BYTES : fromHex(text)
}
