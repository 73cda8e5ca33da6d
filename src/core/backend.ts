import type { BitCursor } from '../bits/cursor.js'
import type { Node, ReadStep, WriteStep } from './node.js'

/** Where a child sits in its parent: a field's key or a case's name, or one of these parts. */
export type Slot = string | number | { readonly part: 'item' | 'length' | 'tag' }

export const ITEM: Slot = { part: 'item' }
export const LENGTH: Slot = { part: 'length' }
export const TAG: Slot = { part: 'tag' }

/**
 * Supplies the steps for a node's children. The interpreter's builders take one as a parameter, so the same
 * builders serve the interpreter, the parts that the compiler does not inline, and the inspector.
 */
export interface Backend {
  readonly writerOf: (node: Node, slot?: Slot) => WriteStep
  readonly readerOf: (node: Node, slot?: Slot) => ReadStep
}

/** The back end of the call in progress, for a node's function that runs another node. */
export function backendOf(cursor: BitCursor): Backend {
  return cursor.backend as Backend
}
