import type { Ambient } from '../../../bits/ambient.js'
import { swapBytes } from '../../../bits/ieee.js'
import { borrowWriter, returnReader, returnWriter } from '../../../bits/pool.js'
import type { ReadCursor } from '../../../bits/reader.js'
import { readVarint } from '../../../bits/varint.js'
import type { WriteCursor } from '../../../bits/writer.js'
import { interpreter } from '../../../runtime/interpreter/index.js'
import { Job } from '../../../runtime/job.js'
import type { Node, PlainField } from '../../../schema/node.js'
import { borrowReaderOf } from './decoder.js'
import { planLanes, type LanePlan } from './plan.js'

/**
 * Turns a value into lanes without generated code. It runs the codec's writer and splits the bits, so it refuses just
 * what the codec does. Generated code must behave the same.
 */
export class LaneEncoder {
  private readonly plan: LanePlan
  private readonly writing: Job<WriteCursor, unknown, void>

  constructor(
    node: Node,
    private readonly ambient: Ambient,
  ) {
    this.plan = planLanes(node, ambient)!
    this.writing = new Job((backend) => backend.writerOf(node))
  }

  /** Throws a `Fault`. */
  encode(value: unknown, cells: Int32Array, at: number): void {
    const writer = borrowWriter()
    try {
      writer.open(0, this.ambient)
      this.writing.run(writer, value)
      const reader = borrowReaderOf(writer)
      reader.backend = interpreter
      split(this.plan, reader, cells, at)
      returnReader(reader)
    } finally {
      returnWriter(writer)
    }
  }
}

/** Reads a node's bits into all of its lanes, the first of which is `cells[at]`. */
function split(plan: LanePlan, reader: ReadCursor, cells: Int32Array, at: number): void {
  const { lanes } = plan
  switch (plan.kind) {
    case 'code':
      for (let done = 0; done < lanes.length; done++) {
        const lane = plan.isBigEndian ? lanes.length - 1 - done : done
        const { bits } = lanes[lane]!
        cells[at + lane] = plan.isBigEndian ? swapBytes(reader.take(bits), bits) : reader.take(bits)
      }
      return
    case 'varint': {
      const value = readVarint(reader, plan.signed)
      const magnitude = value < 0 ? -1 - value : value
      cells[at] = plan.signed ? (magnitude << 1) | (value < 0 ? 1 : 0) : magnitude
      if (lanes.length > 1) cells[at + 1] = magnitude / 2 ** (plan.signed ? 31 : 32)
      return
    }
    case 'struct': {
      const fields = plan.node.fields as readonly PlainField[]
      let lane = at
      for (const { byDefault } of fields) if (byDefault) cells[lane++] = reader.take(1)
      reader.skip(plan.node.maskBits - (lane - at))
      for (let index = 0, maskLane = at; index < fields.length; index++) {
        const part = plan.parts[index]!
        if (!fields[index]!.byDefault || cells[maskLane++] === 1) split(part, reader, cells, lane)
        else cells.fill(0, lane, lane + part.lanes.length)
        lane += part.lanes.length
      }
      return
    }
    case 'list':
      for (let index = 0; index < plan.count; index++)
        split(plan.item, reader, cells, at + index * plan.item.lanes.length)
      return
    case 'union': {
      const { tag, cases, fallback } = plan.node
      const start = reader.position
      const index = plan.indexOfCode.get(interpreter.readerOf(tag)(reader)) ?? fallback!
      // A fallback that has no code holds the tag itself.
      if (cases[index]!.code === undefined) reader.position = start
      cells.fill(0, at, at + lanes.length)
      if (cases.length > 1) cells[at] = index
      return split(plan.cases[index]!, reader, cells, at + plan.starts[index]!)
    }
    case 'frame':
      return splitFrame(plan, reader, cells, at)
  }
}

/** Apart from `split`, so that it allocates no closure. */
function splitFrame(
  { around, content }: Extract<LanePlan, { kind: 'frame' }>,
  reader: ReadCursor,
  cells: Int32Array,
  at: number,
): void {
  around.read(reader, (inner) => split(content, inner, cells, at))
}
