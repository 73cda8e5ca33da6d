import { boundValue, setUndoably } from '../bits/ambient.js'
import type { BitCursor } from '../bits/cursor.js'
import { fail } from '../bits/fault.js'
import { putZeros } from '../bits/writer.js'
import { LENGTH } from '../runtime/backend.js'
import type { Engine } from '../runtime/engines.js'
import { backendOf } from '../runtime/warming.js'
import { checkLength } from '../schema/codes.js'
import { extentOf } from '../schema/measure.js'
import type { DetachedLengthNode, LengthSlotNode, NamedLength } from '../schema/node.js'

// The two nodes of a length of `withLengths`: its slot and its use. Deltas, defaults and generators run parts of a
// codec without the enclosing frame. There is no tally then, and the length is written as an ordinary prefix.

/** @internal The state of one length during one pass over a value. The frame binds it to its `NamedLength`. */
export interface Tally {
  /** What the slot holds. A writer's first pass does not know yet. */
  stored: number | undefined
  /** The slot has been passed. */
  placed: boolean
  /** The length of the content, once it has been met. */
  actual: number | undefined
}

/** @internal */
export const LENGTH_SLOT: Engine<LengthSlotNode> = {
  measure: ({ length }) => ({ ...length.stored.extent, exact: true }),
  writer:
    ({ length }) =>
    (writer) => {
      const own = tallyOf(length, writer)
      if (own) note(writer, own, 'placed', true)
      if (own?.stored === undefined) putZeros(writer, extentOf(length.stored).minBits)
      else backendOf(writer).writerOf(length.stored, LENGTH)(writer, own.stored)
    },
  reader:
    ({ length }) =>
    (reader) => {
      const own = tallyOf(length, reader)
      // When a writer reads back its first pass, the slot holds only placeholder zeros.
      if (!own || (own.placed && own.stored === undefined))
        return reader.skip(extentOf(length.stored).minBits)
      const count = checkLength(backendOf(reader).readerOf(length.stored, LENGTH)(reader), 'unit', Infinity)
      note(reader, own, 'stored', agreed(length, own.stored, count))
      note(reader, own, 'placed', true)
    },
}

/** @internal With no slot before it, as in a version that has none, the length is 0. */
export const DETACHED_LENGTH: Engine<DetachedLengthNode> = {
  measure: ({ length }) => ({ ...length.stored.extent, minBits: 0 }),
  writer:
    ({ length }) =>
    (writer, count) => {
      const own = tallyOf(length, writer)
      if (!own) return backendOf(writer).writerOf(length.stored, LENGTH)(writer, count)
      if (!own.placed && count !== 0)
        fail('invalid_value', `the slot of the length ${length.name} must come first`)
      note(writer, own, 'actual', agreed(length, own.actual, count as number))
    },
  reader:
    ({ length }) =>
    (reader) => {
      const own = tallyOf(length, reader)
      if (!own) return backendOf(reader).readerOf(length.stored, LENGTH)(reader)
      note(reader, own, 'actual', own.actual ?? own.stored ?? 0)
      return own.actual
    },
}

function tallyOf(length: NamedLength, cursor: BitCursor): Tally | undefined {
  return boundValue(cursor.ambient, length) as Tally | undefined
}

function note<K extends keyof Tally>(cursor: BitCursor, tally: Tally, key: K, value: Tally[K]): void {
  if (tally[key] !== value) setUndoably(cursor.ambient, tally, key, value)
}

function agreed({ name }: NamedLength, earlier: number | undefined, count: number): number {
  if (earlier === undefined || earlier === count) return count
  return fail('wrong_length', `the length ${name} is ${count} here, but ${earlier} before`)
}
