import { boundValue } from '../../bits/ambient.js'
import { counted, fail, show } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import { withReader } from '../../runtime/aside.js'
import type { Backend, ReadStep } from '../../runtime/backend.js'
import {
  checkPlace,
  elsewhere,
  NEEDS_SPACE,
  SPACE,
  type Draft,
  type DraftTarget,
  type Region,
} from '../../runtime/space.js'
import { checkLength } from '../../schema/codes.js'
import { targetOf, type PointerNode } from '../../schema/frames.js'

/** @internal An address space that is being read. */
export interface ReadSpace extends Region {
  /** If its layout is kept: each pointer so far, or `undefined` for an absent one. */
  readonly visits: (Visit | undefined)[] | undefined
  /** For the journal. One function serves all the pointers, of which there may be millions. */
  readonly forgetVisit: () => void
  /** Where the target that is being read starts, in bits, if its bytes are counted only at its end. */
  uncountedFrom: number
}

/** @internal Where a pointer led, in bytes from the start of the space. */
export interface Visit {
  readonly node: PointerNode
  readonly offsetBits: number
  readonly start: number
  /** The end of what the target read, and of its block. */
  contentEnd: number
  end: number
}

/** Small files may share targets more than their size allows for, up to this many bytes in one call. */
const FREE_REREAD_BYTES = 2 ** 20
/** Following a pointer is work too, so it counts as at least this many bytes. */
const MIN_VISIT_BYTES = 8

/** @internal */
export function pointerReader(node: PointerNode, backend: Backend): ReadStep {
  const { offset, size, unit, absent } = node
  const readOffset = typeof offset === 'object' && backend.readerOf(offset, 'offset')
  const readSize = size && backend.readerOf(size, 'size')
  const readTarget = backend.readerOf(targetOf(node))
  return (reader) => {
    const space = boundValue(reader.ambient, SPACE) as ReadSpace | Draft | undefined
    if (!space) fail('invalid_value', NEEDS_SPACE)
    if ('targets' in space) return readBack(node, space, reader, readTarget)
    const { position } = reader
    const stored = readOffset
      ? readOffset(reader)
      : (offset as number) + ((offset as number) < 0 ? space.size : 0)
    const offsetBits = reader.position - position
    const blockSize = readSize && checkLength(readSize(reader), 'unit', Infinity) * unit
    if (stored === absent) {
      if (blockSize)
        fail('invalid_value', `the pointer is absent, but has a size of ${counted(blockSize, 'byte')}`)
      return void note(space, reader, undefined)
    }
    if (!Number.isInteger(stored)) fail('out_of_range', `${show(stored)} is not an offset`)
    const start = checkPlace((stored as number) * unit, blockSize ?? 0, space.size)
    const visit: Visit = {
      node,
      offsetBits,
      start,
      contentEnd: start,
      end: blockSize === undefined ? space.size : start + blockSize,
    }
    note(space, reader, visit)
    return visitTarget(space, visit, reader, readTarget)
  }
}

function visitTarget(space: ReadSpace, visit: Visit, reader: ReadCursor, readTarget: ReadStep): unknown {
  const { size, unit, skipsTrailing } = visit.node
  const { uncountedFrom } = space
  const from = space.start + visit.start * 8
  // A cycle of targets never returns, so count what the enclosing target has read before following a pointer out of it.
  const pending = Math.max(Math.floor((reader.position - uncountedFrom) / 8), 0)
  countReread(reader, pending + (size ? Math.max(visit.end - visit.start, MIN_VISIT_BYTES) : 0))
  space.uncountedFrom = size ? Infinity : from
  try {
    const value = elsewhere(reader, from, space.start + visit.end * 8, () => {
      const target = readTarget(reader)
      visit.contentEnd = Math.ceil((reader.position - space.start) / 8)
      const unread = visit.end - visit.contentEnd
      if (size && !skipsTrailing && unread >= unit)
        fail('trailing_data', `${counted(unread, 'byte')} left over in the block`, reader.position)
      return target
    })
    reader.reread -= pending
    if (!size) countReread(reader, Math.max((visit.end = visit.contentEnd) - visit.start, MIN_VISIT_BYTES))
    return value
  } finally {
    space.uncountedFrom = uncountedFrom
  }
}

function note({ visits, forgetVisit }: ReadSpace, reader: ReadCursor, visit: Visit | undefined): void {
  if (!visits) return
  visits.push(visit)
  reader.ambient.journal!.push(forgetVisit)
}

function countReread(reader: ReadCursor, count: number): void {
  if ((reader.reread += count) > FREE_REREAD_BYTES)
    fail('limit_exceeded', 'the pointers lead to the same bytes too many times (maxRereads)')
}

/** Reads a pointer that has just been written. Its target is still in the draft, and not in the file. */
function readBack(node: PointerNode, draft: Draft, reader: ReadCursor, readTarget: ReadStep): unknown {
  const { holder } = draft
  const target = pointerAt(holder.pointers ?? [], reader.position, node)
  reader.skip(target.bits)
  if (!target.bytes) return undefined
  draft.holder = target
  try {
    return withReader(target.bytes, reader, readTarget)
  } finally {
    draft.holder = holder
  }
}

/** A part at a fixed place takes no bits, and so shares its position with the next pointer. Its node tells it apart. */
function pointerAt(pointers: readonly DraftTarget[], position: number, { offset }: PointerNode): DraftTarget {
  let [low, high] = [0, pointers.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (pointers[middle]!.position < position) low = middle + 1
    else high = middle
  }
  for (; pointers[low]?.position === position; low++) {
    const written = pointers[low]!.node.offset
    if (written === offset || (typeof written === 'object' && typeof offset === 'object'))
      return pointers[low]!
  }
  return fail('invalid_value', 'a pointer is read where none was written')
}
