import type { Ambient } from '../../../bits/ambient.js'
import { fail } from '../../../bits/fault.js'
import { swapBytes } from '../../../bits/ieee.js'
import { borrowReader, borrowWriter, returnReader, returnWriter } from '../../../bits/pool.js'
import type { ReadCursor } from '../../../bits/reader.js'
import { writeVarint } from '../../../bits/varint.js'
import { putZeros, type WriteCursor } from '../../../bits/writer.js'
import { interpreter } from '../../../runtime/interpreter/index.js'
import { Job } from '../../../runtime/job.js'
import type { Node, PlainField } from '../../../schema/node.js'
import { planLanes, type LanePlan } from './plan.js'

/**
 * Turns lanes into a value without generated code. It joins them into the codec's bits and runs the codec's reader, so
 * it refuses just what the codec does. Generated code must behave the same.
 */
export class LaneDecoder {
  private readonly plan: LanePlan
  private readonly reading: Job<ReadCursor, undefined, unknown>

  constructor(
    node: Node,
    private readonly ambient: Ambient,
  ) {
    this.plan = planLanes(node, ambient)!
    this.reading = new Job((backend) => backend.readerOf(node))
  }

  /** Throws a `Fault`. */
  decode(cells: Int32Array, at: number): unknown {
    const writer = borrowWriter()
    try {
      writer.open(0, this.ambient)
      writer.backend = interpreter
      join(this.plan, cells, at, writer)
      const reader = borrowReaderOf(writer)
      const value = this.reading.run(reader, undefined)
      returnReader(reader)
      return value
    } finally {
      returnWriter(writer)
    }
  }
}

/** A pooled reader of what a scratch writer holds, with no copy. */
export function borrowReaderOf({ bytes, view, position, ambient }: WriteCursor): ReadCursor {
  const reader = borrowReader()
  reader.begin(0, ambient)
  reader.bytes = bytes
  reader.view = view
  reader.end = position
  return reader
}

/** Whether the lanes from `first` up to `end` differ between two rows. */
export function lanesDiffer(cells: Int32Array, a: number, b: number, first: number, end: number): boolean {
  for (let lane = first; lane < end; lane++) if (cells[a + lane] !== cells[b + lane]) return true
  return false
}

/** Writes the bits that a node's lanes stand for. Its first lane is `cells[at]`. */
function join(plan: LanePlan, cells: Int32Array, at: number, writer: WriteCursor): void {
  const { lanes } = plan
  switch (plan.kind) {
    case 'code':
      for (let done = 0; done < lanes.length; done++) {
        const lane = plan.isBigEndian ? lanes.length - 1 - done : done
        const { bits } = lanes[lane]!
        writer.put(plan.isBigEndian ? swapBytes(cells[at + lane]!, bits) : cells[at + lane]!, bits)
      }
      return
    case 'varint': {
      const low = cells[at]!
      const high = lanes.length > 1 ? cells[at + 1]! : 0
      const magnitude = plan.signed ? high * 2 ** 31 + (low >>> 1) : high * 2 ** 32 + (low >>> 0)
      return writeVarint(writer, plan.signed && low & 1 ? -1 - magnitude : magnitude, plan.signed)
    }
    case 'struct': {
      const fields = plan.node.fields as readonly PlainField[]
      let lane = at
      for (const { byDefault } of fields) if (byDefault) writer.put(cells[lane++]!, 1)
      putZeros(writer, plan.node.maskBits - (lane - at))
      for (let index = 0, maskLane = at; index < fields.length; index++) {
        const part = plan.parts[index]!
        if (!fields[index]!.byDefault || cells[maskLane++] === 1) join(part, cells, lane, writer)
        lane += part.lanes.length
      }
      return
    }
    case 'list':
      for (let index = 0; index < plan.count; index++)
        join(plan.item, cells, at + index * plan.item.lanes.length, writer)
      return
    case 'union':
      return joinUnion(plan, cells, at, writer)
    case 'frame':
      return joinFrame(plan, cells, at, writer)
  }
}

function joinUnion(
  { node, cases, starts, indexOfCode }: Extract<LanePlan, { kind: 'union' }>,
  cells: Int32Array,
  at: number,
  writer: WriteCursor,
): void {
  const index = cases.length > 1 ? cells[at]! : 0
  const { code } = node.cases[index] ?? fail('unknown_tag', `there is no case ${index}, of ${cases.length}`)
  const start = writer.position
  if (code !== undefined) interpreter.writerOf(node.tag)(writer, code)
  join(cases[index]!, cells, at + starts[index]!, writer)
  if (code !== undefined) return
  // A fallback holds its own tag. With that of a known case, the reader would take the wrong one.
  const reader = borrowReaderOf(writer)
  reader.position = start
  reader.backend = interpreter
  const isKnown = indexOfCode.has(interpreter.readerOf(node.tag)(reader))
  returnReader(reader)
  if (isKnown) fail('unknown_tag', 'the fallback holds the tag of another case')
}

/** Apart from `join`, so that it allocates no closure. */
function joinFrame(
  { around, content }: Extract<LanePlan, { kind: 'frame' }>,
  cells: Int32Array,
  at: number,
  writer: WriteCursor,
): void {
  around.write(writer, undefined, (inner) => join(content, cells, at, inner))
}
