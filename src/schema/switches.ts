import { choice } from './extent.js'
import type { DependentField, KnownCases } from './node.js'

/** A field that is one of several known ones. */
export function switchField(key: string, settings: Omit<KnownCases, 'extent'>): DependentField {
  const { selector, cases, pick } = settings
  return {
    key,
    known: { ...settings, extent: cases.map(({ node }) => node.extent).reduce(choice) },
    choose: (previous) =>
      cases[pick(typeof selector === 'string' ? previous[selector] : selector(previous))]!,
  }
}

/** The primitives that a case's name may stand for: keys of an object are all strings. */
export function valuesNamed(name: string): unknown[] {
  const others = [Number(name), true, false, null, undefined, ...(/^-?\d+$/.test(name) ? [BigInt(name)] : [])]
  return [name, ...others.filter((value) => String(value) === name)]
}
