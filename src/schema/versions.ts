import type { Ambient } from '../bits/ambient.js'
import { fail, show } from '../bits/fault.js'
import type { VersionedNode } from './frames.js'
import type { Node, SelectNode } from './node.js'

/** The index of the branch that serves a version. */
export function branchAt(since: readonly number[], version: number | undefined): number {
  if (typeof version !== 'number' || Number.isNaN(version)) {
    fail('unknown_version', `a version is needed: the layout changes at ${since.join(', ')}`)
  }
  let index = 0
  while (index < since.length && version >= since[index]!) index++
  return index
}

/** What a node is at a version. With none, a node that depends on one throws a `Fault`. */
export function nodeAt(node: Node, version: number | undefined): Exclude<Node, SelectNode> {
  return node.kind === 'select' ? nodeAt(node.branches[branchAt(node.since, version)]!, version) : node
}

/** Whether a field is on the wire at a version. */
export function existsAt(field: Node, version: number | undefined): boolean {
  const node = nodeAt(field, version)
  return node.kind !== 'map' || (node.conversion !== 'absent' && existsAt(node.child, version))
}

/**
 * The version that a `versioned` codec with no header uses, given the version of the call or of the codec around it.
 */
export function versionTaken(
  { versions, header }: VersionedNode,
  { version, isVersioned }: Pick<Ambient, 'version' | 'isVersioned'>,
): number {
  if (version === Infinity || (isVersioned && header)) return versions.at(-1)!
  // The enclosing codec has checked the version. It may be newer than this codec's last, which then still applies.
  if (isVersioned ? version! >= versions[0]! : versions.includes(version!)) return version!
  return unknownVersion(version, versions)
}

export function unknownVersion(version: unknown, versions: readonly number[]): never {
  const problem = version === undefined ? 'a version is needed' : `version ${show(version)} is unknown`
  return fail('unknown_version', `${problem} (known versions: ${inRuns(versions)})`)
}

/** Such as `1, 2, 5 to 9`. */
function inRuns(versions: readonly number[]): string {
  const runs: number[][] = []
  for (const version of versions) {
    if (runs.at(-1)?.at(-1) === version - 1) runs.at(-1)!.push(version)
    else runs.push([version])
  }
  return runs.map((run) => (run.length > 3 ? `${run[0]} to ${run.at(-1)}` : run.join(', '))).join(', ')
}
