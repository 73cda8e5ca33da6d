import type { AnyComponent } from '../../replication/components/definition.js'
import { describeLayout, type Layout } from '../../replication/versioning/index.js'
import { nodesIn } from '../../schema/children.js'
import { callOf, setsVersion, type VersionedNode } from '../../schema/frames.js'
import { branchAt } from '../../schema/versions.js'
import { versionsOf } from '../../testing/versions/listed.js'
import type { Subject } from './subjects.js'

/** Layouts by version. */
export type Layouts = Readonly<Record<string, Layout>>

/** Stands for the version of a codec that takes none. */
export const ANY_VERSION = 'any'

/** What the lock file keeps of a subject. */
export function layoutsOf(subject: Subject): Layouts {
  const parts = outermostVersioned(subject)
  // Parts that each read their own header have no version in common.
  const isMixed = parts.length > 1 && parts.some(({ header }) => header)
  const versions = isMixed ? [] : versionsOf(callOf(subject.codec.node).root)
  if (versions.length === 0) return { [ANY_VERSION]: layoutAt(subject, undefined) }
  return Object.fromEntries(versions.map((version) => [version, layoutAt(subject, version)]))
}

/** The `versioned` parts that no other encloses. Without one, a codec takes any number for its version. */
export function outermostVersioned({ codec }: Subject): VersionedNode[] {
  return nodesIn(callOf(codec.node).root, (node) => !(node.kind === 'frame' && setsVersion(node))).filter(
    (node) => node.kind === 'frame' && node.frame === 'versioned',
  )
}

/** Throws `CodecError` for an unknown version. */
export function layoutAt({ codec, component }: Subject, version: number | undefined): Layout {
  const layout = splitVersions(describeLayout(codec, { version }), undefined) as Layout
  return component ? withPolicies(layout, component) : layout
}

/** An update's header and fields depend on the policies. Priority is the sender's own business. */
function withPolicies(struct: Layout, { compact, fields }: AnyComponent): Layout {
  const described = (struct.fields as readonly { key: string }[]).map((field) => {
    const { condition, target } = fields.find(({ key }) => key === field.key)!
    return { ...field, condition, target }
  })
  return { type: 'component', compact, fields: described }
}

/**
 * A nested part with a header of its own is described in all its versions at once, so a new one would change the
 * whole. This gives it a layout for each instead. `version` is that of the part that `json` is in.
 */
function splitVersions(json: unknown, version: number | undefined): unknown {
  if (typeof json !== 'object' || json === null) return json
  if (Array.isArray(json)) return json.map((item) => splitVersions(item, version))
  const { type, header, versions, layout, branches } = json as Layout
  if (type === 'versioned' && header && Array.isArray(versions)) {
    const each = (versions as number[]).map((own) => [own, splitVersions(layout, own)])
    return { type, header, versions: Object.fromEntries(each) }
  }
  if (version !== undefined && type === 'versioned' && !header) return splitVersions(layout, version)
  if (version !== undefined && type === 'byVersion') {
    const all = branches as readonly { from: number; layout: Layout }[]
    const since = all.slice(1).map(({ from }) => from)
    return splitVersions(all[branchAt(since, version)]!.layout, version)
  }
  const split = Object.fromEntries(
    Object.entries(json).map(([key, item]) => [key, splitVersions(item, version)]),
  )
  if (version === undefined || type !== 'struct') return split
  const fields = split.fields as readonly { layout: Layout; default?: string }[]
  // A field of a sparse struct has its mask bit in every version.
  return { ...split, fields: fields.filter((field) => field.layout.type !== 'absent' || 'default' in field) }
}

/** `current` without the versions that its nested parts have gained since `locked`. */
export function withoutNewVersions(current: unknown, locked: unknown): unknown {
  if (typeof current !== 'object' || current === null || typeof locked !== 'object' || locked === null)
    return current
  const old = locked as Record<string, unknown>
  if (Array.isArray(current)) return current.map((item, index) => withoutNewVersions(item, old[index]))
  const entries = Object.entries(current).map(([key, item]) => {
    if (key !== 'versions' || !old.versions) return [key, withoutNewVersions(item, old[key])]
    const known = Object.entries(item as Layouts).filter(([version]) => Object.hasOwn(old.versions!, version))
    return [key, withoutNewVersions(Object.fromEntries(known), old.versions)]
  })
  return Object.fromEntries(entries)
}
