import { inVersion } from '../bits/ambient.js'
import { toFault } from '../bits/fault.js'
import type { VersionedNode } from '../schema/frames.js'
import type { Node, SelectNode } from '../schema/node.js'
import { branchAt, existsAt, nodeAt, versionTaken } from '../schema/versions.js'
import { OLD } from './conversions.js'
import { orUndefined, type Form, type FormlessFault, type FormOf, type Walk } from './form.js'
import { isMarked } from './keys.js'
import { bitsCheck } from './opaque.js'
import { scoped } from './scoped.js'

// A value has today's type whichever version it was read from, and so has its JSON.

export function selectForm(node: SelectNode, formOf: FormOf): Form {
  const forms = node.branches.map((branch, index) =>
    isGap(branch) ? gapForm(node, index, formOf) : formOf(branch),
  )
  const formAt = ({ cursor }: Walk): Form => forms[branchAt(node.since, cursor.version)]!
  return {
    toJson: (value, walk) => formAt(walk).toJson(value, walk),
    fromJson: (json, walk) => formAt(walk).fromJson(json, walk),
  }
}

function isGap(node: Node): boolean {
  return node.kind === 'map' && node.conversion === 'absent'
}

/**
 * The form of a `since` or `until` field in a version that lacks it. The value still has the field, so it is shown as
 * in a version that stores it.
 */
function gapForm({ since, branches }: SelectNode, gap: number, formOf: FormOf): Form {
  const field = branches[1 - gap]!
  const version = gap === 1 ? since[0]! - 1 : existsAt(field, Infinity) ? Infinity : since[0]!
  const { toJson, fromJson } = scoped(formOf(field), (outer) => inVersion(outer, version, true))
  return {
    toJson(value, walk) {
      try {
        return toJson(value, walk)
      } catch (thrown) {
        // The encoder drops the field without checking it, so it may hold anything.
        throw Object.assign(toFault(thrown), { isFormless: true } satisfies FormlessFault)
      }
    },
    fromJson,
  }
}

export function versionedForm(node: VersionedNode, formOf: FormOf): Form {
  const child = formOf(node.child)
  const taken = scoped(child, (outer) => inVersion(outer, versionTaken(node, outer), true))
  const newest = scoped(child, (outer) => inVersion(outer, node.versions.at(-1)!, true))
  const migrates = ({ cursor }: Walk): boolean => {
    const layout = nodeAt(node.child, versionTaken(node, cursor.ambient))
    return layout.kind === 'map' && layout.conversion === 'migration'
  }
  return {
    toJson(value, walk) {
      if (!migrates(walk)) return taken.toJson(value, walk)
      const hasSameBits = bitsCheck(node, value, walk)
      if (!hasSameBits) return newest.toJson(value, walk)
      // The newest layout may round more than the old one does. Then the old one is shown.
      const json = orUndefined(walk, () => {
        const json = newest.toJson(value, walk)
        return !isMarked(json, OLD) && hasSameBits(newest.fromJson(json, walk)) ? json : undefined
      })
      return json === undefined ? taken.toJson(value, walk) : json
    },
    fromJson: (json, walk) => (migrates(walk) && !isMarked(json, OLD) ? newest : taken).fromJson(json, walk),
  }
}
