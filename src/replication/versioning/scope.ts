import { demand, show } from '../../bits/fault.js'
import { runBy } from '../../runtime/engines.js'
import { SCOPE } from '../../runtime/frames.js'
import type { Node } from '../../schema/node.js'

/** @internal Unless it `isVersioned`, the child takes the version as it would take the call's. */
export function pinnedNode(child: Node, version: number, isVersioned: boolean): Node {
  return runBy(SCOPE, { kind: 'frame', frame: 'atVersion', child, version, isVersioned })
}

/** @internal */
export function checkVersion(version: number, caller: string): number {
  const isVersion = Number.isSafeInteger(version) && version >= 0
  demand(isVersion, caller, `a version is an integer of at least 0, got ${show(version)}`)
  return version
}
