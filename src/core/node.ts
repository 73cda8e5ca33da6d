import type { BitCursor } from '../bits/cursor.js'
import type { Path } from '../bits/issue.js'
import type { Endian } from '../bits/options.js'
import type { BitReader } from '../bits/reader.js'
import type { BitWriter } from '../bits/writer.js'
import type { Engine } from './engines.js'
import type { Extent } from './extent.js'
import type { Plan } from './plan.js'

/**
 * The schema that a codec holds. Every codec is built from these kinds, and every capability (both back
 * ends, size bounds, generators, deltas, descriptions) is one walk over them.
 *
 * Most kinds carry their engine; see `engines.ts`. Functions held by a node fail by throwing; see `bits/fault.ts`.
 */
export type Node = {
  plan?: Plan
  /** Interpolation follows this node instead. A copy whose value has another shape must clear it. */
  readonly blendsAs?: Node | undefined
} & (
  | IntNode
  | FloatNode
  | GridNode
  | PackedNode
  | TableNode
  | StructNode
  | ListNode
  | UnionNode
  | MapNode
  | FrameNode
  | SelectNode
  | LazyNode
  | CustomNode
)

export type WriteStep = (writer: BitWriter, value: unknown) => void
export type ReadStep = (reader: BitReader) => unknown
/** Either of the two. */
export type Step<C extends BitCursor> = (cursor: C, value?: unknown) => unknown

/**
 * What a node's functions do to the wire, as data. Fingerprints are made of it, so it is stable.
 * Values are JSON, or nodes (such as a string's length prefix) under `parts`.
 */
export interface Description {
  readonly type: string
  readonly parts?: Readonly<Record<string, Node>>
  readonly [setting: string]: unknown
}

/** `'inherit'` follows the cursor. A field that has no byte order is `'little'`. */
export type ByteOrder = Endian | 'inherit'

/** A safe integer. */
export type IntNode = FixedIntNode | VarintNode

interface Integer {
  readonly kind: 'int'
  readonly min: number
  readonly max: number
  /** Two's complement or zigzag. Otherwise the code is the distance from `min`. */
  readonly signed: boolean
  readonly order: ByteOrder
}

export interface FixedIntNode extends Integer {
  /** 0 to 53. */
  readonly bits: number
}

export interface VarintNode extends Integer {
  readonly engine: Engine<VarintNode>
  readonly bits: 'varint'
}

/** An IEEE 754 number. */
export interface FloatNode {
  readonly kind: 'float'
  /** Needed for 16 bits. */
  readonly engine?: Engine<FloatNode>
  readonly bits: 16 | 32 | 64
  readonly order: ByteOrder
}

/** A number rounded to one of the codes 0 to `steps`. */
export interface GridNode {
  readonly kind: 'grid'
  readonly engine: Engine<GridNode>
  /** At most 32. */
  readonly bits: number
  readonly steps: number
  readonly min: number
  readonly max: number
  /** What becomes of a value outside `min` to `max`. With `'wrap'`, `max` is one full turn. */
  readonly outside: 'fail' | 'clamp' | 'wrap'
  /** Code c stands for (c + first) × numerator / denominator. Without this, codes divide `min` to `max`. */
  readonly multiples?: { readonly first: number; readonly numerator: number; readonly denominator: number }
}

/** A value held in a few unsigned lanes of at most 32 bits each. */
export interface PackedNode {
  readonly kind: 'packed'
  readonly engine: Engine<PackedNode>
  readonly description: Description
  readonly widths: readonly number[]
  /** Reads all of `value` before it writes a lane, since a getter could encode something else. */
  readonly pack: (value: unknown, lanes: Int32Array) => void
  readonly unpack: (lanes: Int32Array) => unknown
}

/** One of a few primitive values, each written as its code. */
export interface TableNode {
  readonly kind: 'table'
  /** A node of integers. */
  readonly tag: Node
  readonly values: readonly unknown[]
  readonly codes: readonly number[]
}

export interface StructNode {
  readonly kind: 'struct'
  /** Needed with a mask or a dependent field. */
  readonly engine?: Engine<StructNode>
  /** The value is an array, and the keys are its indexes. */
  readonly tuple: boolean
  readonly fields: readonly Field[]
  /** The width of a presence mask in front, with a bit for each field that has a default. 0 for none. */
  readonly maskBits: number
}

export type Field = PlainField | DependentField

export interface PlainField {
  readonly key: string | number
  readonly node: Node
  /** An `'optional'` field leaves no key when it is `undefined`. A `'filler'` is never part of the value. */
  readonly presence: 'required' | 'optional' | 'filler'
  /** Left out, behind its mask bit, when the value matches. */
  readonly byDefault?: {
    readonly matches: (value: unknown, writer: BitWriter) => boolean
    readonly create: (reader: BitReader) => unknown
  }
}

/** A field whose node is chosen from the fields before it, as the reader sees them. */
export interface DependentField {
  readonly key: string
  readonly choose: (previous: Readonly<Record<string, unknown>>) => PlainField
}

export interface ListNode {
  readonly kind: 'list'
  readonly engine: Engine<ListNode>
  readonly item: Node
  readonly length: ListLength
  readonly maxLength: number
  /** What tells items apart, in a list where no two have the same key. Deltas match items by it. */
  readonly key?: { readonly node: Node; readonly of: (item: unknown) => unknown }
}

export type ListLength =
  | { readonly rule: 'fixed'; readonly count: number }
  | { readonly rule: 'prefix'; readonly node: Node }
  | OpenLength

/** A list with no count, whose end shows in the bits. */
export interface OpenLength {
  readonly rule: 'open'
  readonly description: Description
  /** What the end marker adds to the items. */
  readonly extent: Extent
  /** For a list whose final item is its end marker. */
  readonly isLast?: (item: unknown) => boolean
  /** Consumes the end marker when it answers no. */
  readonly hasMore: (reader: BitReader, items: readonly unknown[]) => boolean
  /** Writes the end marker, and fails if a reader would stop elsewhere. `starts` are the items' positions. */
  readonly finish: (writer: BitWriter, items: readonly unknown[], starts: readonly number[]) => void
}

export interface UnionNode {
  readonly kind: 'union'
  readonly engine: Engine<UnionNode>
  readonly tag: Node
  readonly cases: readonly UnionCase[]
  /** How a value shows its case: a property that holds the name, being the first case's one value, or a function. */
  readonly by:
    | { readonly rule: 'key'; readonly key: string }
    | { readonly rule: 'absence'; readonly absent: undefined | null }
    | { readonly rule: 'function'; readonly pick: (value: unknown) => number }
  /** The index of the case that reads any unknown tag. */
  readonly fallback?: number
}

export interface UnionCase {
  readonly name: string
  /** A fallback may have no code. Its node then reads and writes the tag as well. */
  readonly code: number | string | undefined
  /** The whole value, a discriminating property included. */
  readonly node: Node
}

/** The child's bits, with its value converted or checked. */
export interface MapNode {
  readonly kind: 'map'
  readonly engine: Engine<MapNode>
  readonly child: Node
  readonly decode: (inner: unknown, cursor: BitCursor) => unknown
  readonly encode: (outer: unknown, cursor: BitCursor) => unknown
  /** For walks that treat some conversions specially. A conversion does not change the layout. */
  readonly role?: string
  /** Rewrites a path into the child's value as a path into `outer`, which is `undefined` when reading. */
  readonly outerPath?: (path: Path, outer: unknown) => Path
}

/** The child's value, with something done around its bits: a length, a checksum, a byte order, a version. */
export interface FrameNode {
  readonly kind: 'frame'
  readonly engine: Engine<FrameNode>
  readonly description: Description
  readonly child: Node
  readonly extent: (child: Extent) => Extent
  readonly write: (writer: BitWriter, value: unknown, writeChild: WriteStep) => void
  readonly read: (reader: BitReader, readChild: ReadStep) => unknown
  /** The child runs under a version of the frame's choosing, so a walk cannot simply pass through to it. */
  readonly setsVersion?: boolean
}

/** Branch i serves the versions from `since[i - 1]` up to just before `since[i]`. */
export interface SelectNode {
  readonly kind: 'select'
  readonly engine: Engine<SelectNode>
  readonly since: readonly number[]
  readonly branches: readonly Node[]
}

export interface LazyNode {
  readonly kind: 'lazy'
  readonly engine: Engine<LazyNode>
  readonly target: () => Node
}

export interface CustomNode {
  readonly kind: 'custom'
  readonly description: Description
  readonly extent: Extent
  readonly write: WriteStep
  readonly read: ReadStep
  /** Ends on a whole byte of its block, wherever it starts. */
  readonly aligns?: boolean
  /** How far each number in a value may arrive from what was sent. */
  readonly maxError?: number
  /** Values for generators to start from. */
  readonly examples?: readonly unknown[]
  readonly blend?: ((from: unknown, to: unknown, share: number) => unknown) | undefined
}

export function isDependent(field: Field): field is DependentField {
  return 'choose' in field
}

export function hasChildren({ kind }: Node): boolean {
  return !['int', 'float', 'grid', 'packed', 'table', 'custom'].includes(kind)
}
