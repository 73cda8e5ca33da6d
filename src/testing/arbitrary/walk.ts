import fc from 'fast-check'
import { toIssue } from '../../bits/fault.js'
import { bigintRange, checkObject } from '../../schema/codes.js'
import { nodeIn } from '../../schema/contexts.js'
import type { FrameNode } from '../../schema/frames.js'
import type { ContextualNode, MapNode, Node, TableNode, UnionNode } from '../../schema/node.js'
import { branchAt } from '../../schema/versions.js'
import { accepted, checkWrites, fitting, noValues } from './accepted.js'
import { crossingsOf } from './least.js'
import { listValues, statefulValues } from './lists.js'
import { bigints, floats, gridNumbers, integers, unitVectors } from './numbers.js'
import { customValues, readValues } from './opaque.js'
import type { Scope, Values } from './scope.js'
import { structValues } from './structs.js'
import { byteArrays, charArrayValues, delimitedValues, strings, typedArrays } from './text.js'

export function valuesOf(node: Node, scope: Scope): Values {
  const given = scope.overrides.get(node)
  if (given) return fitting(node, scope, () => given)
  switch (node.kind) {
    case 'int':
    case 'varint':
      return integers(node, scope.place.size)
    case 'bigint':
    case 'bigVarint': {
      const { min, max } = bigintRange(node)
      return bigints(min, max, scope.place.size)
    }
    case 'float':
    case 'half':
      return floats(node)
    case 'grid':
      return gridNumbers(node)
    case 'table':
      return tableValues(node, scope)
    case 'packed':
      return unitVectors(node.packing.shape === 'rotation' ? 'xyzw' : 'xyz')
    case 'text':
      return strings(node, scope)
    case 'bytes':
      return byteArrays(node, scope)
    case 'delimited':
      return delimitedValues(node, scope)
    case 'charArray':
      return charArrayValues(node, scope)
    case 'typedArray':
      return typedArrays(node, scope)
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
    case 'kept':
      return fc.constant(undefined)
    case 'detachedLength':
    case 'custom':
      return customValues(node, scope)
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
      return scope.valuesOf(node.branches[branchAt(node.since, scope.probe.version)]!)
    case 'contextual':
      return scope.deeper().valuesOf(chosenIn(node, scope))
    case 'lazy':
      if (crossingsOf(node) === Infinity) throw noValues(scope, 'its recursion never ends')
      return scope.deeper().valuesOf(node.target())
  }
}

function tableValues({ values, codes, tag, open }: TableNode, scope: Scope): Values {
  const named = fc.constantFrom(...values)
  if (!open) return named
  return fc.oneof(
    named,
    scope.valuesOf(tag).map((code) => values[codes.indexOf(code as number)] ?? code),
  )
}

function chosenIn(node: ContextualNode, scope: Scope): Node {
  try {
    return nodeIn(node, scope.probe.ambient)
  } catch (thrown) {
    throw noValues(scope, toIssue(thrown).message)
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

/** `tagged` copies a case's frame to add the key. An override of the original still holds. */
function overriddenFrame(node: Node, { overrides }: Scope): Values | undefined {
  return node.kind === 'frame' && node.original ? overrides.get(node.original) : undefined
}

function frameValues(node: FrameNode, scope: Scope): Values {
  const probe = scope.probe.inside(node)
  const contents = (each: Scope): Values => {
    const inner = each.with({ probe })
    if (node.frame === 'stateful') return statefulValues(node, inner)
    if (node.frame !== 'withLengths') return inner.valuesOf(node.child)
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
