import type { Extent } from './extent.js'
import type { Node, ReadStep, WriteStep } from './node.js'

/** What has been worked out about a node so far. Everything in it is made on first use. */
export class Plan {
  extent: Extent | undefined = undefined
  interpretedWrite: WriteStep | undefined = undefined
  interpretedRead: ReadStep | undefined = undefined
  warmingWrite: WriteStep | undefined = undefined
  warmingRead: ReadStep | undefined = undefined
  compiledWrite: WriteStep | undefined = undefined
  compiledRead: ReadStep | undefined = undefined
  uses = 0
  worthCompiling: boolean | undefined = undefined

  constructor(readonly node: Node) {}
}

/**
 * The plan lives on its node: a `WeakMap` is slow when `bind` makes new nodes for every message.
 * A node copied with a spread carries the original's plan, hence the check of its owner.
 */
export function planOf(node: Node): Plan {
  return node.plan?.node === node ? node.plan : (node.plan = new Plan(node))
}
