import { intEmitters, varintEmitters } from '../compiler/kinds/integers.js'
import { listEmitters } from '../compiler/kinds/list.js'
import { floatEmitters, gridEmitters, halfEmitters, packedEmitters } from '../compiler/kinds/reals.js'
import { bytesEmitters, textEmitters } from '../compiler/kinds/runs.js'
import { sparseEmitters } from '../compiler/kinds/sparse.js'
import { structEmitters } from '../compiler/kinds/struct.js'
import { tableEmitters } from '../compiler/kinds/table.js'
import { unionEmitters } from '../compiler/kinds/union.js'
import { mapEmitters, selectEmitters } from '../compiler/kinds/wrappers.js'
import type { Conversion } from '../schema/conversions.js'
import { UNKNOWN_EXTENT } from '../schema/extent.js'
import {
  measureInteger,
  measurePacked,
  measureReal,
  measureRun,
  measureSelect,
  measureStruct,
  measureTable,
  measureUnion,
  measureVarint,
} from '../schema/measure.js'
import type {
  BytesNode,
  FloatNode,
  GridNode,
  HalfNode,
  IntNode,
  LazyNode,
  ListNode,
  MapNode,
  Node,
  PackedNode,
  SelectNode,
  StructNode,
  TableNode,
  TextNode,
  UnionNode,
  VarintNode,
} from '../schema/node.js'
import { runBy, type Engine } from './engines.js'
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
import { bytesReader, bytesWriter, textReader, textWriter } from './interpreter/runs.js'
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
import { lazyReader, lazyWriter, mapReader, mapWriter } from './interpreter/wrapper.js'

// Each kind's steps, paired with its emitters. The engines of frames, fillers and open lists stand beside their constructors.

export const INT: Engine<IntNode> = {
  measure: measureInteger,
  writer: intWriter,
  reader: intReader,
  emitters: intEmitters,
}
export const VARINT: Engine<VarintNode> = {
  measure: measureVarint,
  writer: varintWriter,
  reader: varintReader,
  emitters: varintEmitters,
}
export const FLOAT: Engine<FloatNode> = {
  measure: measureReal,
  writer: floatWriter,
  reader: floatReader,
  emitters: floatEmitters,
}
export const HALF: Engine<HalfNode> = {
  measure: measureReal,
  writer: halfWriter,
  reader: halfReader,
  emitters: halfEmitters,
}
export const GRID: Engine<GridNode> = {
  measure: measureReal,
  writer: gridWriter,
  reader: gridReader,
  emitters: gridEmitters,
}
export const PACKED: Engine<PackedNode> = {
  measure: measurePacked,
  writer: packedWriter,
  reader: packedReader,
  emitters: packedEmitters,
}
export const TABLE: Engine<TableNode> = {
  measure: measureTable,
  writer: tableWriter,
  reader: tableReader,
  emitters: tableEmitters,
}
export const TEXT: Engine<TextNode> = {
  measure: measureRun,
  writer: textWriter,
  reader: textReader,
  emitters: textEmitters,
}
export const BYTES: Engine<BytesNode> = {
  measure: measureRun,
  writer: bytesWriter,
  reader: bytesReader,
  emitters: bytesEmitters,
}
export const STRUCT: Engine<StructNode> = {
  measure: measureStruct,
  writer: structWriter,
  reader: structReader,
  emitters: structEmitters,
}
/** For a struct with a mask or a dependent field. */
export const CONDITIONAL_STRUCT: Engine<StructNode> = {
  measure: measureStruct,
  writer: conditionalWriter,
  reader: conditionalReader,
  emitters: sparseEmitters,
}
/** For a fixed length or a prefix. */
export const LIST: Engine<ListNode> = {
  measure: measureRun,
  writer: listWriter,
  reader: listReader,
  emitters: listEmitters,
}
export const UNION: Engine<UnionNode> = {
  measure: measureUnion,
  writer: unionWriter,
  reader: unionReader,
  emitters: unionEmitters,
}
const SELECT: Engine<SelectNode> = {
  measure: measureSelect,
  writer: selectWriter,
  reader: selectReader,
  emitters: selectEmitters,
}
const MAP: Engine<MapNode> = {
  measure: ({ child }) => ({ ...child.extent, exact: false }),
  writer: mapWriter,
  reader: mapReader,
  emitters: mapEmitters,
}
const LAZY: Engine<LazyNode> = { measure: () => UNKNOWN_EXTENT, writer: lazyWriter, reader: lazyReader }

export function mapNode(
  conversion: Conversion,
  child: Node,
  functions: Pick<MapNode, 'decode' | 'encode' | 'outerPath'>,
): MapNode {
  return runBy(MAP, { kind: 'map', conversion, child, ...functions })
}

export function lazyNode(target: () => Node): LazyNode {
  return runBy(LAZY, { kind: 'lazy', target })
}

export function selectNode(since: readonly number[], branches: readonly Node[]): SelectNode {
  return runBy(SELECT, { kind: 'select', since, branches })
}
