import type { BitCursor } from '../bits/cursor.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import type { Engines } from './engines.js'

export type WriteStep = (writer: WriteCursor, value: unknown) => void
export type ReadStep = (reader: ReadCursor) => unknown
/** A read step or a write step. */
export type Step<C extends BitCursor> = (cursor: C, value?: unknown) => unknown

/** Slots for children that are not named fields. They are symbols so that they cannot collide with a field's name. */
export const ITEM = /* @__PURE__ */ Symbol.for('item')
export const LENGTH = /* @__PURE__ */ Symbol.for('length')
export const TAG = /* @__PURE__ */ Symbol.for('tag')

/** Where a child sits in its parent: a field's key, a case's name, or one of the parts above. */
export type Slot = string | number | symbol

/**
 * Supplies the steps for a node's children. The interpreter's builders take one as a parameter, so the same
 * builders serve the interpreter, the parts that the compiler does not inline, and the inspector.
 */
export interface Backend {
  readonly engines: Engines
  readonly writerOf: (node: Node, slot?: Slot) => WriteStep
  readonly readerOf: (node: Node, slot?: Slot) => ReadStep
  /**
   * For decoding a stream, which retries when input runs out: runs a step once, and reuses its result on the retries.
   */
  readonly once?: (reader: ReadCursor, step: ReadStep) => unknown
  /** For the inspector: labels what a `custom` codec reads during `work`. */
  readonly within?: <R>(key: string | number, work: () => R) => R
  /** For the inspector: `onDemand` blocks are decoded at once, so that it can show them. */
  readonly readsAll?: true
}
