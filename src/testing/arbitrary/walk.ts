import fc from 'fast-check'
import { branchAt, checkObject } from '../../core/codes.js'
import type { FrameNode, MapNode, Node, UnionNode } from '../../core/node.js'
import { accepted, checkWrites, fitting, noValues } from './accepted.js'
import { crossingsOf } from './least.js'
import { listValues } from './lists.js'
import { floats, gridNumbers, integers } from './numbers.js'
import { opaqueValues, readValues } from './opaque.js'
import type { Scope, Values } from './scope.js'
import { structValues } from './structs.js'

export function valuesOf(node: Node, scope: Scope): Values {
  const given = scope.overrides.get(node)
  if (given) return fitting(node, scope, () => given)
  switch (node.kind) {
    case 'int':
      return integers(node, scope.place.size)
    case 'float':
      return floats(node)
    case 'grid':
      return gridNumbers(node)
    case 'table':
      return fc.constantFrom(...node.values)
    case 'packed':
    case 'custom':
      return opaqueValues(node, scope)
    case 'struct':
      return structValues(node, scope)
    case 'list':
      return listValues(node, scope)
    case 'union':
      return unionValues(node, scope)
    case 'map':
      return mapValues(node, scope)
    case 'frame':
      return frameValues(node, scope)
    case 'select':
      return scope.valuesOf(node.branches[branchAt(node, scope.probe.version)]!)
    case 'lazy':
      if (crossingsOf(node) === Infinity) throw noValues(scope, 'its recursion never ends')
      return scope.deeper().valuesOf(node.target())
  }
}

function unionValues({ cases, by }: UnionNode, scope: Scope): Values {
  // Shrinking moves toward the first case, so those that end soonest go first.
  const ranked = cases

    .map(({ name, node }) => ({ name, node, crossings: crossingsOf(node) }))
    .sort((a, b) => a.crossings - b.crossings)
  const open = ranked.filter(({ crossings }) => !scope.isEnding || crossings === ranked[0]!.crossings)
  const values = open.map(({ name, node }) => {
    const given =
      by.rule === 'key' &&
      overriddenFrame(node, scope)?.map((value) => ({ [by.key]: name, ...checkObject(value) }))
    return given ? fitting(node, scope, () => given) : scope.valuesOf(node)
  })
  return fc.oneof({ withCrossShrink: true }, ...values)
}

/** `tagged` copies a case's frame to add the key, and the copy keeps the original's functions. */
function overriddenFrame(node: Node, { overrides }: Scope): Values | undefined {
  if (node.kind !== 'frame') return undefined
  return [...overrides].find(([other]) => other.kind === 'frame' && other.write === node.write)?.[1]
}

function frameValues(node: FrameNode, scope: Scope): Values {
  const probe = scope.probe.inside(node)
  const contents = (each: Scope): Values => {
    const inner = each.with({ probe })
    if (node.description.type !== 'withLengths') return inner.valuesOf(node.child)
    // With 0, each content has a length of its own.
    const shared = inner.isEnding ? [0] : [0, 0, 1, 2, 5]
    return fc.oneof(...shared.map((sharedLength) => inner.with({ sharedLength }).valuesOf(node.child)))
  }
  return fitting(node, scope, contents, () => readValues(node, scope))
}

function mapValues(node: MapNode, scope: Scope): Values {
  const convert = (inner: unknown): unknown =>
    checkWrites(
      node,
      scope.probe.reading((reader) => node.decode(inner, reader)),
      scope,
    )
  return accepted(scope, (each) => each.valuesOf(node.child), convert)
}
