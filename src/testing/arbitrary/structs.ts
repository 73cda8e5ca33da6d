import fc from 'fast-check'
import { fail } from '../../bits/fault.js'
import { remember } from '../../runtime/interpreter/conditional.js'
import {
  hasKey,
  isDependent,
  type DependentField,
  type Field,
  type PlainField,
  type StructNode,
} from '../../schema/node.js'
import { valuesNamed } from '../../schema/switches.js'
import { fitting, orDeadEnd, orRefusal, receivedIn, Refusal } from './accepted.js'
import { crossingsOf, leastParts } from './least.js'
import type { Scope, Values } from './scope.js'

type Entry = readonly [field: PlainField, value: unknown]
type Entries = fc.Arbitrary<readonly Entry[] | Refusal>

/**
 * The most parts of a dependent field, by size. The lesser sizes use small integers, so a large field there is
 * deliberate.
 */
const MAX_PARTS = { full: 512, small: 2 ** 17, least: 2 ** 24 }
const MAX_DEPTH = 12

export function structValues(node: StructNode, scope: Scope): Values {
  const isPlain = !node.fields.some(isDependent)
  return isPlain ? candidates(node, scope) : fitting(node, scope, (each) => candidates(node, each))
}

function candidates(node: StructNode, scope: Scope): Values {
  const { fields } = node
  const lastDependent = fields.map(isDependent).lastIndexOf(true)
  let parts: Entries[] = []
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]!
    const base = overriddenBase(node, index, scope)
    if (base) {
      parts.push(
        fitting(base, scope, () => scope.overrides.get(base)!).map((value) => entriesOf(base, value, scope)),
      )
      index += base.fields.length - 1
    } else if (isDependent(field)) {
      parts = [withDependent(joined(parts), field, scope.deeper(), index < lastDependent)]
    } else parts.push(fieldEntries(field, scope, index < lastDependent, selections(field, fields, scope)))
  }
  return joined(parts).map((entries) => (entries instanceof Refusal ? entries : toValue(node, entries)))
}

/**
 * The overridden struct whose fields begin at `start`. `tagged`, `extend` and `bind` copy a struct's fields into a new
 * one, and its override still applies.
 */
function overriddenBase({ fields }: StructNode, start: number, scope: Scope): StructNode | undefined {
  return [...scope.overrides.keys()]
    .filter((node) => node.kind === 'struct')
    .filter(
      (node) => node.fields.length > 0 && node.fields.every((field, at) => field === fields[start + at]),
    )
    .sort((a, b) => b.fields.length - a.fields.length)[0]
}

function entriesOf({ fields }: StructNode, value: unknown, scope: Scope): Entry[] {
  const entries: Entry[] = []
  for (const field of fields) {
    const plain = isDependent(field) ? choose(field, entries, scope) : field
    entries.push([plain, (value as Record<string, unknown>)[field.key]])
  }
  return entries
}

function fieldEntries(
  field: PlainField,
  outer: Scope,
  mayBeLength: boolean,
  selections: readonly unknown[] = [],
): Entries {
  const scope = outer.at(field.key)
  const { node, byDefault, presence } = field
  const choices: Values[] = []
  if (presence === 'filler') choices.push(fc.constant(undefined))
  else {
    if (byDefault) choices.push(fc.constant(null).map(() => scope.probe.reading(byDefault.create)))
    if (!(byDefault && scope.isEnding && crossingsOf(node) > 0)) choices.push(scope.valuesOf(node))
    if (mayBeLength && scope.place.size === 'full') choices.push(scope.with({ size: 'small' }).valuesOf(node))
  }
  const values = choices.length === 1 ? choices[0]! : fc.oneof({ withCrossShrink: true }, ...choices)
  const weight = scope.isEnding ? 1000 : 4
  const favoured =
    selections.length === 0 ? values : fc.oneof({ arbitrary: fc.constantFrom(...selections), weight }, values)
  return favoured.map((value) => [[field, value]])
}

/** The values of a field that select a later field's cases. Random values would seldom match one. */
function selections(field: PlainField, fields: readonly Field[], scope: Scope): unknown[] {
  return fields.flatMap((later) => {
    if (!isDependent(later) || later.known?.selector !== field.key) return []
    const { cases } = later.known
    const least = Math.min(...cases.map(({ node }) => crossingsOf(node)))
    return cases
      .filter(({ node }) => !scope.isEnding || crossingsOf(node) === least)
      .flatMap(({ name }) => (name === undefined ? [] : valuesNamed(name)))
      .filter((value) => orRefusal(() => receivedIn(scope, field.node, value)) === value)
  })
}

function withDependent(earlier: Entries, field: DependentField, scope: Scope, mayBeLength: boolean): Entries {
  return earlier.chain((entries): Entries => {
    if (entries instanceof Refusal) return fc.constant(entries)
    const next = orRefusal(() => {
      const chosen = choose(field, entries, scope)
      const { size, depth } = scope.place
      const crossings = depth > MAX_DEPTH ? 0 : Math.min(crossingsOf(chosen.node), MAX_DEPTH)
      if (leastParts(chosen.node, crossings) > MAX_PARTS[size]) {
        fail('limit_exceeded', `${field.key} would be too large to generate`)
      }
      return fieldEntries(chosen, scope, mayBeLength)
    })
    return next instanceof Refusal ? fc.constant(next) : joined([fc.constant(entries), orDeadEnd(next)])
  })
}

function choose(field: DependentField, entries: readonly Entry[], { probe }: Scope): PlainField {
  return probe.writing((writer) => {
    const previous = {}
    for (const [earlier, value] of entries) remember(previous, earlier, value, writer)
    return field.choose(previous)
  })
}

function joined(parts: readonly Entries[]): Entries {
  return fc
    .tuple(...parts)
    .map((all) => all.find((part) => part instanceof Refusal) ?? (all as (readonly Entry[])[]).flat())
}

function toValue({ tuple }: StructNode, entries: readonly Entry[]): unknown {
  if (tuple) return entries.map(([, value]) => value)
  return Object.fromEntries(
    entries.filter(([field, value]) => hasKey(field, value)).map(([{ key }, value]) => [key, value]),
  )
}
