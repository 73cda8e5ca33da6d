import { boundValue, withBinding } from '../bits/ambient.js'
import type { BitCursor } from '../bits/cursor.js'
import { counted, fail, toFault } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { PointerNode } from '../schema/frames.js'

// The state of an address space, bound under `SPACE`: a `Region` while reading, and a `Draft` while writing.

export const SPACE = 'address space'

export const NEEDS_SPACE = 'a pointer needs an addressSpace around it'

/** The bytes that offsets point into. */
export interface Region {
  /** In bits, in the reader's memory. */
  readonly start: number
  readonly size: number
}

/** Bytes that hold pointers: the root of an address space, or a target. */
export interface Holder {
  /** The writer that it is being written with. */
  writer: WriteCursor | undefined
  /** In the order of their positions. Most targets hold none. */
  pointers: DraftTarget[] | undefined
}

/** A pointer that has been written, and its target, which is not in place yet. */
export interface DraftTarget extends Holder {
  readonly node: PointerNode
  readonly holder: Holder
  /** Where the pointer's own bits are, in its holder. */
  position: number
  bits: number
  /** `undefined` if the pointer is absent. */
  bytes: Uint8Array | undefined
  /** The target's `restLimit`. */
  restLimit: number
}

/** One pass over a value with pointers. */
export interface Draft {
  /** In the order in which a reader meets the pointers. */
  readonly targets: DraftTarget[]
  /** Their offsets as the last pass found them. Without these, pointers hold zeros. */
  readonly offsets: readonly number[] | undefined
  /** What the address space decides for a pointer, given its place in `targets`. */
  readonly plan?: {
    sizeOf(target: DraftTarget, index: number): number
    /** The bits to leave for an offset that is not known yet. */
    guessOffsetBits(index: number): number
  }
  holder: Holder
  byteCount: number
  /** The undo function for the journal. One serves all the pointers, of which there may be millions. */
  forgetTarget?: () => void
  /** Memory for the bytes of the next targets. */
  slab?: { readonly bytes: Uint8Array; used: number }
  /** The value is only being tried out, and its targets will never be put in place. */
  readonly isTrial: boolean
}

/** Starts a trial encoding, in which pointers need no address space and do not touch the call's. */
export function beginTrial(writer: WriteCursor): Draft {
  const draft = {
    targets: [],
    offsets: undefined,
    holder: { writer, pointers: [] },
    byteCount: 0,
    isTrial: true,
  }
  writer.ambient = withBinding(writer.ambient, SPACE, draft)
  return draft
}

export function draftOf({ ambient }: BitCursor): Draft | undefined {
  const space = boundValue(ambient, SPACE) as Draft | Region | undefined
  return space && 'targets' in space ? space : undefined
}

/** Refuses `size` bytes at `offset` that do not lie within `spaceSize`. Gives the offset. */
export function checkPlace(offset: number, size: number, spaceSize: number): number {
  if (offset >= 0 && offset + size <= spaceSize) return offset
  const what = size > 0 ? `${counted(size, 'byte')} at the offset ${offset} go` : `the offset ${offset} is`
  return fail('out_of_range', `${what} outside the ${counted(spaceSize, 'byte')} that there are`)
}

/** Runs `read` on the bits from `start` up to `end`, as a block of their own, and then restores the position. */
export function elsewhere<R>(reader: ReadCursor, start: number, end: number, read: () => R): R {
  const { position, origin, end: outerEnd, restLimit } = reader
  reader.position = reader.origin = start
  reader.end = end
  try {
    return read()
  } catch (thrown) {
    // The block is all here, so more input would not help.
    reader.wanted = -Infinity
    throw reader.backend ? toFault(thrown, start) : thrown
  } finally {
    reader.position = position
    reader.origin = origin
    reader.end = outerEnd
    reader.restLimit = restLimit
  }
}
