import type { Node } from '../schema/node.js'
import type { ReadStep, WriteStep } from './backend.js'
import type { ReadJob, WriteJob } from './message.js'

/** A node's cache of steps and compiled functions. Each is made on first use. */
export interface Plan {
  readonly node: Node
  interpretedWrite?: WriteStep
  interpretedRead?: ReadStep
  warmingWrite?: WriteStep
  warmingRead?: ReadStep
  compiledWrite?: WriteStep
  compiledRead?: ReadStep
  /** For public readers and writers. */
  writeJob?: WriteJob<unknown>
  readJob?: ReadJob<undefined, unknown>
  /** How often `bind` or a custom codec has used the node. See `warming.ts`. */
  uses?: number
}

/**
 * The plan is kept on its node, because a `WeakMap` is slow when `bind` makes new nodes for every message.
 * A node copied with a spread carries the original's plan, hence the check of its owner.
 */
export function planOf(node: Node & { plan?: Plan }): Plan {
  return node.plan?.node === node ? node.plan : (node.plan = { node })
}
