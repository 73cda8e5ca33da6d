import { fail } from '../../../bits/fault.js'
import { borrowWriter, returnWriter } from '../../../bits/pool.js'
import type { ReadCursor } from '../../../bits/reader.js'
import { sameBytes } from '../../../bits/runs.js'
import type { BitString } from '../../../runtime/aside.js'
import { Job } from '../../../runtime/job.js'
import { decodeMessage, type ReadJob, type WriteJob } from '../../../runtime/message.js'
import { holds } from '../../../runtime/same.js'
import { hidesChildren, nodesIn } from '../../../schema/children.js'
import { traitsOf } from '../../../schema/conversions.js'
import { extentOf } from '../../../schema/measure.js'
import type { Node } from '../../../schema/node.js'
import { VALUE_READING, VALUE_WRITING } from '../../connection/values.js'
import { deltaReader } from '../../delta/steps.js'
import { isSentWhole } from '../../delta/whole.js'

/** The bits of a field that has no lanes. A block never changes, so it is safe as a baseline. */
export type Block = BitString

/** By the field's index. */
export type Blocks = readonly (Block | undefined)[]

// The forms of a block's change.
export const WHOLE_BLOCK = 0
/** A delta of the values, as `diff` makes one. */
export const VALUE_DELTA = 1
/** Runs of the baseline's bits, and new bits between them. */
export const BIT_DELTA = 2

/** A block no larger than this is always sent whole. */
export const MAX_PLAIN_BITS = 64
export const SIZE_ORDER = 3

/** Turns one field's values into blocks and back. Its methods throw a `Fault`. */
export class BlockFormat {
  readonly minBits: number
  readonly isFixed: boolean
  /** Whether a change starts with a code for its form: whole, value delta or bit delta. */
  readonly hasForms: boolean
  /** False for a field whose value the client may refuse, since a value delta needs its baseline decoded. */
  readonly hasValueDeltas: boolean
  private readonly writing: WriteJob<unknown>
  private readonly reading: ReadJob<Block, unknown>
  private readonly patching: ReadJob<readonly [delta: Block, baseline: unknown], unknown>

  constructor(readonly node: Node) {
    const { minBits, maxBits } = extentOf(node)
    this.minBits = minBits
    this.isFixed = minBits === maxBits
    this.hasForms = maxBits > MAX_PLAIN_BITS
    this.hasValueDeltas = this.hasForms && !isSentWhole(node) && !nodesIn(node).some(mayDifferAtClient)
    this.writing = new Job((backend) => backend.writerOf(node))
    this.reading = new Job((backend) => {
      const read = backend.readerOf(node)
      return (reader, block) => read(endingWith(reader, block))
    })
    this.patching = new Job((backend) => {
      const patch = deltaReader(node, backend)
      return (reader, [delta, baseline]) => patch(endingWith(reader, delta), baseline)
    })
  }

  /** Gives `last` itself if it has the value's bits. */
  encode(value: unknown, last?: Block): Block {
    return blockOf(this.writing, value, last)
  }

  /** Gives a value that shares nothing with any other. */
  decode(block: Block): unknown {
    return decodeMessage(this.reading, block, block.bytes, VALUE_READING, usedUp)
  }

  /** Applies a value delta. */
  patch(baseline: unknown, delta: Block): unknown {
    return decodeMessage(this.patching, [delta, baseline], delta.bytes, VALUE_READING, usedUp)
  }
}

export function areSameBlocks(a: Block | undefined, b: Block | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && a.bits === b.bits && sameBytes(a.bytes, b.bytes))
}

export function blockOf<A>(job: WriteJob<A>, value: A, last?: Block): Block {
  const writer = borrowWriter()
  try {
    writer.open(0, VALUE_WRITING)
    job.run(writer, value)
    return last && holds(writer, last) ? last : { bytes: writer.toBytes(), bits: writer.position }
  } finally {
    returnWriter(writer)
  }
}

/**
 * Whether decoding runs a user's function. The fingerprint does not cover functions, so the client's may differ from
 * the server's.
 */
function mayDifferAtClient(node: Node): boolean {
  if (node.kind === 'frame') return node.frame === 'transformed'
  if (node.kind !== 'map') return node.kind === 'custom' || (node.kind !== 'lazy' && hidesChildren(node))
  const { isOpaque, isTest } = traitsOf(node)
  return isOpaque === true || isTest === true || node.conversion === 'instance'
}

function endingWith(reader: ReadCursor, { bits }: Block): ReadCursor {
  reader.end = bits
  return reader
}

function usedUp(value: unknown, reader: ReadCursor): unknown {
  return reader.position === reader.end
    ? value
    : fail('protocol_violation', 'a value is shorter than its block')
}
