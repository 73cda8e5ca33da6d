import { inByteOrder, inVersion, type Ambient } from '../bits/ambient.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from '../bits/options.js'
import type { ContextKey } from './contexts.js'
import type { BytesNode, ContextualNode, ListNode, NamedLength, Node, NodeBase, UnionNode } from './node.js'

/**
 * A wrapper that has its child's value, and adds something around the child's bits: a length, a checksum, a version.
 */
export type FrameNode =
  | LengthPrefixedNode
  | FixedSizeNode
  | ChecksummedNode
  | MsbFirstNode
  | WithLengthsNode
  | VersionedNode
  | SnapshotFieldNode
  | OptionsNode
  | ProvideNode
  | StatefulNode
  | PointerNode
  | AddressSpaceNode
  | TransformedNode
  | OnDemandNode
  | FirstOfNode
  | ScopeNode

/** A frame that takes no bits, and only changes the ambient state. */
export type ScopeNode = ByteOrderNode | AtVersionNode

interface Frame extends NodeBase {
  readonly kind: 'frame'
  readonly child: Node
  /** The frame that this is a copy of, where `tagged` has added a key to the child. */
  readonly original?: FrameNode
}

export interface LengthPrefixedNode extends Frame {
  readonly frame: 'lengthPrefixed'
  readonly prefix: Node
  readonly unitBits: 1 | 8
  readonly skipsTrailing: boolean
}

export interface FixedSizeNode extends Frame {
  readonly frame: 'fixedSize'
  readonly byteLength: number
  readonly skipsTrailing: boolean
}

export interface ChecksummedNode extends Frame {
  readonly frame: 'checksummed'
  readonly name: string
  readonly compute: (bytes: Uint8Array) => unknown
  /** The checksum's node, which has a fixed size. */
  readonly sum: Node
  readonly position: 'before' | 'after'
}

export interface MsbFirstNode extends Frame {
  readonly frame: 'msbFirst'
}

export interface WithLengthsNode extends Frame {
  readonly frame: 'withLengths'
  readonly lengths: readonly NamedLength[]
}

export interface VersionedNode extends Frame {
  readonly frame: 'versioned'
  /** The known versions, in ascending order. */
  readonly versions: readonly number[]
  readonly acceptsNewer: boolean
  readonly header: Node | undefined
}

/** A field of varying size in a component's snapshot: a word for its size, then its bits in whole words. */
export interface SnapshotFieldNode extends Frame {
  readonly frame: 'snapshotField'
}

export interface ByteOrderNode extends Frame {
  readonly frame: 'byteOrder'
  readonly endian: Endian
}

export interface AtVersionNode extends Frame {
  readonly frame: 'atVersion'
  readonly version: number
  /**
   * If true, the child treats the version as already checked by an enclosing `versioned`, and not as a call's option.
   */
  readonly isVersioned: boolean
}

/** Made by `codec.with`. */
export interface OptionsNode extends Frame {
  readonly frame: 'options'
  readonly options: CodecOptions
}

/** Gives a context its value. */
export interface ProvideNode extends Frame {
  readonly frame: 'provide'
  readonly context: ContextKey
  readonly value: unknown
}

/** Starts the state of a list whose item is a contextual node with a `next`. */
export interface StatefulNode extends Frame {
  readonly frame: 'stateful'
  readonly initial: () => unknown
}

/** The child is elsewhere in the address space. With `absent`, the child is an optional node around the target. */
export interface PointerNode extends Frame {
  readonly frame: 'pointer'
  /** A stored offset, in units. Or a fixed one in bytes, which counts from the end if it is negative. */
  readonly offset: Node | number
  readonly size: Node | undefined
  /** In bytes, like `align`, which is a multiple of it. */
  readonly unit: number
  readonly align: number
  readonly absent: number | undefined
  readonly skipsTrailing: boolean
}

/** If it keeps its layout, the child is a struct of the value and a `kept` node. */
export interface AddressSpaceNode extends Frame {
  readonly frame: 'addressSpace'
  readonly keeps: boolean
  readonly maxRereads: number
}

/** If it keeps the stored bytes, the child is a struct of the value and a `kept` node. */
export interface TransformedNode extends Frame {
  readonly frame: 'transformed'
  readonly name: string
  readonly keeps: boolean
  /** The bytes as they are stored, with their length. */
  readonly stored: BytesNode
  readonly decode: (bytes: Uint8Array, limits: { readonly maxBytes: number }) => unknown
  readonly encode: (bytes: Uint8Array) => unknown
}

/** The child is a struct whose one field is the content. */
export interface OnDemandNode extends Frame {
  readonly frame: 'onDemand'
  /** The block's bytes, with their length. */
  readonly stored: BytesNode
}

/** The child is a union whose tag is left out. A reader tries its cases in turn. */
export interface FirstOfNode extends Frame {
  readonly frame: 'firstOf'
}

/**
 * How a frame's content depends on the frame, which decides how a delta is written. Stored deltas rely on these.
 *
 * - `'ambient'`: the frame changes settings such as the byte order, so a delta of the content is wrapped in it too.
 * - `'block'`: the frame is about the whole value's bits, like a length or a checksum, so a delta leaves it out.
 * - `'entangled'`: the content cannot be written without the frame.
 */
export type Framing = 'ambient' | 'block' | 'entangled'

const FRAMINGS: Readonly<Record<FrameNode['frame'], Framing>> = {
  byteOrder: 'ambient',
  atVersion: 'ambient',
  options: 'ambient',
  versioned: 'ambient',
  provide: 'ambient',
  lengthPrefixed: 'block',
  fixedSize: 'block',
  checksummed: 'block',
  msbFirst: 'entangled',
  withLengths: 'entangled',
  snapshotField: 'entangled',
  stateful: 'entangled',
  pointer: 'entangled',
  addressSpace: 'entangled',
  transformed: 'entangled',
  onDemand: 'entangled',
  firstOf: 'entangled',
}

export function framingOf({ frame }: FrameNode): Framing {
  return FRAMINGS[frame]
}

/** Whether the child runs under a version of the frame's choosing. */
export function setsVersion(node: FrameNode): boolean {
  if (node.frame === 'options') return node.options.version !== undefined
  return node.frame === 'atVersion' || node.frame === 'versioned'
}

/** Whether a walk over values may ignore the frame, because the child's values mean the same without it. */
export function isPassable(node: FrameNode): boolean {
  switch (node.frame) {
    case 'byteOrder':
    case 'lengthPrefixed':
    case 'fixedSize':
    case 'checksummed':
    case 'msbFirst':
    case 'withLengths':
    case 'snapshotField':
    case 'pointer':
    case 'firstOf':
      return true
    case 'atVersion':
    case 'versioned':
    case 'options':
    case 'provide':
    case 'stateful':
    case 'addressSpace':
    case 'transformed':
    case 'onDemand':
      return false
  }
}

/** The item of a list that carries state. */
export function statefulItemOf({ child }: StatefulNode): ContextualNode {
  return (child as ListNode).item as ContextualNode
}

/** What a pointer points at. */
export function targetOf({ child, absent }: PointerNode): Node {
  return absent === undefined ? child : (child as UnionNode).cases[1]!.node
}

/** The ambient state that a scope's child runs under. */
export function ambientInside(node: ScopeNode, outer: Ambient): Ambient {
  return node.frame === 'byteOrder'
    ? inByteOrder(outer, node.endian)
    : inVersion(outer, node.version, node.isVersioned)
}

/** Unwraps `codec.with`: gives the inner node, and the call's options merged over the built-in ones. */
export function callOf(node: Node, given: CodecOptions = NO_OPTIONS): { root: Node; options: CodecOptions } {
  if (node.kind !== 'frame' || node.frame !== 'options') return { root: node, options: given }
  const stated = Object.entries(given).filter(([, value]) => value !== undefined)
  return { root: node.child, options: { ...node.options, ...Object.fromEntries(stated) } }
}

/** Options with an explicit version, so that a reader uses the writer's: the call's, a built-in one, or the newest. */
export function versionedOptions<O extends CodecOptions>(node: Node, given: O): O & { version: number } {
  return { ...given, version: callOf(node, given).options.version ?? Infinity }
}
