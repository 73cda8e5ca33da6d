import type { Extent } from './extent.js'
import type { Node } from './node.js'

/** What has been worked out about a node so far. The layers above add to it. */
export interface Memo {
  readonly node: Node
  extent?: Extent
}

/**
 * The memo is kept on its node, because a `WeakMap` is slow when `bind` makes new nodes for every message.
 * A node copied with a spread carries the original's memo, hence the check of its owner.
 */
export function memoOf(node: Node & { memo?: Memo }): Memo {
  return node.memo?.node === node ? node.memo : (node.memo = { node })
}
