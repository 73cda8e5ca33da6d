import { memoOf, type Memo } from '../schema/memo.js'
import type { Node } from '../schema/node.js'
import type { ReadStep, WriteStep } from './backend.js'

/** What the runtime has made for a node so far. All of it is made on first use. */
export interface Plan extends Memo {
  interpretedWrite?: WriteStep
  interpretedRead?: ReadStep
  warmingWrite?: WriteStep
  warmingRead?: ReadStep
  compiledWrite?: WriteStep
  compiledRead?: ReadStep
  /** How often the node has turned up in the middle of a call. */
  uses?: number
}

export function planOf(node: Node): Plan {
  return memoOf(node)
}
