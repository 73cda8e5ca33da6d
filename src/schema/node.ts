import type { BitCursor } from '../bits/cursor.js'
import type { Path } from '../bits/issue.js'
import type { Endian } from '../bits/options.js'
import type { ReadCursor } from '../bits/reader.js'
import type { TextConversion } from '../bits/text/encoding.js'
import type { WriteCursor } from '../bits/writer.js'
import type { ContextKey } from './contexts.js'
import type { Conversion } from './conversions.js'
import type { TypedArrays } from './elements.js'
import type { Extent } from './extent.js'
import type { FrameNode } from './frames.js'
import type { Packing } from './packing.js'

/**
 * The schema that a codec holds, as plain data. Every capability (both back ends, size bounds, generators, deltas,
 * descriptions) is one walk over these kinds. The few functions in it fail by throwing; see `bits/fault.ts`.
 */
export type Node =
  LeafNode | StructNode | ListNode | UnionNode | MapNode | FrameNode | SelectNode | LazyNode | ContextualNode

/** A node whose value has no parts that are nodes themselves. */
export type LeafNode =
  | IntNode
  | VarintNode
  | BigintNode
  | BigVarintNode
  | FloatNode
  | HalfNode
  | GridNode
  | PackedNode
  | TableNode
  | TextNode
  | BytesNode
  | DelimitedNode
  | CharArrayNode
  | TypedArrayNode
  | FillerNode
  | LengthSlotNode
  | DetachedLengthNode
  | KeptNode
  | CustomNode

/** What every node has. */
export interface NodeBase {
  /** Worked out by `runBy`, which makes every node. */
  readonly extent: Extent
  /** If set, values are interpolated as this other node's are. */
  readonly blendsAs?: Node | undefined
}

/** A node without the properties that `runBy` adds. */
export type NodeData<N> = N extends NodeBase ? Omit<N, 'extent'> : never

/** `'inherit'` follows the cursor. A field that has no byte order is `'little'`. */
export type ByteOrder = Endian | 'inherit'

/** The safe integers from `min` to `max`. */
export interface IntegerRange {
  readonly min: number
  readonly max: number
}

export interface IntNode extends NodeBase, IntegerRange {
  readonly kind: 'int'
  /** 0 to 53. */
  readonly bits: number
  /** Two's complement. Otherwise the code is the distance from `min`. */
  readonly signed: boolean
  readonly order: ByteOrder
}

/** LEB128, after zigzag if it is signed. */
export interface VarintNode extends NodeBase, IntegerRange {
  readonly kind: 'varint'
  /** The number is an id, so it is never interpolated. */
  readonly identifies?: 'entity'
  readonly signed: boolean
}

export interface BigintNode extends NodeBase {
  readonly kind: 'bigint'
  readonly bits: number
  readonly signed: boolean
  readonly order: ByteOrder
  /** The code is the distance from `min`. Without this, every code is a value. */
  readonly range?: { readonly min: bigint; readonly max: bigint }
}

/** A bigint as LEB128, after zigzag if it is signed. */
export interface BigVarintNode extends NodeBase {
  readonly kind: 'bigVarint'
  /** The width of the values, and not of their codes. */
  readonly bits: 64
  readonly signed: boolean
}

/** An IEEE 754 binary32 or binary64. */
export interface FloatNode extends NodeBase {
  readonly kind: 'float'
  readonly bits: 32 | 64
  readonly order: ByteOrder
}

/** An IEEE 754 binary16. */
export interface HalfNode extends NodeBase {
  readonly kind: 'half'
  readonly bits: 16
  readonly order: ByteOrder
}

/** A number rounded to one of the codes 0 to `steps`. */
export interface GridNode extends NodeBase {
  readonly kind: 'grid'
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

/** A vector of length 1, held in a few unsigned lanes. */
export interface PackedNode extends NodeBase {
  readonly kind: 'packed'
  readonly packing: Packing
  /** The width of a lane that holds a coordinate. */
  readonly bits: number
  readonly widths: readonly number[]
  /** In degrees. */
  readonly maxError: number
}

/** One of a few primitive values, each written as its code. */
export interface TableNode extends NodeBase {
  readonly kind: 'table'
  /** A node of integers. */
  readonly tag: Node
  readonly values: readonly unknown[]
  readonly codes: readonly number[]
  /** Any other code stands for itself. */
  readonly open?: boolean
}

/** A count that is known before the content is read. */
export type KnownLength =
  { readonly rule: 'fixed'; readonly count: number } | { readonly rule: 'prefix'; readonly node: Node }

/** All that is left of the block. */
export interface RestLength {
  readonly rule: 'rest'
}

export interface TextNode extends NodeBase {
  readonly kind: 'text'
  readonly encoding: TextConversion
  /** In the encoding's units. */
  readonly length: KnownLength | RestLength | { readonly rule: 'terminated' }
  readonly maxLength: number
  /** The character that fills a fixed length. */
  readonly pad?: string | undefined
}

export interface BytesNode extends NodeBase {
  readonly kind: 'bytes'
  readonly length: KnownLength | RestLength
  readonly maxLength: number
}

/** Text, or bytes if there is no encoding, up to a terminator. */
export interface DelimitedNode extends NodeBase {
  readonly kind: 'delimited'
  readonly encoding: TextConversion | undefined
  /** It counts only at the start of a unit. */
  readonly terminator: Uint8Array
  readonly unitBits: number
  readonly maxLength: number
}

/** Text that ends at the first NUL, or fills its field. */
export interface CharArrayNode extends NodeBase {
  readonly kind: 'charArray'
  readonly encoding: TextConversion
  readonly byteLength: number
  /** What becomes of the bytes after the NUL. With `'keep'`, the value is an object that holds them too. */
  readonly junk: 'skip' | 'fail' | 'keep'
}

/** Numbers of one type, moved as a block. */
export interface TypedArrayNode extends NodeBase {
  readonly kind: 'typedArray'
  readonly element: keyof TypedArrays
  /** How one element lies on the wire. It is never run. */
  readonly item: IntNode | BigintNode | FloatNode
  readonly length: KnownLength | RestLength
  readonly maxLength: number
}

/** Bits that carry no value. */
export type FillerNode = MagicNode | PaddingNode

export interface MagicNode extends NodeBase {
  readonly kind: 'magic'
  readonly bytes: Uint8Array
}

/** So many zeros, or with `'align'` those up to the next multiple of `bits` in the block. */
export interface PaddingNode extends NodeBase {
  readonly kind: 'padding' | 'align'
  readonly bits: number
  /** Bits that are not zero are refused. */
  readonly strict: boolean
}

/** One length of a `withLengths` frame. Both of its nodes hold the same object. */
export interface NamedLength {
  readonly name: string
  readonly stored: Node
}

/** The place where a detached length is stored. */
export interface LengthSlotNode extends NodeBase {
  readonly kind: 'lengthSlot'
  readonly length: NamedLength
}

/** The place where a detached length is used, such as an array's `length`. It takes no bits there. */
export interface DetachedLengthNode extends NodeBase {
  readonly kind: 'detachedLength'
  readonly length: NamedLength
}

/** Details of a file that the enclosing frame preserves for writing it again, such as its layout. It takes no bits. */
export interface KeptNode extends NodeBase {
  readonly kind: 'kept'
}

/** A user's own `read` and `write`. */
export interface CustomNode extends NodeBase {
  readonly kind: 'custom'
  readonly name: string
  readonly minBits: number
  readonly maxBits: number
  /** The cursors that they get are public ones. */
  readonly write: (writer: WriteCursor, value: unknown) => void
  readonly read: (reader: ReadCursor) => unknown
  /** How far each number in a value may arrive from what was sent. */
  readonly maxError: number
  /** Values for generators to start from. */
  readonly examples: readonly unknown[]
  readonly blend?: ((from: unknown, to: unknown, share: number) => unknown) | undefined
  /** For `bitloom/json`: the node whose form its values have, or the user's own conversion. */
  readonly json?:
    Node | Readonly<Record<'to' | 'from', (input: unknown, parts: object) => unknown>> | undefined
}

export interface StructNode extends NodeBase {
  readonly kind: 'struct'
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
  /** The field's default. A value that equals it is left out, and its bit of the mask is clear. */
  readonly byDefault?: Default
}

/** The value of a field that is not on the wire. */
export interface Default {
  readonly matches: (value: unknown, cursor: BitCursor) => boolean
  /** Gives a new copy each time. */
  readonly create: (cursor: BitCursor) => unknown
}

/** A field whose node is chosen from the fields before it, as the reader sees them. */
export interface DependentField {
  readonly key: string
  readonly choose: (previous: Readonly<Record<string, unknown>>) => PlainField
  /** The possible results of `choose`, if they are known in advance, as with `switchOn`. */
  readonly known?: KnownCases
}

export interface KnownCases {
  /** An earlier field's name, or a function of the earlier fields. */
  readonly selector: string | ((previous: Readonly<Record<string, unknown>>) => unknown)
  readonly cases: readonly KnownCase[]
  /** Gives the index of the case for what the selector gave. */
  readonly pick: (selected: unknown) => number
  /** Rounds the selector field's value as a reader will decode it, if its codec is lossy. */
  readonly arrival?: ((selected: unknown, cursor: BitCursor) => unknown) | undefined
  readonly extent: Extent
}

export interface KnownCase extends PlainField {
  /** The selector's value for this case, as text. `undefined` for the `otherwise` case. */
  readonly name: string | undefined
}

export interface ListNode extends NodeBase {
  readonly kind: 'list'
  readonly item: Node
  readonly length: KnownLength | OpenLength
  readonly maxLength: number
  /** What tells items apart, in a list where no two have the same key. Deltas match items by it. */
  readonly key?: ListKey
}

export interface ListKey {
  readonly node: Node
  readonly of: (item: unknown) => unknown
}

/** A list with no count ends with its block, at the bits of a terminator, or after an item that passes a test. */
export type OpenLength =
  | RestLength
  | { readonly rule: 'terminator'; readonly node: Node; readonly value: unknown }
  | { readonly rule: 'lastItem'; readonly isLast: (item: unknown) => boolean }

export interface UnionNode extends NodeBase {
  readonly kind: 'union'
  readonly tag: Node
  readonly cases: readonly UnionCase[]
  /**
   * How to tell a value's case: by a discriminating property, by its being the first case's only value, or by a
   * function.
   */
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
export interface MapNode extends NodeBase {
  readonly kind: 'map'
  readonly conversion: Conversion
  readonly child: Node
  readonly decode: (inner: unknown, cursor: BitCursor) => unknown
  readonly encode: (outer: unknown, cursor: BitCursor) => unknown
  /** Rewrites a path into the child's value as a path into `outer`, which is `undefined` when reading. */
  readonly outerPath?: (path: Path, outer: unknown) => Path
}

/** Branch i serves the versions from `since[i - 1]` up to just before `since[i]`. */
export interface SelectNode extends NodeBase {
  readonly kind: 'select'
  readonly since: readonly number[]
  readonly branches: readonly Node[]
}

/** A recursive definition's reference to itself. */
export interface LazyNode extends NodeBase {
  readonly kind: 'lazy'
  readonly target: () => Node
}

/** A node that is chosen by the value that a context has where it runs. */
export interface ContextualNode extends NodeBase {
  readonly kind: 'contextual'
  readonly context: ContextKey
  readonly choose: (value: unknown) => Node
  /** A cache of the results of `choose` for primitive values. */
  readonly chosen: Map<unknown, Node>
  /** For the item of a list that carries state: the context's value after this item. */
  readonly next?: (state: unknown, item: unknown) => unknown
}

export function isDependent(field: Field): field is DependentField {
  return 'choose' in field
}

/** Whether a field that holds `item` shows in the decoded value. */
export function hasKey({ presence }: PlainField, item: unknown): boolean {
  return presence === 'required' || (presence === 'optional' && item !== undefined)
}

export function isOpen(length: ListNode['length']): length is OpenLength {
  return length.rule !== 'fixed' && length.rule !== 'prefix'
}
