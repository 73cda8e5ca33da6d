import { existsAt, nodeAt } from '../../schema/versions.js'
import type { AnyComponent, ComponentField } from './definition.js'

/** A field with the node that it has in one version. */
export interface LayoutField extends ComponentField {
  /** Its place among all the declared fields. */
  readonly index: number
}

/** A component as it is in one version, which is as it was before any later field was declared. */
export interface UpdateLayout {
  /** Mask bit i stands for `fields[i]`. */
  readonly fields: readonly LayoutField[]
  /** Those that the version does not have. */
  readonly absent: readonly LayoutField[]
  /** The header is a count of the fields, not a mask. */
  readonly isCounted: boolean
  readonly headerBits: number
}

export const COUNT_BITS = 8

/** Throws a `Fault` if a field needs a version and there is none. */
export function layoutAt(
  { fields: declared, compact }: AnyComponent,
  version: number | undefined,
): UpdateLayout {
  const all = declared.map(({ key, node, presence, condition, target, priority }, index): LayoutField => {
    // Spelled out, so that all fields have one hidden class.
    return { key, node: nodeAt(node, version), presence, condition, target, priority, index }
  })
  const fields = all.filter(({ node }) => existsAt(node, version))
  const isPlain = fields.every(({ condition, target }) => condition === 'always' && target === 'all')
  const isCounted = !compact && isPlain && fields.length < 2 ** COUNT_BITS
  const maskBits = compact ? fields.length : wordsFor(fields.length) * 32
  return {
    fields,
    absent: all.filter(({ node }) => !existsAt(node, version)),
    isCounted,
    headerBits: isCounted ? COUNT_BITS : maskBits,
  }
}

export function wordsFor(bits: number): number {
  return (bits + 31) >>> 5
}

/** Makes `build` run once for each component and version, since there may be thousands of objects of each. */
export function perLayout<V>(
  build: (layout: UpdateLayout) => V,
): (component: AnyComponent, version: number | undefined) => V {
  const built = new WeakMap<AnyComponent, Map<number | undefined, V>>()
  return (component, version) => {
    let byVersion = built.get(component)
    if (!byVersion) built.set(component, (byVersion = new Map()))
    if (!byVersion.has(version)) byVersion.set(version, build(layoutAt(component, version)))
    return byVersion.get(version)!
  }
}
