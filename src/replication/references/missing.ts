import { boundValue, withBinding, type Ambient } from '../../bits/ambient.js'
import type { ReferenceResolver } from '../../bits/options.js'

/** An id that did not resolve, and the resolver that was asked. `codec.with` can give a part its own. */
export interface MissingReference {
  readonly id: number
  readonly resolver: ReferenceResolver | undefined
}

/** A string, so that every installed copy of the library has the same key. */
const MISSING = 'missing references'

/** Ambient state under which reads collect the references that they cannot resolve. */
export function collectingMissing(outer: Ambient): Ambient {
  return withBinding(outer, MISSING, [])
}

/** Adds an id to those being collected, if any are. A read that fails takes it out again. */
export function reportMissing(ambient: Ambient, id: number): void {
  const found = boundValue(ambient, MISSING) as MissingReference[] | undefined
  if (!found) return
  found.push({ id, resolver: ambient.references })
  ambient.journal!.push(() => found.pop())
}

/** Gives what has been collected, once each and in wire order, and starts again. Call it between whole values. */
export function takeMissing(ambient: Ambient): MissingReference[] | undefined {
  const found = boundValue(ambient, MISSING) as MissingReference[]
  if (found.length === 0) return undefined
  ambient.journal!.length = 0
  const seen = new Map<unknown, Set<number>>()
  return found.splice(0).filter(({ id, resolver }) => {
    const ids = seen.get(resolver) ?? new Set()
    seen.set(resolver, ids)
    return !ids.has(id) && ids.add(id)
  })
}

/** Each id once. */
export function idsOf(missing: readonly MissingReference[] = []): number[] {
  return [...new Set(missing.map(({ id }) => id))]
}
