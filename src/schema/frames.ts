import { inByteOrder, inVersion, type Ambient } from '../bits/ambient.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from '../bits/options.js'
import type { NamedLength, Node, NodeBase } from './node.js'

/** The child's value, with something done around its bits. */
export type FrameNode =
  | LengthPrefixedNode
  | FixedSizeNode
  | ChecksummedNode
  | MsbFirstNode
  | WithLengthsNode
  | VersionedNode
  | SnapshotFieldNode
  | OptionsNode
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
  /** Of a fixed size. */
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
  /** Ascending. */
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
  /** The child takes the version as from a `versioned` part around it, and not as from the call. */
  readonly isVersioned: boolean
}

/** Made by `codec.with`. */
export interface OptionsNode extends Frame {
  readonly frame: 'options'
  readonly options: CodecOptions
}

/**
 * How a frame's content depends on it, which decides what a delta does. Stored deltas rely on these.
 *
 * - `'ambient'`: it sets what the content is written under, so it stands around a change as around a value.
 * - `'block'`: it is about the whole value's bits, and the content means the same without it.
 * - `'entangled'`: the content cannot be written without it.
 */
export type Framing = 'ambient' | 'block' | 'entangled'

const FRAMINGS: Readonly<Record<FrameNode['frame'], Framing>> = {
  byteOrder: 'ambient',
  atVersion: 'ambient',
  options: 'ambient',
  versioned: 'ambient',
  lengthPrefixed: 'block',
  fixedSize: 'block',
  checksummed: 'block',
  msbFirst: 'entangled',
  withLengths: 'entangled',
  snapshotField: 'entangled',
}

export function framingOf({ frame }: FrameNode): Framing {
  return FRAMINGS[frame]
}

/** Whether the child runs under a version of the frame's choosing. */
export function setsVersion(node: FrameNode): boolean {
  if (node.frame === 'options') return node.options.version !== undefined
  return node.frame === 'atVersion' || node.frame === 'versioned'
}

/** The ambient state that a scope's child runs under. */
export function ambientInside(node: ScopeNode, outer: Ambient): Ambient {
  return node.frame === 'byteOrder'
    ? inByteOrder(outer, node.endian)
    : inVersion(outer, node.version, node.isVersioned)
}

/** A whole call: the node without any options that `with` built in, and those as the defaults of the call's own. */
export function callOf(node: Node, given: CodecOptions = NO_OPTIONS): { root: Node; options: CodecOptions } {
  if (node.kind !== 'frame' || node.frame !== 'options') return { root: node, options: given }
  const stated = Object.entries(given).filter(([, value]) => value !== undefined)
  return { root: node.child, options: { ...node.options, ...Object.fromEntries(stated) } }
}

/** Options under which a reader takes the version that a writer does: the given one, a built-in one, or the newest. */
export function versionedOptions<O extends CodecOptions>(node: Node, given: O): O & { version: number } {
  return { ...given, version: callOf(node, given).options.version ?? Infinity }
}
