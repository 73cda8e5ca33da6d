import type { BitCursor } from '../../bits/cursor.js'
import { demand, show } from '../../bits/fault.js'
import { FRAME } from '../../core/engines.js'
import type { FrameNode, Node } from '../../core/node.js'

/** @internal Runs a step under another version. After a failure, `attempt` puts the cursor back. */
export function underVersion<C extends BitCursor, R>(
  cursor: C,
  version: number,
  scopes: number,
  step: (cursor: C, value: unknown) => R,
  value?: unknown,
): R {
  const { activeVersion, versionScopes } = cursor
  cursor.activeVersion = version
  cursor.versionScopes = scopes
  const result = step(cursor, value)
  cursor.activeVersion = activeVersion
  cursor.versionScopes = versionScopes
  return result
}

/** @internal With no `scopes`, the child takes the version as it would take the call's. */
export function pinnedNode(child: Node, version: number, scopes: number): FrameNode {
  return {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'atVersion', version },
    setsVersion: true,
    child,
    extent: (extent) => extent,
    write: (writer, value, writeChild) => underVersion(writer, version, scopes, writeChild, value),
    read: (reader, readChild) => underVersion(reader, version, scopes, readChild),
  }
}

/** @internal */
export function checkVersion(version: number, caller: string): number {
  const isVersion = Number.isSafeInteger(version) && version >= 0
  demand(isVersion, caller, `a version is an integer of at least 0, got ${show(version)}`)
  return version
}
