import type { BitCursor } from '../bits/cursor.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import type { Engines } from './engines.js'

export type WriteStep = (writer: WriteCursor, value: unknown) => void
export type ReadStep = (reader: ReadCursor) => unknown
/** Either of the two. */
export type Step<C extends BitCursor> = (cursor: C, value?: unknown) => unknown

/** The parts of a node that hold none of its fields. They are symbols so that no field's name can be taken for one. */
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
  /** In a back end that resumes after running out of input: runs a step once, and repeats its result on later tries. */
  readonly once?: (reader: ReadCursor, step: ReadStep) => unknown
  /** In the inspector's: names what a `custom` codec reads during `work`. */
  readonly within?: <R>(key: string | number, work: () => R) => R
  /** The inspector shows every part, so none may be left for later. */
  readonly readsAll?: true
}
