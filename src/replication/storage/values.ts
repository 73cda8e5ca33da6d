import { fail } from '../../bits/fault.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { BitString } from '../../runtime/aside.js'
import { Job } from '../../runtime/job.js'
import { decodeMessage, type ReadJob, type WriteJob } from '../../runtime/message.js'
import type { Node } from '../../schema/node.js'
import { DecodeCheck } from '../connection/decode-check.js'
import { asWorldFault, VALUE_READING } from '../connection/values.js'
import { pinnedNode } from '../versioning/scope.js'
import { blockOf } from '../world/blocks/block.js'

/** Gives the bits that a codec writes for a value, or `last` itself if they are the same. Throws a `Fault`. */
export type ValueWriter = (value: unknown, last?: BitString) => BitString

/** Gives a value that shares nothing with any other. Throws a `Fault`. */
export type ValueReader = (stored: BitString) => unknown

// Kept by node, so that saving again compiles nothing.
const writers = /* @__PURE__ */ new WeakMap<Node, ValueWriter>()
const readers = /* @__PURE__ */ new WeakMap<Node, Map<number, ValueReader>>()

/** Writes the newest version. It refuses a value that would not decode, which would spoil the whole file. */
export function valueWriter(node: Node): ValueWriter {
  let write = writers.get(node)
  if (write) return write
  const job: WriteJob<unknown> = new Job((backend) => backend.writerOf(node))
  const { isNeeded } = new DecodeCheck(node)
  write = (value, last) => {
    try {
      const stored = blockOf(job, value, last)
      if (isNeeded && stored !== last) valueReader(node, Infinity)(stored)
      return stored
    } catch (thrown) {
      throw asWorldFault(thrown)
    }
  }
  writers.set(node, write)
  return write
}

export function valueReader(node: Node, version: number): ValueReader {
  if (!readers.has(node)) readers.set(node, new Map())
  const byVersion = readers.get(node)!
  if (!byVersion.has(version)) {
    const pinned = version === Infinity ? node : pinnedNode(node, version, true)
    const job: ReadJob<number, unknown> = new Job((backend) => {
      const read = backend.readerOf(pinned)
      return (reader, bits) => {
        reader.end = bits
        return read(reader)
      }
    })
    byVersion.set(version, ({ bytes, bits }) => decodeMessage(job, bits, bytes, VALUE_READING, usedUp))
  }
  return byVersion.get(version)!
}

function usedUp(value: unknown, { position, end }: ReadCursor): unknown {
  return position === end ? value : fail('trailing_data', 'the stored value is longer than its codec reads')
}
