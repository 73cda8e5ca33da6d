import { fail } from '../bits/fault.js'
import { backendOf, LENGTH } from '../core/backend.js'
import { extentOf } from '../core/extent.js'
import { checkLength } from '../core/length.js'
import type { CustomNode, Node } from '../core/node.js'

// The two halves of a length of `withLengths`. Deltas, defaults and generators use parts of a codec without
// the frame around them. There is no tally then, and the length goes in front of its content like any other.

/** @internal One length, during one pass over one value. */
export interface Tally {
  /** What the slot holds. A writer's first pass does not know yet. */
  stored: number | undefined
  /** The slot has been passed. */
  placed: boolean
  /** The length of the content, once it has been met. */
  actual: number | undefined
}

interface Length {
  readonly name: string
  readonly stored: Node
  readonly tally: () => Tally | undefined
}

/** @internal Where the length is stored. */
export function slotNode({ name, stored, tally }: Length): CustomNode {
  const extent = { ...extentOf(stored), exact: true }
  return {
    kind: 'custom',
    description: { type: 'lengthSlot', name, parts: { length: stored } },
    extent,
    examples: [undefined],
    write(writer) {
      const own = tally()
      if (own) own.placed = true
      if (own?.stored === undefined) writer.putZeros(extent.minBits)
      else backendOf(writer).writerOf(stored, LENGTH)(writer, own.stored)
    },
    read(reader) {
      const own = tally()
      if (!own) return reader.skipBits(extent.minBits)
      const count = checkLength(backendOf(reader).readerOf(stored, LENGTH)(reader), 'unit', Infinity)
      own.placed = true
      own.stored = agreed(name, own.stored, count)
    },
  }
}

/** @internal Where the content asks for it. With no slot before it, as in a version that has none, it is 0. */
export function countNode({ name, stored, tally }: Length): CustomNode {
  return {
    kind: 'custom',
    description: { type: 'detachedLength', name },
    extent: { ...extentOf(stored), minBits: 0 },
    write(writer, count) {
      const own = tally()
      if (!own) return backendOf(writer).writerOf(stored, LENGTH)(writer, count)
      if (!own.placed && count !== 0) fail('invalid_value', `the slot of the length ${name} must come first`)
      own.actual = agreed(name, own.actual, count as number)
    },
    read(reader) {
      const own = tally()
      return own ? (own.actual ??= own.stored ?? 0) : backendOf(reader).readerOf(stored, LENGTH)(reader)
    },
  }
}

function agreed(name: string, earlier: number | undefined, count: number): number {
  if (earlier === undefined || earlier === count) return count
  return fail('wrong_length', `the length ${name} is ${count} here, but ${earlier} before`)
}
