import { inByteOrder, READING, under, type Ambient } from './ambient.js'
import { demandOneOf, Fault, toError } from './fault.js'
import type { IssueCode } from './issue.js'
import type { CodecOptions, Endian } from './options.js'

/** @internal */
export const NO_BYTES = new Uint8Array(0)

/** @internal A `DataView` costs as much to create as it saves on about this many bytes. */
export const VIEW_THRESHOLD = 512

/** What a reader and a writer have in common: a place in a buffer, and the state that codecs pass down. */
export abstract class BitCursor {
  /** @internal */
  bytes: Uint8Array = NO_BYTES
  /** @internal The same memory as `bytes`, when it is large enough to pay for one. */
  view: DataView | undefined = undefined
  /** @internal In bits from the start of `bytes`, like `start`, `origin` and `end`. */
  position = 0
  /** @internal Where the message begins. */
  start = 0
  /** @internal Where the innermost block begins. Alignment is measured from here. */
  origin = 0
  /** @internal Where the innermost block ends, or a writer's room. */
  end = 0
  /** @internal */
  ambient: Ambient = READING
  /** @internal The current nesting depth of `recursive` codecs, checked against `maxDepth`. */
  depth = 0
  /** @internal How many list items so far took no bits. */
  emptyItems = 0
  /** @internal The bytes that transforms, such as decompression, have produced so far. Checked against `maxBytes`. */
  inflated = 0
  /**
   * @internal The bytes that pointers have read beyond the allowance of their address spaces, as when many share a
   * target.
   */
  reread = 0
  /**
   * @internal The bytes that were read by alternatives that then failed. It limits backtracking, so it is never rolled
   * back.
   */
  backtracked = 0
  /**
   * @internal Set after writing a `'rest'` codec: the block must end before this position, or a reader would take more
   * than was written. Otherwise 0.
   */
  restLimit = 0
  /** @internal For a reader, after a `truncated` fault: the position up to which input was needed. */
  wanted = 0
  /** @internal For a writer: it may move to a larger buffer. */
  grows = false
  /** @internal The back end of the codec that is running on this cursor, if one is. */
  backend: object | undefined = undefined

  /** How many bits have been read or written. */
  get bitOffset(): number {
    return this.position - this.start
  }

  /** The version in force here, for a `custom` codec whose layout depends on it. */
  get version(): number | undefined {
    return this.ambient.version
  }

  /** Stops with an issue. Inside a `custom` codec, the issue gets that codec's path. */
  fail(code: IssueCode, reason: string): never {
    if (this.backend) throw new Fault(code, reason)
    throw toError(new Fault(code, reason, this.position), this.start)
  }

  /** @internal Starts a message at `position`. */
  begin(position: number, ambient: Ambient): void {
    this.position = this.start = this.origin = position
    this.depth = this.emptyItems = this.inflated = this.reread = this.backtracked = this.restLimit = 0
    this.backend = undefined
    this.ambient = ambient
  }

  /** @internal Goes back to an earlier position. */
  rewind(position: number): void {
    this.position = position
  }

  /** @internal The bits from here to the next multiple of `boundary` bits in the block. */
  gapTo(boundary: number): number {
    return (boundary - ((this.position - this.origin) % boundary)) % boundary
  }
}

/** @internal The ambient state for the options of a public reader or writer. */
export function ambientFor(
  defaults: Ambient,
  options: CodecOptions & { readonly endian?: Endian | undefined },
  caller: string,
): Ambient {
  const { endian = 'little' } = options
  demandOneOf(caller, 'endian', endian, ['little', 'big'])
  return inByteOrder(under(defaults, options), endian)
}

/** @internal Gives a temporary cursor the settings and counters of the call that `outer` is running. */
export function follow<C extends BitCursor>(cursor: C, outer: BitCursor): C {
  cursor.depth = outer.depth
  cursor.backend = outer.backend
  return cursor
}

/** @internal Runs a step under other ambient state. After a failure, `attempt` puts the old state back. */
export function runUnder<C extends BitCursor, R>(
  cursor: C,
  ambient: Ambient,
  step: (cursor: C, value: unknown) => R,
  value?: unknown,
): R {
  const outer = cursor.ambient
  cursor.ambient = ambient
  const result = step(cursor, value)
  cursor.ambient = outer
  return result
}

/** @internal Copies the counters that limit a call's work from one of its cursors to another. */
export function carryCounts(from: BitCursor, to: BitCursor): void {
  to.emptyItems = from.emptyItems
  to.inflated = from.inflated
  to.reread = from.reread
}

/** @internal Starts the counts afresh, for a value on a public reader or writer. */
export function resetCounts(cursor: BitCursor): void {
  cursor.emptyItems = cursor.inflated = cursor.reread = cursor.restLimit = 0
}
