import type { Ambient } from '../../bits/ambient.js'
import { existsAt, nodeAt } from '../../schema/versions.js'
import type { AnyComponent, ComponentField } from './definition.js'

/** A field with the node that it has in one version. */
export interface LayoutField extends ComponentField {
  /** Its place among all the declared fields. */
  readonly index: number
}

/**
 * A component's fields in one version. Fields that later versions added are left out, so the layout is the same as
 * before they were declared. Senders, receivers and worlds all start from it.
 */
export interface UpdateLayout {
  /** All the declared fields. */
  readonly all: readonly LayoutField[]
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
    all,
    fields,
    absent: all.filter(({ node }) => !existsAt(node, version)),
    isCounted,
    headerBits: isCounted ? COUNT_BITS : maskBits,
  }
}

export function wordsFor(bits: number): number {
  return (bits + 31) >>> 5
}

/** So many bits, cut into whole words and a last one that may be shorter. */
export function wordWidths(bits: number): number[] {
  return Array.from({ length: wordsFor(bits) }, (_, index) => Math.min(bits - index * 32, 32))
}

/**
 * Memoizes `build` for each component and version, since a game may have thousands of objects of each. If the result
 * depends on other ambient state, `keyOf` must include it.
 */
export function perLayout<V>(
  build: (layout: UpdateLayout, ambient: Ambient) => V,
  keyOf: (ambient: Ambient) => unknown = ({ version }) => version,
): (component: AnyComponent, ambient: Ambient) => V {
  const built = new WeakMap<AnyComponent, Map<unknown, V>>()
  return (component, ambient) => {
    let byKey = built.get(component)
    if (!byKey) built.set(component, (byKey = new Map()))
    const key = keyOf(ambient)
    if (!byKey.has(key)) byKey.set(key, build(layoutAt(component, ambient.version), ambient))
    return byKey.get(key)!
  }
}
