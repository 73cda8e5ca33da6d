import { isCodecError } from '../../bits/fault.js'
import { fingerprintOf } from '../../replication/versioning/fingerprint.js'
import type { Layout } from '../../replication/versioning/index.js'
import { diffLines } from './diff.js'
import { ANY_VERSION, layoutAt, outermostVersioned, withoutNewVersions, type Layouts } from './layouts.js'
import { formatRow, outline } from './outline.js'
import type { Subject } from './subjects.js'

/** A locked layout that the codec no longer has. */
export interface Change {
  readonly headline: string
  readonly diff: readonly string[]
}

/** What would keep the payloads of the locked layouts from opening. New versions are no change. */
export function changesTo(subject: Subject, current: Layouts, locked: Layouts): Change[] {
  // A codec that had no versions may since have become the first of several.
  if (ANY_VERSION in locked) return compare('the layout', locked[ANY_VERSION]!, Object.values(current)[0]!)
  return releasedVersions(subject, current, locked).flatMap(([version, layout]) => {
    try {
      return compare(`version ${version}`, layout, layoutAt(subject, version))
    } catch (thrown) {
      if (!isCodecError(thrown) || thrown.code !== 'unknown_version') throw thrown
      return [{ headline: `version ${version} was removed`, diff: [] }]
    }
  })
}

/** Where no `versioned` lists the versions, the lock has only those at which the layout changes. */
function releasedVersions(subject: Subject, current: Layouts, locked: Layouts): [number, Layout][] {
  const listed = Object.keys(locked).map(Number)
  const unlisted = outermostVersioned(subject).length > 0 ? [] : Object.keys(current).map(Number)
  const between = unlisted.filter((version) => version > listed[0]! && version < listed.at(-1)!)
  return [...new Set([...listed, ...between])]
    .sort((a, b) => a - b)
    .map((version) => [version, locked[listed.findLast((each) => each <= version)!]!])
}

function compare(name: string, locked: Layout, current: Layout): Change[] {
  const comparable = withoutNewVersions(current, locked) as Layout
  if (fingerprintOf(comparable) === fingerprintOf(locked)) return []
  const [before, after] = [locked, comparable].map((layout) => outline(layout).map(formatRow))
  return [{ headline: `${name} has changed`, diff: diffLines(before!, after!) }]
}
