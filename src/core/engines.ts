import type { Backend } from './backend.js'
import type { Input } from './compiler/input.js'
import { readList, writeList } from './compiler/list.js'
import { readMap, writeMap } from './compiler/map.js'
import { readFloat, readHalf, readInt, writeFloat, writeHalf, writeInt } from './compiler/number.js'
import type { Output } from './compiler/output.js'
import { readGrid, readPacked, readTable, writeGrid, writePacked, writeTable } from './compiler/scalar.js'
import { readSparse, writeSparse } from './compiler/sparse.js'
import { readStruct, writeStruct } from './compiler/struct.js'
import { readSelect, readUnion, writeSelect, writeUnion } from './compiler/union.js'
import { readVarint, writeVarint } from './compiler/varint.js'
import { extentOf, fixedExtent, UNKNOWN_EXTENT, type Extent } from './extent.js'
import { conditionalReader, conditionalWriter } from './interpreter/conditional.js'
import { listReader, listWriter } from './interpreter/list.js'
import {
  floatReader,
  floatWriter,
  halfReader,
  halfWriter,
  intReader,
  intWriter,
  varintReader,
  varintWriter,
} from './interpreter/number.js'
import {
  gridReader,
  gridWriter,
  packedReader,
  packedWriter,
  tableReader,
  tableWriter,
} from './interpreter/scalar.js'
import { structReader, structWriter } from './interpreter/struct.js'
import { selectReader, selectWriter, unionReader, unionWriter } from './interpreter/union.js'
import {
  frameReader,
  frameWriter,
  lazyReader,
  lazyWriter,
  mapReader,
  mapWriter,
} from './interpreter/wrapper.js'
import {
  measureList,
  measurePacked,
  measureSelect,
  measureStruct,
  measureUnion,
  measureVarint,
} from './measure.js'
import type {
  CustomNode,
  FixedIntNode,
  FloatNode,
  FrameNode,
  GridNode,
  LazyNode,
  ListNode,
  MapNode,
  Node,
  PackedNode,
  ReadStep,
  SelectNode,
  StructNode,
  TableNode,
  UnionNode,
  VarintNode,
  WriteStep,
} from './node.js'

/** What it takes to run one kind of node: its size, and its part of each back end. */
export interface Engine<N> {
  readonly measure: (node: N) => Extent
  readonly writer: (node: N, backend: Backend) => WriteStep
  readonly reader: (node: N, backend: Backend) => ReadStep
  /** Without these, compiled code calls the steps above. */
  readonly emitters?: Emitters<N>
}

export interface Emitters<N> {
  readonly write: (out: Output, node: N, value: string) => void
  /** Gives the name of the value. */
  readonly read: (input: Input, node: N) => string
}

export function engineOf(node: Node): Engine<Node> {
  return ((node as { engine?: unknown }).engine ??
    BUILT_IN[node.kind as keyof typeof BUILT_IN]) as Engine<Node>
}

/** The kinds that nearly every program uses, and `custom`, which costs nothing. */
const BUILT_IN = {
  int: {
    measure: ({ bits }) => fixedExtent(bits),
    writer: intWriter,
    reader: intReader,
    emitters: { write: writeInt, read: readInt },
  } satisfies Engine<FixedIntNode>,
  float: {
    measure: ({ bits }) => fixedExtent(bits, bits === 64),
    writer: floatWriter,
    reader: floatReader,
    emitters: { write: writeFloat, read: readFloat },
  } satisfies Engine<FloatNode>,
  table: {
    measure: ({ tag }): Extent => ({ ...extentOf(tag), exact: true }),
    writer: tableWriter,
    reader: tableReader,
    emitters: { write: writeTable, read: readTable },
  } satisfies Engine<TableNode>,
  struct: {
    measure: measureStruct,
    writer: structWriter,
    reader: structReader,
    emitters: { write: writeStruct, read: readStruct },
  } satisfies Engine<StructNode>,
  custom: {
    measure: ({ extent }) => extent,
    writer: ({ write }) => write,
    reader: ({ read }) => read,
  } satisfies Engine<CustomNode>,
}

// The nodes of the other kinds carry their engine, so that a bundle holds only those that the program uses.

export const VARINT: Engine<VarintNode> = {
  measure: measureVarint,
  writer: varintWriter,
  reader: varintReader,
  emitters: { write: writeVarint, read: readVarint },
}

export const HALF: Engine<FloatNode> = {
  measure: () => fixedExtent(16, false),
  writer: halfWriter,
  reader: halfReader,
  emitters: { write: writeHalf, read: readHalf },
}

export const GRID: Engine<GridNode> = {
  measure: ({ bits }) => fixedExtent(bits, false),
  writer: gridWriter,
  reader: gridReader,
  emitters: { write: writeGrid, read: readGrid },
}

export const PACKED: Engine<PackedNode> = {
  measure: measurePacked,
  writer: packedWriter,
  reader: packedReader,
  emitters: { write: writePacked, read: readPacked },
}

export const SPARSE_STRUCT: Engine<StructNode> = {
  measure: measureStruct,
  writer: conditionalWriter,
  reader: conditionalReader,
  emitters: { write: writeSparse, read: readSparse },
}

/** Serves a mask too. */
export const DEPENDENT_STRUCT: Engine<StructNode> = {
  measure: measureStruct,
  writer: conditionalWriter,
  reader: conditionalReader,
}

/** For a fixed length or a prefix. */
export const COUNTED_LIST: Engine<ListNode> = {
  measure: measureList,
  writer: listWriter,
  reader: listReader,
  emitters: { write: writeList, read: readList },
}

export const OPEN_LIST: Engine<ListNode> = { measure: measureList, writer: listWriter, reader: listReader }

export const UNION: Engine<UnionNode> = {
  measure: measureUnion,
  writer: unionWriter,
  reader: unionReader,
  emitters: { write: writeUnion, read: readUnion },
}

/** For a fallback that has no code, and so reads the tag again. */
export const OPEN_UNION: Engine<UnionNode> = {
  measure: measureUnion,
  writer: unionWriter,
  reader: unionReader,
}

export const SELECT: Engine<SelectNode> = {
  measure: measureSelect,
  writer: selectWriter,
  reader: selectReader,
  emitters: { write: writeSelect, read: readSelect },
}

export const MAP: Engine<MapNode> = {
  measure: ({ child }) => ({ ...extentOf(child), exact: false }),
  writer: mapWriter,
  reader: mapReader,
  emitters: { write: writeMap, read: readMap },
}

export const FRAME: Engine<FrameNode> = {
  measure: ({ extent, child }) => extent(extentOf(child)),
  writer: frameWriter,
  reader: frameReader,
}

/** Only a definition's references to itself are lazy, so measuring the target would never end. */
export const LAZY: Engine<LazyNode> = {
  measure: () => UNKNOWN_EXTENT,
  writer: lazyWriter,
  reader: lazyReader,
}
