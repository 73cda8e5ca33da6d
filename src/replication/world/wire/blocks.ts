import { Ambient, WRITING } from '../../../bits/ambient.js'
import { resetCounts } from '../../../bits/cursor.js'
import { fail } from '../../../bits/fault.js'
import type { CodecOptions } from '../../../bits/options.js'
import { borrowWriter, returnWriter } from '../../../bits/pool.js'
import type { ReadCursor } from '../../../bits/reader.js'
import type { WriteCursor } from '../../../bits/writer.js'
import type { BitString } from '../../../runtime/aside.js'
import { BitReader } from '../../../runtime/bit-reader.js'
import { Job } from '../../../runtime/job.js'
import { holds, sameBits } from '../../../runtime/same.js'
import { extentOf } from '../../../schema/measure.js'
import type { Node } from '../../../schema/node.js'
import { deltaReader, deltaWriter } from '../../delta/steps.js'
import { isSentWhole } from '../../delta/whole.js'
import { MAX_EMPTY_ITEMS, MAX_VALUE_BYTES } from './limits.js'
import { takeFlag, takeGolomb, violation } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

/** A value's bits. */
export type Block = BitString

/** Both ends have the same definitions, so they use the newest version of each. */
export const READ_OPTIONS: CodecOptions = { version: Infinity, maxEmptyItems: MAX_EMPTY_ITEMS }
export const WORLD_WRITING = /* @__PURE__ */ new Ambient(WRITING, {
  maxEmptyItems: MAX_EMPTY_ITEMS,
  maxBytes: MAX_VALUE_BYTES,
  references: { idOf: () => fail('invalid_value', 'in a world, use entityId instead of reference()') },
})

/** A value no larger than this is never worth decoding for a delta. */
const MAX_PLAIN_BITS = 64
const LENGTH_ORDER = 3

type Pair = readonly [baseline: unknown, target: unknown]

/** One field's values as blocks: whole, or as a delta when that is shorter. */
export class BlockCodec {
  readonly reading: Job<ReadCursor, unknown, unknown>
  private readonly writing: Job<WriteCursor, unknown, unknown>
  private readonly readingDelta: Job<ReadCursor, unknown, unknown>
  private readonly writingDelta: Job<WriteCursor, Pair, unknown>
  private readonly comparing: Job<WriteCursor, Pair, boolean>
  private readonly minBits: number
  private readonly isFixed: boolean
  private readonly hasDeltas: boolean

  constructor(node: Node) {
    const { minBits, maxBits } = extentOf(node)
    this.minBits = minBits
    this.isFixed = minBits === maxBits
    this.hasDeltas = maxBits > MAX_PLAIN_BITS && !isSentWhole(node)
    this.reading = new Job((backend) => backend.readerOf(node))
    this.writing = new Job((backend) => backend.writerOf(node))
    this.readingDelta = new Job((backend) => deltaReader(node, backend))
    this.writingDelta = new Job((backend) => {
      const write = deltaWriter(node, backend)
      return (writer, [baseline, target]) => write(writer, baseline, target)
    })
    this.comparing = new Job(() => {
      const same = sameBits(node)
      return (writer, [a, b]) => same(a, b, writer)
    })
  }

  /** Gives `last` itself if it has the value's bits. Throws a `Fault`. */
  capture(value: unknown, last?: Block): Block {
    return blockOf(this.writing, value, last)
  }

  write(out: WordWriter, { bytes, bits }: Block): void {
    if (!this.isFixed) out.putGolomb(bits - this.minBits, LENGTH_ORDER)
    out.putBytes(bytes, 0, bits)
  }

  read(reader: ReadCursor): unknown {
    const bits = this.minBits + (this.isFixed ? 0 : takeGolomb(reader, LENGTH_ORDER))
    return readBlock(reader, bits, this.reading, undefined)
  }

  writeChange(out: WordWriter, baseline: Block, target: Block): void {
    const delta = this.hasDeltas && target.bits > MAX_PLAIN_BITS ? this.deltaOf(baseline, target) : undefined
    const isShorter = delta !== undefined && delta.bits < target.bits
    if (this.hasDeltas) out.putFlag(isShorter)
    if (!isShorter) return this.write(out, target)
    out.putGolomb(delta.bits, LENGTH_ORDER)
    out.putBytes(delta.bytes, 0, delta.bits)
  }

  readChange(reader: ReadCursor, baseline: unknown): unknown {
    if (!this.hasDeltas || !takeFlag(reader)) return this.read(reader)
    return readBlock(reader, takeGolomb(reader, LENGTH_ORDER), this.readingDelta, baseline)
  }

  /** Whether two values that were read stand for the same bits. */
  areSame(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true
    const writer = borrowWriter()
    try {
      writer.open(0, WORLD_WRITING)
      return this.comparing.run(writer, [a, b])
    } catch {
      return false
    } finally {
      returnWriter(writer)
    }
  }

  private deltaOf(baseline: Block, target: Block): Block | undefined {
    try {
      return blockOf(this.writingDelta, [this.valueOf(baseline), this.valueOf(target)])
    } catch {
      // Such as a conversion that only a client can run. The whole value always serves.
      return undefined
    }
  }

  private valueOf({ bytes, bits }: Block): unknown {
    return readBlock(new BitReader(bytes, READ_OPTIONS), bits, this.reading, undefined)
  }
}

function blockOf<A>(job: Job<WriteCursor, A, unknown>, value: A, last?: Block): Block {
  const writer = borrowWriter()
  try {
    writer.open(0, WORLD_WRITING)
    job.run(writer, value)
    return last && holds(writer, last) ? last : { bytes: writer.toBytes(), bits: writer.position }
  } finally {
    returnWriter(writer)
  }
}

/** Reads the next `bits` bits as if they were a message of their own. */
function readBlock(
  reader: ReadCursor,
  bits: number,
  job: Job<ReadCursor, unknown, unknown>,
  baseline: unknown,
): unknown {
  reader.need(bits)
  const { origin, end } = reader
  reader.origin = reader.position
  reader.end = reader.position + bits
  resetCounts(reader)
  const value = job.run(reader, baseline)
  if (reader.position !== reader.end) violation(reader, 'a value is shorter than its block')
  reader.origin = origin
  reader.end = end
  return value
}
