import type { Ambient } from '../bits/ambient.js'
import type { BitCursor } from '../bits/cursor.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import type { Builder } from './builder.js'
import type { ByteSink } from './byte-sink.js'
import type { ByteSource } from './byte-source.js'
import type { Expression } from './form.js'

/** What the emitters of every kind share. */
interface Emitting {
  readonly code: Builder
  /** The byte order in force. */
  readonly bigEndian: boolean
}

/** Where a value's codes go: into bytes, or into lanes. */
export interface Sink extends Emitting {
  /** Emits the writing of a child. */
  emit(node: Node, value: Expression): void
  /** Takes 0 to 32 bits. `code` must have no bit set above them. */
  put(code: Expression, bits: number): void
  /** Takes a number as the bits of a float32. */
  putFloat32(value: Expression): void
}

/** Where a value's codes come from: bytes, or lanes. */
export interface Source extends Emitting {
  /** Emits the reading of a child, and gives its value. */
  emit(node: Node): Expression
  /** The next 0 to 32 bits. All 32 come as a signed word. */
  take(bits: number): Expression
  /** The number that the next 32 bits are as a float32. */
  takeFloat32(): Expression
}

/** How one kind of node is written in the intermediate form. */
export type Emitters<N> = LaneEmitters<N> | ByteEmitters<N>

/** For a kind that always puts the same widths in the same order, and so works on lanes as well as on bytes. */
export interface LaneEmitters<N> {
  readonly suitsLanes: true
  readonly inlines?: never
  readonly write: (sink: Sink, node: N, value: Expression) => void
  readonly read: (source: Source, node: N) => Expression
}

export interface ByteEmitters<N> {
  readonly suitsLanes?: never
  /** Whether this node can be inlined, in a direct function or in one with a cursor. Default: always. */
  readonly inlines?: (node: N, isDirect: boolean) => boolean
  readonly write: (sink: ByteSink, node: N, value: Expression) => void
  readonly read: (source: ByteSource, node: N) => Expression
}

/** What the compiler asks of the runtime above it. */
export interface Host {
  /** What inlines a node, or `undefined` if its step is to be called. */
  readonly emittersOf: (node: Node, isDirect: boolean) => Emitters<Node> | undefined
  readonly writerOf: (node: Node) => (writer: WriteCursor, value: unknown) => void
  readonly readerOf: (node: Node) => (reader: ReadCursor) => unknown
  /** A cursor with no buffer, to give conversions their ambient state in a direct function. */
  readonly cursorUnder: (ambient: Ambient) => BitCursor
}
