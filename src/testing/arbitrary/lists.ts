import fc from 'fast-check'
import { fail } from '../../bits/fault.js'
import { identifier } from '../../combinators/keyed.js'
import { eachItem } from '../../combinators/stateful.js'
import type { StatefulNode } from '../../schema/frames.js'
import { isOpen, type ListNode } from '../../schema/node.js'
import { accepted, fitting, orDeadEnd, orRefusal, receivedIn, Refusal } from './accepted.js'
import { crossingsOf } from './least.js'
import { cutToFit, prefixLengths, runsOf, type Lengths } from './lengths.js'
import type { Scope, Values } from './scope.js'

export function listValues(node: ListNode, scope: Scope): Values {
  const alwaysFits = !isOpen(node.length) && !node.key
  return alwaysFits ? candidates(node, scope) : fitting(node, scope, (each) => candidates(node, each))
}

function candidates(node: ListNode, scope: Scope): Values {
  const { item, length, key } = node
  const inner = scope.at(0).with({ nesting: scope.place.nesting + 1 })
  const allowed = lengthsOf(node, scope)
  const mustEnd = scope.isEnding && crossingsOf(item) > 0
  const lengths = mustEnd ? { ...allowed, max: allowed.min } : allowed
  if (length.rule === 'lastItem') return endingWithLast(node, length.isLast, lengths, scope, inner)
  if (lengths.max === 0) return fc.constant(null).map(() => [])
  if (!key) return runsOf(inner.valuesOf(item), lengths, scope)
  // Duplicates are dropped, so a list with a minimum length is generated with extra items.
  const spare = lengths.min * 4 + 8
  const drawn = lengths.min === 0 ? lengths : { min: spare, max: spare }
  return runsOf(inner.valuesOf(item), drawn, scope).map((items) =>
    cutToFit(distinct(node, items, scope), lengths),
  )
}

/** Values of `arrayWithState`. Each item is drawn from the codec that the earlier items select. */
export function statefulValues(node: StatefulNode, scope: Scope): Values {
  const inner = scope
    .at(0)
    .deeper()
    .with({ nesting: scope.place.nesting + 1 })
  const allowed = lengthsOf(node.child as ListNode, scope)
  const longer = (items: unknown[] | Refusal): fc.Arbitrary<unknown[] | Refusal> => {
    if (items instanceof Refusal) return fc.constant(items)
    const next = orRefusal(() =>
      inner.valuesOf(scope.probe.writing((writer) => eachItem(node, items, writer)())),
    )
    if (next instanceof Refusal) return fc.constant(next)
    return orDeadEnd(next).map((item) => (item instanceof Refusal ? item : [...items, item]))
  }
  const lengths = scope.isEnding ? { ...allowed, max: allowed.min } : allowed
  return runsOf(fc.constant(0), lengths, scope.deeper()).chain((slots) =>
    slots.reduce(
      (items) => items.chain(longer),
      fc.constant(null).map((): unknown[] | Refusal => []),
    ),
  )
}

function endingWithLast(
  { item }: ListNode,
  isLast: (item: unknown) => boolean,
  { max }: Lengths,
  scope: Scope,
  inner: Scope,
): Values {
  const ends = (value: unknown): boolean => isLast(receivedIn(inner, item, value))
  const last = accepted(
    inner,
    (each) => each.valuesOf(item),
    (value) => (ends(value) ? value : fail('invalid_value', 'the item does not end the list')),
  )
  const others = runsOf(inner.valuesOf(item), { min: 0, max: Math.max(max - 1, 0) }, scope)
  return fc.tuple(others, last).map(([items, final]) => [...items.filter((value) => !ends(value)), final])
}

function distinct({ key }: ListNode, items: unknown[], { probe }: Scope): unknown[] {
  return probe.writing((writer) => {
    const identityOf = identifier(key!, writer)
    return [...new Map(items.map((item) => [identityOf(item), item])).values()]
  })
}

function lengthsOf({ length, maxLength }: ListNode, scope: Scope): Lengths {
  if (length.rule === 'fixed') return { min: length.count, max: length.count }
  return isOpen(length) ? { min: 0, max: maxLength } : prefixLengths(length.node, maxLength, scope)
}
