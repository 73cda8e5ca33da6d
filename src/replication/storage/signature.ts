import { isFault } from '../../bits/fault.js'
import { nodesIn, withChildren } from '../../schema/children.js'
import { setsVersion, type VersionedNode } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'
import { branchAt, unknownVersion } from '../../schema/versions.js'
import { describeNode, fingerprintOf } from '../versioning/layout.js'
import { pinnedNode } from '../versioning/scope.js'

/** Identifies the layout that a codec had when it was stored. Adding later versions to the codec does not change it. */
export interface Signature {
  readonly version: number
  /** The versions of the parts that have a header of their own, in the order of the definition. */
  readonly partVersions: readonly number[]
  /** Of the layout at these versions. */
  readonly fingerprint: string
}

/** `stated` is the version that the game says it is at. */
export function signatureOf(node: Node, stated: number | undefined): Signature {
  const version = Math.max(versionsNamedBy(node).at(-1) ?? 0, stated ?? 0)
  const partVersions: number[] = []
  const fingerprint = fingerprintAt(node, version, ({ versions }) => {
    partVersions.push(versions.at(-1)!)
    return versions.at(-1)!
  })
  return { version, partVersions, fingerprint }
}

/** The version at which today's codec reads what was stored, or `undefined` if it has no such layout. */
export function versionToRead(node: Node, stored: Signature, isStated: boolean): number | undefined {
  const named = versionsNamedBy(node)
  const newest = named.at(-1) ?? 0
  // A later version may have the same layout, and mean something else by it.
  if (!isStated && named.length > 0 && stored.version > newest) return undefined
  // A codec that had no versions may since have been made the first of several, under any number.
  const candidates = [stored.version, ...named.filter((version) => version > stored.version)]
  const found = candidates.find((version) => matches(node, version, stored))
  // It was written at the newest version, which to a `custom` or `bind` part may be higher than any named version.
  return found === newest && !isStated ? Infinity : found
}

function matches(node: Node, version: number, { partVersions, fingerprint }: Signature): boolean {
  let part = 0
  try {
    return fingerprintAt(node, version, () => partVersions[part++] ?? -1) === fingerprint
  } catch (thrown) {
    if (isFault(thrown) && thrown.code === 'unknown_version') return false
    throw thrown
  }
}

/** Ascending. Parts that set their own version are left out. */
function versionsNamedBy(root: Node): number[] {
  const inherits = (node: Node): boolean => !hasHeader(node) && versionSetBy(node) === undefined
  const named = nodesIn(root, inherits).flatMap((node) => {
    if (node.kind === 'select') return node.since
    return node.kind === 'frame' && node.frame === 'versioned' && !node.header ? node.versions : []
  })
  return [...new Set(named)].sort((a, b) => a - b)
}

function hasHeader(node: Node): boolean {
  return node.kind === 'frame' && node.frame === 'versioned' && node.header !== undefined
}

function versionSetBy(node: Node): number | undefined {
  if (node.kind !== 'frame') return undefined
  if (node.frame === 'atVersion') return node.version
  return node.frame === 'options' && setsVersion(node) ? node.options.version : undefined
}

/** `describeNode` takes one version for the whole. This first gives each part with a header its own. */
function fingerprintAt(root: Node, rootVersion: number, versionOf: (part: VersionedNode) => number): string {
  const ancestors: { readonly node: Node; readonly version: number; pinned?: Node }[] = []

  function pin(node: Node, version: number): Node {
    if (node.kind === 'lazy') {
      const target = node.target()
      const ancestor = ancestors.find((each) => each.node === target && each.version === version)
      return ancestor ? { ...node, target: () => ancestor.pinned! } : pin(target, version)
    }
    ancestors.push({ node, version })
    const pinned = pinParts(node, version)
    return (ancestors.pop()!.pinned = pinned)
  }

  function pinParts(node: Node, version: number): Node {
    if (node.kind === 'select') return pin(node.branches[branchAt(node.since, version)]!, version)
    if (node.kind !== 'frame' || node.frame !== 'versioned')
      return withChildren(node, (child) => pin(child, versionSetBy(node) ?? version))
    if (!node.header)
      return version >= node.versions[0]! ? pin(node.child, version) : unknownVersion(version, node.versions)
    const own = versionOf(node)
    return pinnedNode({ ...node, child: pin(node.child, own) }, own, false)
  }

  return fingerprintOf(describeNode(pin(root, rootVersion), rootVersion))
}
