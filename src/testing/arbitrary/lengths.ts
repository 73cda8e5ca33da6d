import fc from 'fast-check'
import { countRange } from '../../schema/measure.js'
import type { Node } from '../../schema/node.js'
import { noValues, orRefusal, receivedIn } from './accepted.js'
import { among } from './favouring.js'
import type { Scope } from './scope.js'

/** The lengths that a list, a string or bytes may have. */
export interface Lengths {
  readonly min: number
  readonly max: number
  /** The allowed lengths in rising order, if not every length in the range is valid. */
  readonly only?: readonly number[]
}

/** How many items a list has beyond its minimum, by the number of lists around it. */
const USUAL_EXTRA = [10, 5, 3, 2]
/** A maximum length up to this is sometimes generated. */
const LONGEST_EDGE = 300
const LONGEST_PROBED = 1024

export function prefixLengths(prefix: Node, maxLength: number, scope: Scope): Lengths {
  if (prefix.kind === 'detachedLength') {
    const { sharedLength = 0, size } = scope.place
    const min = Math.min(sharedLength, maxLength)
    return { min, max: sharedLength > 0 || size === 'least' ? min : maxLength }
  }
  const { min, max } = countRange(prefix)
  if (prefix.kind === 'int' || prefix.kind === 'varint') return { min, max: Math.min(max, maxLength) }
  const all = Array.from({ length: Math.min(maxLength, LONGEST_PROBED) + 1 }, (_, count) => count)
  const only = all.filter((count) => orRefusal(() => receivedIn(scope, prefix, count)) === count)
  if (only.length === 0) throw noValues(scope, `its length can be nothing from 0 to ${all.length - 1}`)
  return { min: only[0]!, max: only.at(-1)!, only }
}

/** Arrays of these lengths: mostly short, but sometimes of the maximum length, or of one at which a varint grows. */
export function runsOf<T>(item: fc.Arbitrary<T>, lengths: Lengths, scope: Scope): fc.Arbitrary<T[]> {
  const { min, only } = lengths
  const max = Math.max(min, Math.min(lengths.max, scope.probe.ambient.maxItems))
  const { size, nesting, depth } = scope.place
  const extra = { full: USUAL_EXTRA[nesting] ?? 2, small: 2, least: 0 }[size]
  const usualMax = only ? only[Math.min(extra, only.length - 1)]! : min + extra
  const usual = fc.array(item, { minLength: min, maxLength: Math.min(usualMax, max), size: 'max' })
  const edges = (max <= LONGEST_EDGE ? [max] : [33, 127, 128]).filter((edge) => edge > usualMax)
  const ofLength = (length: number): fc.Arbitrary<T[]> =>
    fc
      .tuple(
        among(fc.integer({ min, max: length }), fc.constant(length)),
        fc.array(item, { minLength: length, maxLength: length }),
      )
      .map(([kept, items]) => items.slice(0, kept))
  const runs =
    size === 'full' && nesting + depth === 0 && edges.length > 0
      ? fc.oneof({ arbitrary: usual, weight: 15 }, fc.oneof(...edges.map(ofLength)))
      : usual
  return only ? runs.map((items) => cutToFit(items, lengths)) : runs
}

export function cutToFit<T>(items: T[], { max, only }: Lengths): T[] {
  return items.slice(0, only ? only.filter((count) => count <= items.length).at(-1) : max)
}
