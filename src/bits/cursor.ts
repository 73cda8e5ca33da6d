import { demandOneOf, Fault, toIssue } from './fault.js'
import { CodecError, type IssueCode } from './issue.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from './options.js'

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
  /** @internal The byte order of values that do not state their own. */
  bigEndian = false
  /** @internal The version in force. */
  activeVersion: number | undefined = undefined
  /** @internal How many parts with a version of their own enclose the position. */
  versionScopes = 0
  /** @internal */
  depth = 0
  /** @internal */
  emptyItems = 0
  /** @internal */
  options: CodecOptions = NO_OPTIONS
  /** @internal The back end of the codec that is running on this cursor, if one is. */
  backend: object | undefined = undefined

  /** How many bits have been read or written. */
  get bitOffset(): number {
    return this.position - this.start
  }

  /** The version in force here, for a `custom` codec whose layout depends on it. */
  get version(): number | undefined {
    return this.activeVersion
  }

  /** Stops with an issue. Inside a `custom` codec, the issue gets that codec's path. */
  fail(code: IssueCode, reason: string): never {
    if (this.backend) throw new Fault(code, reason)
    throw new CodecError(toIssue(new Fault(code, reason, this.position), this.start))
  }

  /** @internal */
  protected setEndian(endian: Endian = 'little', caller: string): void {
    demandOneOf(caller, 'endian', endian, ['little', 'big'])
    this.bigEndian = endian === 'big'
  }

  /** @internal Starts a message at `position`. */
  begin(position: number, options: CodecOptions): void {
    this.position = this.start = this.origin = position
    this.depth = this.emptyItems = this.versionScopes = 0
    this.bigEndian = false
    this.backend = undefined
    this.options = options
    this.activeVersion = options.version
  }

  /** @internal Takes on the state that codecs pass down. */
  follow(outer: BitCursor): void {
    this.bigEndian = outer.bigEndian
    this.activeVersion = outer.activeVersion
    this.versionScopes = outer.versionScopes
    this.depth = outer.depth
    this.backend = outer.backend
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
