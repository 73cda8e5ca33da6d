import type { CodecIssue, Path } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'

/** Where every field of a payload lies, and what it holds. */
export interface Trace {
  /** The payload, not a copy of it. */
  readonly bytes: Uint8Array
  /** The whole value. */
  readonly root: TraceField
  /** Why decoding fails, if it does. `root` then holds what was read up to there. */
  readonly issue?: CodecIssue
}

/** One field of a payload. Bits that no child covers, such as a presence bit, are its own. */
export interface TraceField {
  /** A key, an index such as `[3]`, or a part of the layout such as `(length)`. */
  readonly label: string
  /** The way to it in the value. A part of the layout has its owner's path. */
  readonly path: Path
  /** Such as `u16`, `string` or `struct`. */
  readonly type: string
  /** In a union, the name of the case that was read. */
  readonly case?: string
  /** For a field of `switchOn` or `when`, the name of the case that was chosen, or `otherwise`. */
  readonly switchCase?: string
  /** In the payload, or in the `bytes` of the nearest field that has them, be it this one or one around it. */
  readonly bitOffset: number
  readonly bitLength: number
  /** Its first 64 bits as `0` and `1`, in wire order: each byte from its lowest bit, unless `msbFirst`. */
  readonly raw: string
  /** `undefined` where reading stopped, and for folded items. A length's slot and a removed field have what they hold. */
  readonly value: unknown
  readonly children: readonly TraceField[]
  /** Set on an entry that stands for this many list items, which were read but are not shown. */
  readonly foldedItems?: number
  /** Set on the field where reading stopped, and on those around it. */
  readonly stopped?: true
  /** Set on a pointer's target, and on what `readAt` read. It lies outside its parent's bits. */
  readonly elsewhere?: true
  /** Set on the content of a transform: the bytes that the transform gave. */
  readonly bytes?: Uint8Array
  /** @internal It is an address space, so its bits include the targets of the pointers inside it. */
  readonly isSpace?: true
  /** @internal Where the `msbFirst` group around it starts. */
  readonly mirroredFrom?: number
}

/** @internal Labels that a size report shares with a trace. */
export const TARGET = '(target)'
/** @internal */
export const CONTENT = '(content)'
/** @internal */
export const UNREFERENCED = '(unreferenced)'
/** @internal The name of a switch's case that takes all others. */
export const OTHERWISE = 'otherwise'

/** @internal */
export function endOf({ bitOffset, bitLength }: TraceField): number {
  return bitOffset + bitLength
}

/** @internal Whether it takes up some of its parent's bits. */
export function isInLine({ elsewhere, bytes }: TraceField): boolean {
  return !elsewhere && !bytes
}

/** @internal Whether reading stopped at the field itself, and not at one inside it. */
export function isWhereReadingStopped({ stopped, children }: TraceField): boolean {
  return stopped === true && !children.some((child) => child.stopped)
}

/** Settings for {@link trace}, beside those of `decode`. */
export interface TraceOptions extends CodecOptions {
  /** The items to show of each list. The rest are folded into one entry. Default: 32. */
  readonly foldAfter?: number | undefined
  /** After about this many fields, lists are folded and structs are shown whole. Default: 5,000. */
  readonly maxFields?: number | undefined
}
