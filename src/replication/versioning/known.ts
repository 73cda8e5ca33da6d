import { fail, show } from '../../bits/fault.js'
import type { Description, Node } from '../../core/node.js'

/** @internal The description of a frame that `versioned` makes. */
export interface VersionedDescription extends Description {
  readonly type: 'versioned'
  /** Ascending. */
  readonly versions: readonly number[]
  readonly acceptsNewer: boolean
  readonly parts: { readonly header?: Node }
}

/** @internal */
export function isVersioned(description: Description): description is VersionedDescription {
  return description.type === 'versioned'
}

/** @internal The version that a part takes on from the one in force, where no header tells it. */
export function versionTaken(
  { versions, parts }: VersionedDescription,
  inForce: number | undefined,
  isNested: boolean,
): number {
  if (inForce === Infinity || (isNested && parts.header)) return versions.at(-1)!
  // The enclosing part has checked its version, and may go on to ones at which this part does not change.
  if (isNested ? inForce! >= versions[0]! : versions.includes(inForce!)) return inForce!
  return unknownVersion(inForce, versions)
}

/** @internal */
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
