import type { WriteCursor } from '../bits/writer.js'
import type { CustomNode, MapNode, Node } from '../schema/node.js'

/** What `JSON.parse` gives, and `JSON.stringify` writes without loss. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

/** @internal */
export type JsonObject = { [key: string]: Json }

/** @internal How the values of one node look in JSON. Both functions fail by throwing a `Fault`. */
export interface Form {
  readonly toJson: (value: unknown, walk: Walk) => Json
  readonly fromJson: (json: unknown, walk: Walk) => unknown
}

/** @internal */
export type FormOf = (node: Node) => Form

/** @internal A hook around each function that rebuilds a value from its inner value, or from its bytes. */
export type OnRebuild = (
  node: MapNode | CustomNode,
  inner: unknown,
  rebuild: () => unknown,
  cursor: WriteCursor,
) => unknown

/** @internal The state of one conversion. */
export interface Walk {
  /** Nothing is written to it. It carries the version, the limits and the contexts, which the nodes' functions need. */
  readonly cursor: WriteCursor
  /** Keys that a union keeps in the same object as its case's fields. The case must not report them as unknown. */
  readonly tags: { readonly owner: unknown; readonly key: string }[]
  /** Objects that turned out to hold something other than plain data. */
  readonly notPlain: WeakSet<object>
  /** Set on a second, slower pass over refused JSON, which encodes each part to find the first one at fault. */
  readonly explains?: boolean
  /** Lets `checkLaws` tell a wrong form from a user's function that does not round-trip. */
  readonly onRebuild?: OnRebuild
}

/** @internal Thrown for a value that encodes, but that no JSON can stand for. */
export interface FormlessFault {
  readonly isFormless?: true
}

/** @internal Runs a step that may fail, and then gives `undefined` and leaves the walk as it was. */
export function orUndefined<R>({ cursor, tags }: Walk, step: () => R): R | undefined {
  const { ambient, depth } = cursor
  const tagCount = tags.length
  try {
    return step()
  } catch {
    Object.assign(cursor, { ambient, depth })
    tags.length = tagCount
    return undefined
  }
}
